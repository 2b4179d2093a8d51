#include "elf/write/flat.h"

bool write_flat_output(Link *link, bool *is_elf)
{
    *is_elf = !link->options->output_format;
    return *is_elf || diag_error(link->worker, 0, "unsupported option: --oformat (not built yet)");
}
