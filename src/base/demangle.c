#include "base/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

// A name can refer to its own earlier parts, so that a few hundred bytes stand for terabytes.
#define LONGEST_DEMANGLED_NAME MIB

typedef int (*Demangler)(const char *name, int flags, demangle_callbackref callback, void *context);

typedef struct {
    Arena *arena;
    TextBuffer *out;
    jmp_buf too_long;
} Sink;

// The callback cannot say stop. The demanglers keep their state on the stack, so it can jump out of them.
static void append(const char *text, size_t size, void *context)
{
    Sink *sink = context;
    if (sink->out->count + size > LONGEST_DEMANGLED_NAME)
        longjmp(sink->too_long, 1);
    text_append(sink->arena, sink->out, text, size);
}

static bool run(Demangler demangler, int flags, Arena *arena, TextBuffer *out, const char *name)
{
    Sink sink;
    sink.arena = arena;
    sink.out = out;
    out->count = 0;
    if (setjmp(sink.too_long))
        return false;
    return demangler(name, flags, append, &sink) && out->count;
}

bool demangle_into(Arena *arena, TextBuffer *out, const char *name)
{
    // Legacy Rust names are also valid C++ names, so Rust goes first.
    return run(rust_demangle_callback, DMGL_PARAMS | DMGL_ANSI, arena, out, name) ||
           run(cplus_demangle_v3_callback, DMGL_PARAMS | DMGL_ANSI, arena, out, name);
}

bool demangle_without_signature(Arena *arena, TextBuffer *out, const char *name)
{
    return run(cplus_demangle_v3_callback, DMGL_ANSI, arena, out, name);
}

const char *demangle(Arena *arena, const char *name)
{
    TextBuffer out = {0};
    return demangle_into(arena, &out, name) ? out.items : name;
}
