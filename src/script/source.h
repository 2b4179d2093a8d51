// Places in the text of linker scripts and version scripts, and the messages that point at them.
#pragma once

#include "base/runtime.h"

// The path and the text are borrowed, and must last as long as anything parsed from them.
typedef struct {
    const char *path; // as messages show it
    Bytes text;
} ScriptSource;

// The source is null for something that no script wrote.
typedef struct {
    const ScriptSource *source;
    uint32_t offset;
} ScriptPosition;

// "file:line:column: message", then the line itself and a caret.
const char *script_describe(Arena *arena, ScriptPosition position, const char *message);

// Report in that form. script_error() returns false, like diag_error().
bool script_error(Worker *worker, ScriptPosition position, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void script_warning(Worker *worker, ScriptPosition position, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
