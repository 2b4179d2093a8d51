#include "elf/synthetic/symbol_choice.h"

#include "base/lines.h"
#include "elf/input/inputs.h"
#include "elf/synthetic/symbol_table.h"

#define BLANKS " \t\r\n"

bool choose_retained_symbols(Link *link)
{
    const char *path = link->options->retain_symbols_file;
    MappedFile list;
    if (!inputs_read_text(link, path, "symbol list", &list))
        return false;
    const char *problem = text_problem(&list.bytes);
    if (problem)
        return diag_error(link->worker, 0, "%s %s", path, problem);
    NameMap *retained = link->tables->retained = NEW(link->arena, NameMap);
    for (const char *next = arena_text(link->arena, list.bytes.data, list.bytes.size);
         *(next += strspn(next, BLANKS));) {
        size_t length = strcspn(next, BLANKS);
        *name_map_at(link->arena, retained, next, length) = link;
        next += length;
    }
    VEC_EACH (file, &link->objects) {
        for (uint32_t i = 0; i < (*file)->owned_count; i++) {
            SymbolId id = (*file)->owned[i].id;
            const Symbol *symbol = link_symbol(link, id);
            if ((link->bindings[id].flags & IS_DEFINED) &&
                !name_map_get(retained, symbol->name, symbol->length))
                link->bindings[id].flags |= IS_UNLISTED;
        }
    }
    return true;
}

static void rename_if_taken(Link *link, NameMap *names, const InputFile *file, uint32_t position)
{
    FileTally *tally = file->tally;
    KeptLocal *local = &tally->locals[position];
    const char *name = file_symbol_name(file, local->index), *unique = name;
    uint32_t *uses = name_map_get(names, name, local->name_length);
    if (elf_symbol_type(&file->symbols[local->index]) != STT_FILE && (*uses)++) {
        while (unique = arena_format(link->arena, "%s.%u", name, *uses - 1),
               name_map_get(names, unique, strlen(unique)))
            ++*uses;
    }
    tally->local_names[position] = unique;
    tally->size[SHARE_SYMBOL_NAMES] += strlen(unique) - local->name_length;
    local->name_length = (uint32_t)strlen(unique);
}

void make_local_names_unique(Link *link)
{
    NameMap names = {0};
    VEC_EACH (file, &link->objects) {
        const FileTally *tally = (*file)->tally;
        for (uint32_t i = 0; i < tally->local_count; i++)
            *name_map_at(link->arena, &names, file_symbol_name(*file, tally->locals[i].index),
                         tally->locals[i].name_length) = NEW(link->arena, uint32_t);
    }
    VEC_EACH (file, &link->objects) {
        (*file)->tally->local_names = NEW_ARRAY(link->arena, const char *, (*file)->tally->local_count);
        for (uint32_t i = 0; i < (*file)->tally->local_count; i++)
            rename_if_taken(link, &names, *file, i);
    }
}
