// Where a platform's C library and compiler runtime are installed. No tool is asked: veld looks in the places
// where distributions and cross toolchains put them.
#pragma once

#include "toolchain/platform.h"

typedef struct {
    Platform platform;
    const char *root;     // the sysroot, or ""
    const char *libc;     // the directory of the startup files and the C library; null if there is none
    const char *gcc;      // the directory of crtbegin.o and libgcc.a; null if there is none
    bool gcc_suits_libc;  // so that its shared libraries and its C++ library can be used
    const char *builtins; // LLVM's stand-in for libgcc.a, sought only if there is no GCC
    TextList directories; // of the system's libraries, in order of search; each exists
    TextList local_directories;
    TextList libc_places, runtime_places; // where it looked
} System;

System system_find(const Job *job, const Platform *platform);

// The path of a file in the first of the system's directories that has it, or null.
const char *system_file(Arena *arena, const System *system, const char *name);

typedef enum { PIECE_OF_LIBC, PIECE_OF_RUNTIME, PIECE_OF_CXX, PIECE_OF_LOADER } PieceKind;

// The path of a file of the C library or of gcc. If there is none, gives null, and sets `missing` to the
// message unless it has one already.
const char *system_piece(Arena *arena, const System *system, PieceKind kind, const char *name,
                         const char **missing);
// A message that names what is missing, where it was sought, and which package usually has it.
const char *system_describe_missing(Arena *arena, const System *system, PieceKind kind, const char *name);
