// The wording of the hints for undefined symbols.
#include "diagnose/missing.h"

#include "base/demangle.h"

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

static void hint_at_static(const Explainer *explainer, const MissingSymbol *symbol)
{
    const char *name = without_underscore(explainer, symbol->miss.name);
    add_hint(&explainer->worker->arena, symbol->diagnostic,
             "it is defined, but %s, so other files cannot reach it",
             strstr(name, "_GLOBAL__N_")                            ? "in an anonymous namespace"
             : starts_with(name, "_Z") && !symbol->miss.is_function ? "static, or const without extern"
                                                                    : "static");
}

static void hint_at_close_name(const Explainer *explainer, const MissingSymbol *symbol)
{
    Arena *arena = &explainer->worker->arena;
    Diagnostic *diagnostic = symbol->diagnostic;
    const NearMiss *miss = &symbol->miss;
    const char *found = styled_name(arena, explainer->style, miss->name);
    if (miss->kind == MISS_C_DEFINITION)
        add_hint(arena, diagnostic,
                 "%s is defined with C linkage; if that is the one meant, declare it extern \"C\"", found);
    else if (miss->kind == MISS_CXX_DEFINITION)
        add_hint(arena, diagnostic, "%s is defined with C++ linkage; define it extern \"C\"", found);
    else if (miss->kind == MISS_RUST_HASH)
        add_hint(arena, diagnostic, "it is defined with another hash, as %s; build the crates together",
                 miss->name);
    else if (miss->kind == MISS_DECORATION)
        add_hint(arena, diagnostic, "did you mean %s? (the calling convention or the parameters differ)",
                 found);
    else if (miss->kind == MISS_SIGNATURE)
        add_hint(arena, diagnostic, "did you mean %s? (%s)", found,
                 why_signatures_differ(symbol->name, miss->name));
    else
        add_hint(arena, diagnostic, "did you mean %s?%s", found,
                 miss->kind == MISS_SCOPE ? " (its class or namespace differs)" : "");
}

static void hint_at_near_miss(const Explainer *explainer, const MissingSymbol *symbol)
{
    if (symbol->miss.kind < MISS_STATIC)
        explainer->hint_at_namesake(explainer->link, symbol);
    else if (symbol->miss.kind == MISS_STATIC)
        hint_at_static(explainer, symbol);
    else
        hint_at_close_name(explainer, symbol);
    diagnostic_add_detail(&explainer->worker->arena, symbol->diagnostic, DETAIL_DEFINITION, NULL,
                          explainer->place_of_definition(explainer->link, &symbol->miss));
}

static void hint_at_libraries(Arena *arena, const MissingSymbol *symbol)
{
    const TextList *libraries = &symbol->libraries;
    TextBuffer text = {0};
    text_format(arena, &text, "add %s, which defines it", libraries->items[0]);
    if (same_text(libraries->items[0], "-lstdc++") || same_text(libraries->items[0], "-lc++"))
        text_format(arena, &text, ", or link with the C++ compiler");
    for (uint32_t i = 1; i < min_u64(libraries->count, LIBRARIES_NAMED); i++)
        text_format(arena, &text, "%s %s", i == 1 ? "; it is also in" : " and", libraries->items[i]);
    add_hint(arena, symbol->diagnostic, "%s", text.items);
}

// What the form of the name alone suggests.
static void hint_at_language_rule(const Explainer *explainer, const MissingSymbol *symbol)
{
    Arena *arena = &explainer->worker->arena;
    const char *name = without_underscore(explainer, symbol->name), *shown = demangle(arena, name);
    TextBuffer plain = {0};
    bool is_cxx = starts_with(name, "_Z") && demangle_without_signature(arena, &plain, name);
    bool is_of_class = is_cxx && strstr(shown, " for ") &&
                       (starts_with(name, "_ZTV") || starts_with(name, "_ZTT") || starts_with(name, "_ZTI"));
    const char *class_name = is_of_class ? strstr(shown, " for ") + strlen(" for ") : NULL;
    if (same_text(name, "main"))
        add_hint(arena, symbol->diagnostic,
                 "a program needs a main function; for a library use -shared, and to compile only, -c");
    else if (is_of_class && starts_with(name, "_ZTI") && symbol->has_vtable)
        add_hint(arena, symbol->diagnostic, "%s was compiled with -fno-rtti; compile both sides the same way",
                 class_name);
    else if (is_of_class)
        add_hint(arena, symbol->diagnostic,
                 "it goes with the key function of %s, its first virtual function that is neither inline nor "
                 "pure; define that function, or link the file that does",
                 class_name);
    else if (is_cxx && strchr(plain.items, '<') && !strstr(plain.items, "operator<") &&
             !starts_with(plain.items, "std::"))
        add_hint(arena, symbol->diagnostic,
                 "a template must be defined where it is used, usually in its header, or be explicitly "
                 "instantiated");
    else if (is_cxx && starts_with(name, "_ZN") && !strchr(shown, '(') && !strstr(name, "17h"))
        add_hint(arena, symbol->diagnostic,
                 "if it is a static data member, define it in one source file, or declare it inline");
}

void hint_at_undefined_symbols(const Explainer *explainer, const DiagnosticPointers *diagnostics)
{
    Arena *arena = &explainer->worker->arena;
    MissingSymbols missing = {0};
    VEC_EACH (diagnostic, diagnostics) {
        const char *subject = (*diagnostic)->subject, *at = strchrnul(subject + (subject[0] != 0), '@');
        VEC_PUSH(arena, &missing,
                 (MissingSymbol){*diagnostic, arena_text(arena, subject, (size_t)(at - subject)),
                                 *at ? at + strspn(at, "@") : NULL});
    }
    find_near_misses(explainer, &missing);
    find_defining_libraries(explainer, &missing);
    VEC_EACH (symbol, &missing) {
        MissKind kind = symbol->miss.kind;
        // A library that has the very name is a better guess than another name.
        bool names_library = symbol->libraries.count && (kind == MISS_NONE || kind >= MISS_VERSION);
        if (names_library)
            hint_at_libraries(arena, symbol);
        if (kind != MISS_NONE && !(names_library && (kind >= MISS_SIGNATURE || kind == MISS_INDIRECT)))
            hint_at_near_miss(explainer, symbol);
        bool is_vague =
            kind == MISS_NONE ||
            (kind == MISS_SPELLING && starts_with(without_underscore(explainer, symbol->name), "_ZT"));
        if (!names_library && is_vague)
            hint_at_language_rule(explainer, symbol);
    }
}
