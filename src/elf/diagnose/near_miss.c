// The definitions that might almost meet an undefined reference, and why one of the right name does not.
#include "elf/diagnose/explain.h"
#include "elf/diagnose/places.h"
#include "elf/input/elf_file.h"
#include "elf/input/inputs.h"
#include "elf/input/shared.h"
#include "elf/report/extraction.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/symbols.h"

// Libraries that only other libraries name are numbered after the link's files. Null for an archive member
// that is not in the link.
static const InputFile *file_at(const Link *link, uint32_t number)
{
    return number < link->file_count ? link->files[number]
                                     : link->inputs->dependencies.items[number - link->file_count];
}

static void offer_symbol(const Link *link, NameSearch *search, SymbolId id)
{
    const Symbol *symbol = link_symbol(link, id);
    const InputFile *file;
    const ElfSymbol *entry = symbol_definition(link, id, &file);
    if (entry) {
        uint32_t index = (uint32_t)(entry - file->symbols);
        offer_global(search, (NearMiss){.name = file_symbol_name(file, index), file->id, index});
    } else if (symbol->provider && !link->files[~symbol->provider]) {
        offer_global(search, (NearMiss){.name = symbol->name, ~symbol->provider});
    }
}

// An `index` of 0 stands for a symbol that is not in the file's own table.
static void offer_locals(NameSearch *search, const InputFile *file, MissKind kind)
{
    for (uint32_t i = 1; i < file->first_global; i++) {
        const char *name = file_symbol_name(file, i);
        unsigned type = elf_symbol_type(&file->symbols[i]);
        if (name[0] && name[0] != '.' && type != STT_FILE)
            offer_local(search,
                        (NearMiss){kind, name, file->id, kind == MISS_STATIC ? i : 0, type == STT_FUNC});
    }
}

// What the link did not take from a library: old versions, and all of one that is only a dependency.
static void offer_unused_exports(const Link *link, NameSearch *search, uint32_t number)
{
    const InputFile *library = file_at(link, number);
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        bool is_default = library_symbol_is_default(link, library, i);
        if (library->symbols[i].section != SHN_UNDEF && (!is_default || number >= link->file_count))
            offer_exact(search, (NearMiss){is_default ? MISS_INDIRECT : MISS_VERSION,
                                           file_symbol_name(library, i), number, i});
    }
}

// A library that is not stripped still lists what it keeps to itself.
static void offer_library_internals(Link *link, NameSearch *search, const InputFile *library)
{
    InputFile whole = {library->id,
                       FILE_SHARED,
                       library->path,
                       .bytes = library->bytes,
                       .headers = library->headers,
                       .header_count = library->header_count};
    if (elf_read_symbols(link, link->worker, &whole, elf_find_section(&whole, SHT_SYMTAB)))
        offer_locals(search, &whole, MISS_NOT_EXPORTED);
}

static void offer_definitions(void *context, NameSearch *search)
{
    Link *link = context;
    for (SymbolId id = 1; id < link->names.limit; id++)
        offer_symbol(link, search, id);
    VEC_EACH (file, &link->objects)
        offer_locals(search, *file, MISS_STATIC);
    VEC_EACH (library, &link->libraries) {
        offer_unused_exports(link, search, (*library)->id);
        offer_library_internals(link, search, *library);
    }
    for (uint32_t i = 0; i < link->inputs->dependencies.count; i++)
        offer_unused_exports(link, search, link->file_count + i);
}

static InputPlace place_of_miss(void *context, const NearMiss *miss)
{
    Link *link = context;
    const InputFile *file = file_at(link, miss->file);
    return file ? place_of_definition(link, link->arena, file, miss->index)
                : (InputPlace){member_display_name(link, miss->file)};
}

static MissKind judge_namesake(void *context, const MissingSymbol *symbol, const NearMiss *found)
{
    const Link *link = context;
    const InputFile *file = file_at(link, found->file);
    if (!file)
        return strchr(found->name, '@') ? MISS_VERSION : MISS_NONE;
    SymbolId id = symbol_find(link, symbol->name);
    uint32_t flags = link->bindings[file->kind == FILE_OBJECT ? file_global(file, found->index) : id].flags;
    if (file->kind == FILE_OBJECT && (flags & (IS_HIDDEN | IS_FORCED_LOCAL)))
        return MISS_HIDDEN_DEFINITION;
    if (file->kind == FILE_SHARED && (flags & (IS_HIDDEN | IS_PROTECTED)))
        return MISS_HIDDEN_REFERENCE;
    return symbol->version || strchr(found->name, '@') ? MISS_VERSION : MISS_NONE;
}

static void hint_at_version(Link *link, const MissingSymbol *symbol)
{
    const NearMiss *miss = &symbol->miss;
    const InputFile *file = file_at(link, miss->file);
    const char *at = strchr(miss->name, '@');
    const char *found = file && file->shared ? shared_version_name(link, file, miss->index)
                        : at                 ? at + strspn(at, "@")
                                             : NULL;
    if (file && file->shared && shared_symbol_version(link, file, miss->index) == VER_NDX_LOCAL)
        add_hint(
            link->arena, symbol->diagnostic,
            "%s has the invalid version index 0 for defined symbol %s, which makes it local; link that library again",
            file->path, display_name(link, link->arena, miss->name));
    else if (symbol->version)
        add_hint(link->arena, symbol->diagnostic, "version %s is wanted, but the definition has %s%s",
                 symbol->version, found ? "version " : "no version", found ? found : "");
    else
        add_hint(link->arena, symbol->diagnostic,
                 "it exists only as version %s, which is not the default and is kept for old programs",
                 found ? found : "0");
}

static void hint_at_namesake(void *context, const MissingSymbol *symbol)
{
    Link *link = context;
    Diagnostic *diagnostic = symbol->diagnostic;
    const NearMiss *miss = &symbol->miss;
    const InputFile *file = file_at(link, miss->file);
    if (miss->kind == MISS_HIDDEN_REFERENCE)
        add_hint(link->arena, diagnostic,
                 "its declared visibility rules out a shared library's definition; declare it with "
                 "default visibility, or link the library statically");
    else if (miss->kind == MISS_HIDDEN_DEFINITION)
        add_hint(link->arena, diagnostic, "it is defined, but %s, so a shared library cannot reach it",
                 link->bindings[file_global(file, miss->index)].flags & IS_HIDDEN
                     ? "hidden"
                     : "made local by a version script or --exclude-libs");
    else if (miss->kind == MISS_VERSION)
        hint_at_version(link, symbol);
    else if (miss->kind == MISS_INDIRECT)
        add_hint(link->arena, diagnostic,
                 "%s defines it, but only another library depends on that; name it in the link",
                 file->shared->soname);
    else
        add_hint(link->arena, diagnostic,
                 "%s has it but does not export it: it is static, hidden, or local in a version script",
                 file->path);
}

void explain_near_misses(Explainer *explainer)
{
    explainer->offer_definitions = offer_definitions;
    explainer->place_of_definition = place_of_miss;
    explainer->judge_namesake = judge_namesake;
    explainer->hint_at_namesake = hint_at_namesake;
}
