#include "base/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

typedef struct {
    Arena *arena;
    TextBuffer *out;
} Sink;

static void append(const char *text, size_t size, void *context)
{
    Sink *sink = context;
    text_append(sink->arena, sink->out, text, size);
}

bool demangle_into(Arena *arena, TextBuffer *out, const char *name)
{
    Sink sink = {arena, out};
    // Legacy Rust names are also valid C++ names, so Rust goes first.
    out->count = 0;
    if (rust_demangle_callback(name, DMGL_PARAMS | DMGL_ANSI, append, &sink) && out->count)
        return true;
    out->count = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append, &sink) && out->count;
}

bool demangle_without_signature(Arena *arena, TextBuffer *out, const char *name)
{
    out->count = 0;
    return cplus_demangle_v3_callback(name, DMGL_ANSI, append, &(Sink){arena, out}) && out->count;
}

const char *demangle(Arena *arena, const char *name)
{
    TextBuffer out = {0};
    return demangle_into(arena, &out, name) ? out.items : name;
}
