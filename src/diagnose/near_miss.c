// Looks through every definition in the link for ones that almost meet an undefined reference.
//
// Demangling is slow, so cheap tests on the mangled names come first and let few through.
#include "base/demangle.h"
#include "diagnose/missing.h"

#include <ctype.h>
#include <strings.h>

// Among shorter names, almost any is one letter away from some other.
#define SHORTEST_MISSPELLING 4

// A name, and the forms of it that have been needed so far.
typedef struct {
    const char *text; // may go on with a version
    size_t length;
    TextBuffer shown;   // demangled
    TextBuffer stem;    // and without its signature or ABI tags
    TextBuffer letters; // mangled, without the digits, which a typing error changes too
    bool is_demangled, has_letters;
} Name;

typedef struct {
    MissingSymbol *symbol;
    Name name;
    const char *vtable; // if the name is that of a class's type information
    const char *needle; // a part that the mangled name of any namesake has
} Wanted;

struct NameSearch {
    const Explainer *explainer;
    Arena *arena;
    VEC(Wanted) wanted;
    Name candidate;
    TextBuffer scratch;
};

bool is_misspelling(const char *a, const char *b)
{
    if (strcasecmp(a, b) == 0)
        return !same_text(a, b);
    while (*a == *b)
        a++, b++;
    return (*a && same_text(a + 1, b)) || (*b && same_text(a, b + 1)) ||
           (*a && *b &&
            (same_text(a + 1, b + 1) || (a[0] == b[1] && a[1] == b[0] && same_text(a + 2, b + 2))));
}

// ---- The forms of a name ----

static bool is_mangled(const Name *name)
{
    return name->text[0] == '_' && (name->text[1] == 'Z' || name->text[1] == 'R');
}

static bool is_rust(const Name *name)
{
    enum { HASH_LENGTH = sizeof "17h0123456789abcdefE" - 1 };
    return name->text[1] == 'R' ||
           (name->length > HASH_LENGTH && starts_with(name->text + name->length - HASH_LENGTH, "17h"));
}

// Removes each run from `opening` through the next `closing`.
static void remove_runs(TextBuffer *text, const char *opening, const char *closing)
{
    for (char *start = text->items, *end; (start = strstr(start, opening)) && (end = strstr(start, closing));)
        memmove(start, end + strlen(closing), strlen(end + strlen(closing)) + 1);
}

static void set_text(Arena *arena, TextBuffer *buffer, const char *text, size_t length)
{
    buffer->count = 0;
    text_append(arena, buffer, text, length);
}

static void demangle_name(NameSearch *search, Name *name)
{
    Arena *arena = search->arena;
    if (name->is_demangled)
        return;
    name->is_demangled = true;
    set_text(arena, &search->scratch, name->text, name->length);
    if (!is_mangled(name) || !demangle_into(arena, &name->shown, search->scratch.items))
        set_text(arena, &name->shown, name->text, name->length);
    if (!is_mangled(name) || is_rust(name) ||
        !demangle_without_signature(arena, &name->stem, search->scratch.items))
        set_text(arena, &name->stem, name->shown.items, name->shown.count);
    remove_runs(&name->stem, "[abi:", "]");
    remove_runs(&name->shown, "(anonymous namespace", ")::");
}

static const char *letters_of(Arena *arena, Name *name)
{
    if (name->has_letters)
        return name->letters.items;
    name->has_letters = true;
    set_text(arena, &name->letters, name->text, name->length);
    char *to = name->letters.items;
    for (size_t i = 0; i < name->length; i++)
        if (!is_mangled(name) || !isdigit((unsigned char)name->text[i]))
            *to++ = name->text[i];
    *to = '\0';
    return name->letters.items;
}

// The last identifier, in mangled form. For an operator that is its class's, if it has one.
static const char *make_needle(Arena *arena, const Name *name)
{
    const char *stem = name->stem.items, *end = strstr(stem, "::operator");
    if (starts_with(stem, "operator") && is_mangled(name))
        return arena_text(arena, name->text, min_u64(name->length, strlen("_Zpl")));
    end = end ? end : stem + strlen(stem);
    for (int depth = 0; end > stem && (depth || end[-1] == '>'); end--)
        depth += (end[-1] == '>') - (end[-1] == '<');
    const char *start = end;
    while (start > stem && (isalnum((unsigned char)start[-1]) || start[-1] == '_' || (start[-1] & 0x80)))
        start--;
    return arena_format(arena, "%d%.*s", (int)(end - start), (int)(end - start), start);
}

// ---- Comparing two names ----

static bool is_same_name(const Name *a, const Name *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

// Whether `longer` is `shorter` inside some class or namespace.
static bool adds_scope(const char *longer, const char *shorter)
{
    size_t length = strlen(longer), tail = strlen(shorter);
    return length > tail + 2 && same_text(longer + length - tail, shorter) &&
           starts_with(longer + length - tail - 2, "::");
}

static MissKind compare_namesakes(const Name *wanted, const Name *found)
{
    const char *shown = wanted->shown.items, *found_shown = found->shown.items;
    if (!same_text(wanted->stem.items, found->stem.items))
        return is_mangled(wanted) && (adds_scope(shown, found_shown) || adds_scope(found_shown, shown))
                   ? MISS_SCOPE
                   : MISS_NONE;
    if (!is_mangled(wanted))
        return MISS_CXX_DEFINITION;
    if (is_rust(wanted))
        return MISS_RUST_HASH;
    // The variants of one constructor or destructor read alike.
    return same_text(shown, found_shown) ? MISS_NONE : MISS_SIGNATURE;
}

static bool is_misspelt(NameSearch *search, Name *wanted, Name *found)
{
    Arena *arena = search->arena;
    // A letter more can also add a digit to a mangled name.
    if (found->length + 2 < wanted->length || wanted->length + 2 < found->length ||
        is_mangled(wanted) != is_mangled(found))
        return false;
    const char *letters = letters_of(arena, wanted), *found_letters = letters_of(arena, found);
    if (!is_misspelling(letters, found_letters) && !same_text(letters, found_letters))
        return false;
    demangle_name(search, found);
    return is_misspelling(wanted->shown.items, found->shown.items) &&
           (strlen(wanted->stem.items) >= SHORTEST_MISSPELLING ||
            strcasecmp(wanted->shown.items, found->shown.items) == 0);
}

// For a global definition whose name is not the one wanted.
static MissKind compare_names(NameSearch *search, Wanted *wanted)
{
    Name *found = &search->candidate;
    MissKind kind = MISS_NONE;
    if (is_mangled(found) && strstr(found->text, wanted->needle)) {
        demangle_name(search, found);
        kind = compare_namesakes(&wanted->name, found);
    } else if (!is_mangled(found) && strncmp(wanted->name.stem.items, found->text, found->length) == 0 &&
               !wanted->name.stem.items[found->length]) {
        kind = MISS_C_DEFINITION;
    }
    return kind == MISS_NONE && is_misspelt(search, &wanted->name, found) ? MISS_SPELLING : kind;
}

// C++ marks a name that has internal linkage, so it differs from the one wanted.
static bool is_local_namesake(NameSearch *search, Wanted *wanted)
{
    Name *found = &search->candidate;
    if (is_same_name(&wanted->name, found))
        return true;
    if (!is_mangled(found) || !strstr(found->text, wanted->needle))
        return false;
    demangle_name(search, found);
    return same_text(wanted->name.shown.items, found->shown.items);
}

// ---- The search ----

static void set_candidate(NameSearch *search, const char *text, bool has_version)
{
    Name *name = &search->candidate;
    name->text = without_underscore(search->explainer, text);
    name->length = has_version && name->text[0] ? 1 + strcspn(name->text + 1, "@") : strlen(name->text);
    name->is_demangled = name->has_letters = false;
}

// Definitions come in no fixed order, so ties go by file and then by name.
static void propose(MissingSymbol *symbol, NearMiss miss, MissKind kind)
{
    const NearMiss *best = &symbol->miss;
    if (kind == MISS_NONE)
        return;
    miss.kind = kind;
    int order = kind != best->kind        ? compare_u64(kind, best->kind)
                : miss.file != best->file ? compare_u64(miss.file, best->file)
                                          : strcmp(miss.name, best->name);
    if (best->kind == MISS_NONE || order < 0)
        symbol->miss = miss;
}

static MissKind judge_namesake(const Explainer *explainer, const MissingSymbol *symbol, const NearMiss *found)
{
    if (explainer->judge_namesake)
        return explainer->judge_namesake(explainer->link, symbol, found);
    return same_text(symbol->diagnostic->subject, found->name) ? MISS_NONE : MISS_DECORATION;
}

void offer_global(NameSearch *search, NearMiss found)
{
    set_candidate(search, found.name, true);
    VEC_EACH (wanted, &search->wanted) {
        wanted->symbol->has_vtable |= wanted->vtable && same_text(wanted->vtable, search->candidate.text);
        propose(wanted->symbol, found,
                is_same_name(&wanted->name, &search->candidate)
                    ? judge_namesake(search->explainer, wanted->symbol, &found)
                    : compare_names(search, wanted));
    }
}

void offer_local(NameSearch *search, NearMiss found)
{
    set_candidate(search, found.name, false);
    VEC_EACH (wanted, &search->wanted)
        if (is_local_namesake(search, wanted))
            propose(wanted->symbol, found, found.kind ? found.kind : MISS_STATIC);
}

void offer_exact(NameSearch *search, NearMiss found)
{
    VEC_EACH (wanted, &search->wanted)
        if (same_text(found.name, wanted->symbol->name))
            propose(wanted->symbol, found, wanted->symbol->version ? MISS_VERSION : found.kind);
}

void find_near_misses(const Explainer *explainer, const MissingSymbols *missing)
{
    NameSearch search = {explainer, &explainer->worker->arena};
    VEC_EACH (symbol, missing) {
        const char *name = without_underscore(explainer, symbol->name);
        Wanted wanted = {symbol, {name, strlen(name)}};
        if (starts_with(name, "_ZTI"))
            wanted.vtable = arena_format(search.arena, "_ZTV%s", name + strlen("_ZTI"));
        demangle_name(&search, &wanted.name);
        wanted.needle = make_needle(search.arena, &wanted.name);
        VEC_PUSH(search.arena, &search.wanted, wanted);
    }
    explainer->offer_definitions(explainer->link, &search);
}
