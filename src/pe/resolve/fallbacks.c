// Other meanings for a name that no file defines, in the order in which they are tried:
//
// - the symbol that -alternatename gives;
// - one of the linker's own, such as __ImageBase;
// - auto-import: NAME stands for the slot __imp_NAME, and the runtime corrects each reference;
// - __imp_NAME, where NAME is in the image itself, is a pointer to it;
// - stdcall fix-up: _NAME and _NAME@8 stand for each other.
#include "base/sort.h"
#include "pe/arch/target.h"
#include "pe/input/imports.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/internal.h"
#include "pe/synthetic/standard_symbols.h"
#include "pe/synthetic/tables.h"

static int compare_names(const void *a, const void *b, const void *link)
{
    return strcmp(pe_symbol(link, *(const PeSymbolId *)a)->name,
                  pe_symbol(link, *(const PeSymbolId *)b)->name);
}

static void update_missing(PeLink *link)
{
    IndexList *missing = &link->resolver->missing;
    uint32_t kept = 0;
    VEC_EACH (id, missing)
        if (!pe_is_defined(link, *id))
            missing->items[kept++] = *id;
    missing->count = kept;
    sort_stable(link->arena, missing->items, kept, sizeof(PeSymbolId), compare_names, link);
}

static bool is_available(const PeLink *link, PeSymbolId id)
{
    return pe_is_defined(link, id) || pe_symbol(link, id)->provider;
}

void pe_add_alternate(PeLink *link, const char *name, const char *fallback)
{
    void **known = name_map_at(link->arena, &link->resolver->alternates, name, strlen(name));
    *known = *known ? *known : (void *)fallback;
}

const char *pe_alternate_of(const PeLink *link, const char *name)
{
    return name_map_get(&link->resolver->alternates, name, strlen(name));
}

// The slot of a plain name, or the plain name of a slot. 0 if nothing could define it.
static PeSymbolId counterpart(const PeLink *link, const char *name)
{
    PeSymbolId id = 0;
    if (starts_with(name, PE_SLOT_PREFIX))
        id = pe_wrapped_reference(link, pe_find(link, name + strlen(PE_SLOT_PREFIX)));
    else if (link->options->pe.auto_import != CHOICE_NO)
        id = pe_find(link, arena_format(link->arena, PE_SLOT_PREFIX "%s", name));
    return is_available(link, id) ? id : 0;
}

// _NAME for _NAME@8 and @NAME@8; null for any other name.
static const char *without_argument_size(Arena *arena, const char *name)
{
    const char *at = strrchr(name, '@');
    if (!at || at == name || !at[1] || at[1 + strspn(at + 1, "0123456789")])
        return NULL;
    char *plain = arena_text(arena, name, (size_t)(at - name));
    char *start = plain + (starts_with(plain, PE_SLOT_PREFIX) ? strlen(PE_SLOT_PREFIX) : 0);
    if (*start == '@')
        *start = '_';
    return plain;
}

static bool fixes_stdcall(const PeLink *link)
{
    return link->target->machine == COFF_MACHINE_I386 && link->options->pe.stdcall_fixup != CHOICE_NO;
}

// From each plain name to the decorated definition that sorts first.
static NameMap list_decorated_names(PeLink *link)
{
    NameMap names = {0};
    for (PeSymbolId id = 1; id < link->names.limit; id++) {
        const char *name = pe_symbol(link, id)->name;
        const char *plain = pe_is_defined(link, id) ? without_argument_size(link->arena, name) : NULL;
        void **known = plain ? name_map_at(link->arena, &names, plain, strlen(plain)) : NULL;
        if (known && (!*known || strcmp(name, *known) < 0))
            *known = (void *)name;
    }
    return names;
}

static bool want_anew(PeLink *link, const char *name)
{
    bool is_new = !(pe_symbol(link, pe_find(link, name))->facts & PE_FACT_WANTED);
    pe_want(link, name);
    return is_new;
}

// A chain of them is followed to the first that some file could define, so that it takes only one round.
static bool want_alternates(PeLink *link, const char *name)
{
    bool wants_more = false;
    while (name && want_anew(link, name)) {
        wants_more = true;
        name = is_available(link, pe_find(link, name)) ? NULL : pe_alternate_of(link, name);
    }
    return wants_more;
}

static bool want_if_available(PeLink *link, const char *c_name)
{
    const char *name = pe_decorate(link, c_name);
    return is_available(link, pe_find(link, name)) && want_anew(link, name);
}

// What a stdcall fix-up would link the name to, or 0.
static PeSymbolId stdcall_match(const PeLink *link, const NameMap *decorated, const char *name)
{
    const char *other = without_argument_size(link->arena, name);
    if (!other)
        other = name_map_get(decorated, name, strlen(name));
    PeSymbolId id = other ? pe_find(link, other) : 0;
    return pe_is_defined(link, id) ? id : 0;
}

// LTO would drop these, as nothing names them.
static void keep_stdcall_matches(PeLink *link)
{
    NameMap decorated = list_decorated_names(link);
    VEC_EACH (id, &link->resolver->missing) {
        PeSymbolId match = stdcall_match(link, &decorated, pe_symbol(link, *id)->name);
        if (match)
            pe_symbol(link, match)->facts |= PE_FACT_IN_OBJECT;
    }
}

bool pe_want_fallbacks(PeLink *link)
{
    update_missing(link);
    bool wants_more = want_if_available(link, PE_LOAD_CONFIG);
    if (link->options->pe.delay_loads.count)
        wants_more |= want_if_available(link, link->target->delay_helper);
    VEC_EACH (id, &link->resolver->missing) {
        const char *name = pe_symbol(link, *id)->name, *alternate = pe_alternate_of(link, name);
        PeSymbolId other = alternate || pe_is_standard_symbol(name) ? 0 : counterpart(link, name);
        wants_more |= want_alternates(link, alternate);
        if (other)
            wants_more |= want_anew(link, pe_symbol(link, other)->name);
        if (other && !starts_with(name, PE_SLOT_PREFIX))
            wants_more |= want_if_available(link, PE_RUNTIME_RELOCATOR);
    }
    if (!wants_more && link->resolver->has_ir && fixes_stdcall(link))
        keep_stdcall_matches(link);
    return wants_more;
}

static void fix_stdcall_names(PeLink *link)
{
    NameMap decorated = list_decorated_names(link);
    VEC_EACH (id, &link->resolver->missing) {
        const char *name = pe_symbol(link, *id)->name;
        PeSymbolId target = stdcall_match(link, &decorated, name);
        if (!target)
            continue;
        const char *other = pe_symbol(link, target)->name;
        // A plain name in a DLL's export table does not tell how the function is called.
        bool is_plain_import =
            pe_strength(link, target) == PE_STRENGTH_IMPORT && !without_argument_size(link->arena, other);
        if (link->options->pe.stdcall_fixup == CHOICE_DEFAULT && !is_plain_import)
            diag_warning(link->worker, 0,
                         "resolving %s by linking to %s\n>>> hint: --enable-stdcall-fixup "
                         "allows this in silence, and --disable-stdcall-fixup forbids it",
                         name, other);
        pe_define_alias(link, *id, target);
        pe_symbol(link, *id)->facts |= PE_FACT_FIXED_UP;
        *name_map_at(link->arena, &link->resolver->alternates, name, strlen(name)) = (void *)other;
    }
}

static void define_pointer(PeLink *link, PeSymbolId id, PeSymbolId target)
{
    PeBuilder *pointer = pe_new_builder(link, PE_GROUP_RDATA, ".rdata", link->target->word_size);
    pe_put_address(pointer, target, 0);
    pointer->section->state = link->options->gc_sections ? 0 : PE_SECTION_LIVE;
    pe_symbol(link, id)->claim = PE_LINKER_CLAIM;
    pe_define(link, id, pointer->section, 0);
}

static void provide_for_weak_references(PeLink *link)
{
    IndexList all = {0};
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++)
        VEC_EACH (id, &link->resolver->workers[i].weakly_used)
            VEC_PUSH(link->arena, &all, *id);
    sort_stable(link->arena, all.items, all.count, sizeof(PeSymbolId), compare_names, link);
    for (uint32_t i = 0; i < all.count; i++)
        if ((!i || all.items[i] != all.items[i - 1]) && !pe_is_defined(link, all.items[i]))
            pe_provide_symbol(link, all.items[i]);
}

void pe_apply_fallbacks(PeLink *link)
{
    VEC_EACH (id, &link->resolver->missing) {
        const char *name = pe_symbol(link, *id)->name, *alternate = pe_alternate_of(link, name);
        if (alternate &&
            (pe_is_defined(link, pe_find(link, alternate)) || pe_alternate_of(link, alternate))) {
            pe_define_alias(link, *id, pe_find(link, alternate));
            continue;
        }
        PeSymbolId other = pe_provide_symbol(link, *id) ? 0 : counterpart(link, name);
        if (!pe_is_defined(link, other))
            continue;
        if (starts_with(name, PE_SLOT_PREFIX)) {
            define_pointer(link, *id, other);
        } else {
            pe_define_alias(link, *id, other);
            pe_symbol(link, *id)->facts |= PE_FACT_AUTO_IMPORT;
        }
    }
    provide_for_weak_references(link);
    update_missing(link);
    if (link->resolver->missing.count && fixes_stdcall(link))
        fix_stdcall_names(link);
}
