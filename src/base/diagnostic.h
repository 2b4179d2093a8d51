// A diagnostic as a record, from which the text and JSON forms are made. A string that does not apply is
// null, and a number 0. Strings last as long as the runtime.
#pragma once

#include "base/vec.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    const char *file; // absolute, if the debug information says where the compiler ran
    uint32_t line, column;
} SourcePosition;

// Somewhere in an input.
typedef struct {
    const char *object; // "main.o" or "libc.a(puts.o)"
    const char *section;
    uint64_t offset;    // within the section
    const char *symbol; // the function or variable that holds it, as messages show it
    SourcePosition source;
    // The linker's own record of the section. From it `symbol` and `source` are found once the link has
    // ended, and only for the diagnostics that will be shown.
    const void *origin;
} InputPlace;

typedef enum {
    DETAIL_TEXT,
    DETAIL_REFERENCE,  // has a place; any text is a remark on it
    DETAIL_DEFINITION, // likewise
    DETAIL_NOTE,       // more about the cause
    DETAIL_HINT,       // what to do
} DetailKind;

typedef struct {
    DetailKind kind;
    const char *text;
    InputPlace place;
} DiagnosticDetail;

typedef struct {
    Severity severity;
    uint32_t stage; // how many checkpoints came before it
    uint64_t order;
    const char *message; // the first line
    const char *code;    // a fixed name for its kind, such as "undefined-symbol"
    const char *subject; // the symbol (not demangled) or library that it is about
    // Where an editor should go. Without it, that is the first detail that has a source position.
    SourcePosition position;
    VEC(DiagnosticDetail) details;
    const char *text; // the message and a ">>> " line for each detail; set by diag_collect()
} Diagnostic;

typedef VEC(Diagnostic) DiagnosticList;

static inline void diagnostic_add_detail(Arena *arena, Diagnostic *diagnostic, DetailKind kind,
                                         const char *text, InputPlace place)
{
    // Most have just one, and there may be a flood of them.
    if (!diagnostic->details.capacity) {
        diagnostic->details.items = NEW(arena, DiagnosticDetail);
        diagnostic->details.capacity = 1;
    }
    VEC_PUSH(arena, &diagnostic->details, (DiagnosticDetail){kind, text, place});
}

const char *severity_name(Severity severity);
SourcePosition diagnostic_position(const Diagnostic *diagnostic);

// Appends the message and its details, with no final newline. Control characters are escaped.
void diagnostic_write_text(Arena *arena, TextBuffer *out, const Diagnostic *diagnostic, bool color);
// Appends one line that holds one JSON object. docs/diagnostics.md lists its members.
void diagnostic_write_json(Arena *arena, TextBuffer *out, const Diagnostic *diagnostic);
