#include "elf/resolve/versioned.h"

#include "base/name_map.h"
#include "elf/input/shared.h"
#include "elf/resolve/symbols.h"

// The version of the definition that the plain name got, or null.
static const char *version_of_plain_name(const Link *link, SymbolId plain)
{
    const InputFile *file;
    const ElfSymbol *entry = plain ? symbol_definition(link, plain, &file) : NULL;
    if (!entry)
        return NULL;
    uint32_t index = (uint32_t)(entry - file->symbols);
    if (file->kind == FILE_SHARED)
        return shared_version_name(link, file, index);
    const char *at = strstr(file_symbol_name(file, index), "@@");
    return at ? at + 2 : NULL;
}

// One definition must have one symbol, or a copy relocation would make two copies of it.
static bool merge_with_plain_name(Link *link, SymbolId *id, const char *name, const char *at)
{
    SymbolId plain = symbol_find(link, arena_text(link->arena, name, (size_t)(at - name)));
    const char *version = version_of_plain_name(link, plain);
    if (!version || !same_text(version, at + 1))
        return false;
    Symbol *symbol = link_symbol(link, *id);
    link_symbol(link, plain)->facts |= symbol->facts;
    *id = plain;
    return true;
}

static void claim_versions(Link *link, InputFile *library, const NameMap *wanted)
{
    TextBuffer full_name = {0};
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        const char *name = file_symbol_name(library, i);
        if (library->symbols[i].section == SHN_UNDEF || !name_map_get(wanted, name, strlen(name)) ||
            !shared_version_name(link, library, i))
            continue;
        full_name.count = 0;
        text_format(link->arena, &full_name, "%s@%s", name, shared_version_name(link, library, i));
        SymbolId id = symbol_find(link, full_name.items);
        uint64_t claim = definition_claim(STRENGTH_SHARED, library->id, i);
        if (id && link_symbol(link, file_global(library, i))->definition != claim) {
            atomic_raise_u64(&link_symbol(link, id)->definition, claim);
            library->globals[i - library->first_global] = id;
        }
    }
}

void resolve_versioned_references(Link *link)
{
    NameMap wanted = {0};
    VEC_EACH (place, &link->objects) {
        InputFile *file = *place;
        for (uint32_t i = file->first_global; file->has_versioned_names && i < file->symbol_count; i++) {
            SymbolId *id = &file->globals[i - file->first_global];
            const char *name = file_symbol_name(file, i), *at = strchr(name, '@');
            if (at && at[1] != '@' && claim_strength(link_symbol(link, *id)->definition) == STRENGTH_NONE &&
                !merge_with_plain_name(link, id, name, at))
                *name_map_at(link->arena, &wanted, name, (size_t)(at - name)) = file;
        }
    }
    VEC_EACH (library, &link->libraries)
        claim_versions(link, *library, &wanted);
}
