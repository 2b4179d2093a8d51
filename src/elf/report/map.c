#include "elf/report/map.h"

bool write_link_map(Link *link)
{
    return (!link->options->map_file && !link->options->cref) ||
           diag_error(link->worker, 0, "unsupported option: -Map or --cref (not built yet)");
}
