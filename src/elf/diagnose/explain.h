// Makes diagnostics useful once the link has ended: finds their source lines, and says what to do.
//
// The stages report only what they have at hand, so a link with nothing to report pays nothing, and one
// with a flood of errors pays only for those that will be shown.
#pragma once

#include "elf/link.h"

// Values of Diagnostic.code that are acted on here.
#define CODE_UNDEFINED_SYMBOL "undefined-symbol"
#define CODE_DUPLICATE_SYMBOL "duplicate-symbol"
#define CODE_LIBRARY_NOT_FOUND "library-not-found"
#define CODE_NEEDS_PIC "needs-pic"
#define CODE_TEXT_RELOCATION "text-relocation"

// The link may have stopped at any stage. Worker 0.
void explain_diagnostics(Link *link);

static inline bool has_code(const Diagnostic *diagnostic, const char *code)
{
    return diagnostic->code && same_text(diagnostic->code, code);
}

void add_hint(Link *link, Diagnostic *diagnostic, const char *format, ...) PRINTF_LIKE(3, 4);
