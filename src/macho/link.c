// The stages of a Mach-O link, in order.
#include "macho/link.h"

#include "base/diag.h"

bool macho_link_arch(Worker *worker, const DarwinOptions *options, MachoArch arch, const MachoHost *host)
{
    (void)options, (void)arch, (void)host;
    return diag_error(worker, 0, "unsupported output format: Mach-O");
}
