// What a target triple means: an architecture, and the C library that its programs run on.
#pragma once

#include "toolchain/job.h"

// The text lies within the rows, so that the table needs no relocation when the linker starts.
typedef struct {
    char name[12];    // as veld_file.architecture has it
    char aliases[48]; // what a triple may start with, between spaces; a * stands for any ending
    char suffix[8];   // follows "gnu" or "musl" in a triple
    char emulation[20];
    char debian_name[12]; // starts its multiarch tuple
    char glibc_loader[40];
    char musl_name[12];
    char multilib[4];           // the subdirectory that an x86-64 compiler has for it; or empty
    char windows_emulation[12]; // or empty
} Architecture;

typedef enum { LIBC_NONE, LIBC_GLIBC, LIBC_MUSL, LIBC_MINGW } Libc;

typedef struct {
    const Architecture *architecture;
    Libc libc;
    const char *triple; // Debian's spelling, such as "x86_64-linux-gnu"
    bool is_host;
} Platform;

// False if it is not one that veld knows.
bool platform_parse(Arena *arena, const char *triple, Platform *platform);
// From the job's target, or else its first ELF or COFF input, or else the host. Reports failure.
bool platform_choose(const Job *job, Platform *platform);

// The path that programs name their dynamic loader by. Null without a C library, and on Windows.
const char *platform_loader(Arena *arena, const Platform *platform);
// Whether the file at the path has the platform's format and architecture.
bool platform_fits_file(Worker *worker, const Platform *platform, const char *path);
