// -y: every file that mentions a symbol, and how.
#include "diagnose/mentions.h"
#include "elf/input/object.h"
#include "elf/input/shared.h"
#include "elf/report/extraction.h"
#include "elf/report/questions.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/symbols.h"

typedef struct {
    Link *link;
    NameMap names; // as given: NAME stands for all of its versions, and NAME@VERSION for one
} SymbolTrace;

static bool is_traced(const SymbolTrace *trace, const char *name, size_t length)
{
    return name_map_get(&trace->names, name, length) != NULL;
}

static bool is_mention_traced(const SymbolTrace *trace, const InputFile *file, uint32_t index)
{
    const Link *link = trace->link;
    const char *name = file_symbol_name(file, index), *at = strchrnul(name, '@');
    // With --wrap, the symbol that a reference reaches has another name.
    const Symbol *reached = link_symbol(link, file_global(file, index));
    if (is_traced(trace, name, (size_t)(at - name)) || is_traced(trace, reached->name, reached->length))
        return true;
    const char *version = file->kind == FILE_SHARED ? shared_version_name(link, file, index)
                          : *at                     ? at + strspn(at, "@")
                                                    : NULL;
    if (!version)
        return false;
    const char *versioned = arena_format(link->arena, "%.*s@%s", (int)(at - name), name, version);
    return is_traced(trace, versioned, strlen(versioned));
}

static void trace_mention(Link *link, const InputFile *file, uint32_t index)
{
    const ElfSymbol *entry = &file->symbols[index];
    const char *name = file_symbol_name(file, index), *file_name = file_display_name(link->arena, file);
    const char *version = file->kind == FILE_SHARED ? shared_version_name(link, file, index) : NULL;
    if (version)
        name = arena_format(link->arena, "%s%s%s", name,
                            library_symbol_is_default(link, file, index) ? "@@" : "@", version);
    MentionKind kind = entry->section == SHN_UNDEF     ? MENTION_USES
                       : symbol_is_common(link, entry) ? MENTION_COMMON
                                                       : MENTION_DEFINES;
    const InputFile *owner;
    bool is_chosen = kind != MENTION_USES &&
                     symbol_definition(link, file_global(file, index), &owner) == entry && owner == file;
    print_mention(link->worker, file_name, display_name(link, link->arena, name), kind,
                  elf_symbol_binding(entry) == STB_WEAK, is_chosen ? "chosen" : "not chosen");
}

static void trace_file(const SymbolTrace *trace, const InputFile *file)
{
    for (uint32_t i = file->first_global; file->globals && i < file->symbol_count; i++)
        if (is_mention_traced(trace, file, i))
            trace_mention(trace->link, file, i);
}

static void trace_offers(const SymbolTrace *trace, const Input *input)
{
    Link *link = trace->link;
    OfferList offers = list_offers(link, link->arena, input, UNLOADED_MEMBERS);
    VEC_EACH (offer, &offers) {
        const Symbol *symbol = link_symbol(link, offer->symbol);
        if (is_traced(trace, symbol->name, symbol->length))
            print_mention(
                link->worker, member_display_name(link, offer->member),
                display_name(link, link->arena, arena_text(link->arena, symbol->name, symbol->length)),
                MENTION_DEFINES, false, "not extracted");
    }
}

void trace_symbols(Link *link)
{
    SymbolTrace trace = {link};
    VEC_EACH (name, &link->options->traced_symbols)
        *name_map_at(link->arena, &trace.names, *name, strlen(*name)) = link;
    VEC_EACH (place, &link->inputs->list) {
        const Input *input = *place;
        for (FileId id = input->first_file; id < input->first_file + input->file_count; id++)
            if (link->files[id])
                trace_file(&trace, link->files[id]);
        if (input_is_lazy(input->role, input->state))
            trace_offers(&trace, input);
    }
}
