// The wording of the hints for undefined symbols.
#include "elf/diagnose/missing.h"

#include "base/demangle.h"
#include "elf/diagnose/explain.h"
#include "elf/diagnose/places.h"
#include "elf/input/shared.h"
#include "elf/report/extraction.h"
#include "elf/resolve/symbols.h"

#define LIBRARIES_NAMED 3

static bool only_one_has(const char *a, const char *b, const char *part)
{
    return !strstr(a, part) != !strstr(b, part);
}

static const char *why_signatures_differ(const char *wanted, const char *found)
{
    if (only_one_has(wanted, found, "St3__1"))
        return "one side was built for libc++ and the other for libstdc++";
    if (only_one_has(wanted, found, "cxx11") &&
        (strstr(wanted, "Ss") || strstr(found, "Ss") || only_one_has(wanted, found, "B5cxx11")))
        return "the two sides may differ in _GLIBCXX_USE_CXX11_ABI";
    return "the declaration and the definition differ";
}

static void hint_at_version(Link *link, const MissingSymbol *symbol)
{
    const NearMiss *miss = &symbol->miss;
    const char *at = strchr(miss->name, '@');
    const char *found = miss->file && miss->file->shared ? shared_version_name(link, miss->file, miss->index)
                        : at                             ? at + strspn(at, "@")
                                                         : NULL;
    if (symbol->version)
        add_hint(link, symbol->diagnostic, "version %s is wanted, but the definition has %s%s",
                 symbol->version, found ? "version " : "no version", found ? found : "");
    else
        add_hint(link, symbol->diagnostic,
                 "it exists only as version %s, which is not the default and is kept for old programs",
                 found ? found : "0");
}

static void hint_at_right_name(Link *link, const MissingSymbol *symbol)
{
    Diagnostic *diagnostic = symbol->diagnostic;
    const NearMiss *miss = &symbol->miss;
    if (miss->kind == MISS_HIDDEN_REFERENCE)
        add_hint(link, diagnostic,
                 "its declared visibility rules out a shared library's definition; declare it with "
                 "default visibility, or link the library statically");
    else if (miss->kind == MISS_HIDDEN_DEFINITION)
        add_hint(link, diagnostic, "it is defined, but %s, so a shared library cannot reach it",
                 link->bindings[file_global(miss->file, miss->index)].flags & IS_HIDDEN
                     ? "hidden"
                     : "made local by a version script or --exclude-libs");
    else if (miss->kind == MISS_VERSION)
        hint_at_version(link, symbol);
    else if (miss->kind == MISS_INDIRECT)
        add_hint(link, diagnostic,
                 "%s defines it, but only another library depends on that; name it in the link",
                 miss->file->shared->soname);
    else if (miss->kind == MISS_NOT_EXPORTED)
        add_hint(link, diagnostic,
                 "%s has it but does not export it: it is static, hidden, or local in a version script",
                 miss->file->path);
    else
        add_hint(link, diagnostic, "it is defined, but %s, so other files cannot reach it",
                 strstr(miss->name, "_GLOBAL__N_") ? "in an anonymous namespace"
                 : starts_with(miss->name, "_Z") &&
                         elf_symbol_type(&miss->file->symbols[miss->index]) != STT_FUNC
                     ? "static, or const without extern"
                     : "static");
}

static void hint_at_close_name(Link *link, const MissingSymbol *symbol)
{
    Diagnostic *diagnostic = symbol->diagnostic;
    const NearMiss *miss = &symbol->miss;
    const char *found = display_name(link, link->arena, miss->name);
    if (miss->kind == MISS_C_DEFINITION)
        add_hint(link, diagnostic,
                 "%s is defined with C linkage; if that is the one meant, declare it extern \"C\"", found);
    else if (miss->kind == MISS_CXX_DEFINITION)
        add_hint(link, diagnostic, "%s is defined with C++ linkage; define it extern \"C\"", found);
    else if (miss->kind == MISS_RUST_HASH)
        add_hint(link, diagnostic, "it is defined with another hash, as %s; build the crates together",
                 miss->name);
    else if (miss->kind == MISS_SIGNATURE)
        add_hint(link, diagnostic, "did you mean %s? (%s)", found,
                 why_signatures_differ(symbol->name, miss->name));
    else
        add_hint(link, diagnostic, "did you mean %s?%s", found,
                 miss->kind == MISS_SCOPE ? " (its class or namespace differs)" : "");
}

static void hint_at_near_miss(Link *link, const MissingSymbol *symbol)
{
    const NearMiss *miss = &symbol->miss;
    if (miss->kind <= MISS_STATIC)
        hint_at_right_name(link, symbol);
    else
        hint_at_close_name(link, symbol);
    diagnostic_add_detail(link->arena, symbol->diagnostic, DETAIL_DEFINITION, NULL,
                          miss->file ? place_of_definition(link, link->arena, miss->file, miss->index)
                                     : (InputPlace){member_display_name(link, miss->member)});
}

static void hint_at_libraries(Link *link, const MissingSymbol *symbol)
{
    const TextList *libraries = &symbol->libraries;
    TextBuffer text = {0};
    text_format(link->arena, &text, "add %s, which defines it", libraries->items[0]);
    if (same_text(libraries->items[0], "-lstdc++") || same_text(libraries->items[0], "-lc++"))
        text_format(link->arena, &text, ", or link with the C++ compiler");
    for (uint32_t i = 1; i < min_u64(libraries->count, LIBRARIES_NAMED); i++)
        text_format(link->arena, &text, "%s %s", i == 1 ? "; it is also in" : " and", libraries->items[i]);
    add_hint(link, symbol->diagnostic, "%s", text.items);
}

// For a name that starts with _ZTI: whether the class's vtable is defined.
static bool has_vtable(Link *link, const char *type_information)
{
    const InputFile *file;
    SymbolId id = symbol_find(link, arena_format(link->arena, "_ZTV%s", type_information + strlen("_ZTI")));
    return id && symbol_definition(link, id, &file);
}

// What the form of the name alone suggests.
static void hint_at_language_rule(Link *link, const MissingSymbol *symbol)
{
    const char *name = symbol->name, *shown = demangle(link->arena, name);
    TextBuffer plain = {0};
    bool is_cxx = starts_with(name, "_Z") && demangle_without_signature(link->arena, &plain, name);
    bool is_of_class = is_cxx && strstr(shown, " for ") &&
                       (starts_with(name, "_ZTV") || starts_with(name, "_ZTT") || starts_with(name, "_ZTI"));
    const char *class_name = is_of_class ? strstr(shown, " for ") + strlen(" for ") : NULL;
    if (same_text(name, "main"))
        add_hint(link, symbol->diagnostic,
                 "a program needs a main function; for a library use -shared, and to compile only, -c");
    else if (is_of_class && starts_with(name, "_ZTI") && has_vtable(link, name))
        add_hint(link, symbol->diagnostic, "%s was compiled with -fno-rtti; compile both sides the same way",
                 class_name);
    else if (is_of_class)
        add_hint(link, symbol->diagnostic,
                 "it goes with the key function of %s, its first virtual function that is neither inline nor "
                 "pure; define that function, or link the file that does",
                 class_name);
    else if (is_cxx && strchr(plain.items, '<') && !strstr(plain.items, "operator<") &&
             !starts_with(plain.items, "std::"))
        add_hint(link, symbol->diagnostic,
                 "a template must be defined where it is used, usually in its header, or be explicitly "
                 "instantiated");
    else if (is_cxx && starts_with(name, "_ZN") && !strchr(shown, '(') && !strstr(name, "17h"))
        add_hint(link, symbol->diagnostic,
                 "if it is a static data member, define it in one source file, or declare it inline");
}

void hint_at_undefined_symbols(Link *link, const DiagnosticPointers *diagnostics)
{
    MissingSymbols missing = {0};
    VEC_EACH (diagnostic, diagnostics) {
        const char *subject = (*diagnostic)->subject, *at = strchrnul(subject, '@');
        VEC_PUSH(link->arena, &missing,
                 (MissingSymbol){*diagnostic, arena_text(link->arena, subject, (size_t)(at - subject)),
                                 *at ? at + strspn(at, "@") : NULL});
    }
    find_near_misses(link, &missing);
    find_defining_libraries(link, &missing);
    VEC_EACH (symbol, &missing) {
        MissKind kind = symbol->miss.kind;
        // A library that has the very name is a better guess than another name.
        bool names_library = symbol->libraries.count && (kind == MISS_NONE || kind >= MISS_VERSION);
        if (names_library)
            hint_at_libraries(link, symbol);
        if (kind != MISS_NONE && !(names_library && (kind >= MISS_SIGNATURE || kind == MISS_INDIRECT)))
            hint_at_near_miss(link, symbol);
        bool is_vague = kind == MISS_NONE || (kind == MISS_SPELLING && starts_with(symbol->name, "_ZT"));
        if (!names_library && is_vague)
            hint_at_language_rule(link, symbol);
    }
}
