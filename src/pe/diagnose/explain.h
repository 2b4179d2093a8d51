// What src/diagnose needs to know of a PE link to add source lines and hints to its messages.
#pragma once

#include "pe/link.h"

// Once the link has ended, at whatever stage.
void pe_explain(PeLink *link);
