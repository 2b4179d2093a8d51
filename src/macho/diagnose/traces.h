// What -t, -why_load and -why_live print.
#pragma once

#include "macho/link.h"

// After resolving.
void macho_trace_loading(MachoLink *link);
// After the scan.
void macho_trace_liveness(MachoLink *link);
