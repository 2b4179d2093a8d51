// C++ and Rust names as c++filt shows them.
#pragma once

#include "base/vec.h"

// Replaces the contents of `out` with the demangled name. Returns false if the name is not mangled, or
// would take more than 1 MiB.
bool demangle_into(Arena *arena, TextBuffer *out, const char *name);
// The same for C++ alone, leaving out a function's parameters and qualifiers.
bool demangle_without_signature(Arena *arena, TextBuffer *out, const char *name);
// The demangled name, or `name` itself.
const char *demangle(Arena *arena, const char *name);
