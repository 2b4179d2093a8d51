#include "pe/resolve/entry.h"

#include "pe/arch/target.h"
#include "pe/options/settings.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"

static const char *default_entry(const PeLink *link)
{
    if (link->image.is_dll)
        return link->target->machine == COFF_MACHINE_I386 ? "DllMainCRTStartup@12" : "DllMainCRTStartup";
    uint16_t subsystem = link->image.subsystem;
    return subsystem == PE_SUBSYSTEM_NATIVE    ? "NtProcessStartup"
           : subsystem == PE_SUBSYSTEM_WINDOWS ? "WinMainCRTStartup"
           : subsystem == PE_SUBSYSTEM_POSIX   ? "__PosixProcessStartup"
                                               : "mainCRTStartup";
}

void pe_want_entry(PeLink *link)
{
    const char *given = link->options->entry, *text = given;
    uint64_t address = 0;
    if (given && (!*given || (pe_take_number(&text, 0, UINT64_MAX, &address) && !*text))) {
        link->image.entry_address = address;
        return;
    }
    link->image.entry = pe_want_root(link, given ? given : pe_decorate(link, default_entry(link)));
    // GNU ld takes the symbol's name after -e, and lld takes the C name too.
    if (given && link->has_underscores)
        pe_add_alternate(link, given, pe_decorate(link, given));
}

void pe_check_entry(PeLink *link)
{
    const PeSymbol *entry = pe_symbol(link, link->image.entry);
    if (!link->image.entry || (entry->kind != PE_SYMBOL_UNDEFINED && entry->kind != PE_SYMBOL_DISCARDED))
        return;
    link->image.entry = 0;
    if (link->image.is_dll || link->options->forgives_symbols)
        diag_warning(link->worker, 0, "cannot find the entry symbol %s; the image has no entry point",
                     entry->name);
    else
        diag_error(link->worker, 0,
                   "cannot find the entry symbol %s\n>>> hint: link the C runtime's start file, or name "
                   "another symbol with -e",
                   entry->name);
}

void pe_place_entry(PeLink *link)
{
    PeImage *image = &link->image;
    if (image->entry)
        image->entry_address = link->addresses[image->entry];
    if (image->entry_address && image->entry_address - image->base >= image->size)
        diag_error(link->worker, 0, "the entry point %s lies outside the image, which starts at 0x%llx",
                   image->entry ? pe_symbol(link, image->entry)->name : link->options->entry,
                   (unsigned long long)image->base);
}
