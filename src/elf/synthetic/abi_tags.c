#include "elf/synthetic/abi_tags.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"

typedef struct {
    Link *link;
    TextList *versions;
    IndexList needed;
} Tagger;

static bool is_glibc(const SharedLibrary *library)
{
    if (starts_with(library->soname, "libc.so."))
        VEC_EACH (name, &library->version_names)
            if (*name && starts_with(*name, "GLIBC_2."))
                return true;
    return false;
}

// By default a tag is needed only if this glibc has it. Returns whether it is needed.
static bool need(Tagger *tagger, const char *tag, Choice choice)
{
    TextList *versions = tagger->versions;
    uint32_t index = 0;
    while (index < versions->count && !(versions->items[index] && same_text(versions->items[index], tag)))
        index++;
    if (choice == CHOICE_NO || (choice == CHOICE_DEFAULT && index == versions->count))
        return false;
    if (index == versions->count)
        VEC_PUSH(tagger->link->arena, versions, tag);
    VEC_PUSH(tagger->link->arena, &tagger->needed, index);
    return true;
}

static bool uses_tls_descriptors(const Link *link)
{
    VEC_EACH (slots, &link->slots->symbols)
        if (slots->binding->flags & NEEDS_TLS_DESCRIPTOR)
            return true;
    return false;
}

IndexList needed_abi_tags(Link *link, SharedLibrary *library)
{
    const Options *options = link->options;
    uint16_t machine = link->target->machine;
    Tagger tagger = {link, &library->version_names};
    if (!is_glibc(library))
        return tagger.needed;
    if (synthetic_is_live(link, SYNTHETIC_RELR) && !options->android_relr_tags)
        need(&tagger, "GLIBC_ABI_DT_RELR", CHOICE_YES);
    // Before 2.36 the loader added the addend of a PLT slot's relocation to the function's address.
    if (plt_is_marked(link) && !need(&tagger, "GLIBC_ABI_DT_X86_64_PLT", CHOICE_DEFAULT))
        need(&tagger, "GLIBC_2.36", CHOICE_YES);
    if ((machine == EM_X86_64 || machine == EM_386) && uses_tls_descriptors(link))
        need(&tagger, "GLIBC_ABI_GNU2_TLS", options->gnu2_tls_tag);
    if (machine == EM_386 && (link->bindings[symbol_find(link, "___tls_get_addr")].flags & WAS_REACHED))
        need(&tagger, "GLIBC_ABI_GNU_TLS", options->gnu_tls_tag);
    return tagger.needed;
}
