// The output file. It is written in blocks, from any thread, and gets its name
// only when whole. So the old output is always either whole or gone, and a program that has it
// open or mapped is never harmed.
//
// Overwriting cached pages costs half as much as filling new ones, so an old output that nothing else
// can see is renamed to OUTPUT.veld-writing and reused. Every byte of it must then be written. If the
// process is killed outright, the next link of that output removes the file.
#pragma once

#include "base/file.h"

typedef struct {
    const char *path, *temporary_path;
    uint64_t size;
    int descriptor;
    bool is_nameless; // `temporary_path` is its descriptor in /proc
    bool is_zeroed;   // bytes that are not written read as zeros
    uint8_t *buffer;  // the whole contents, for a device, a pipe or an output that stays in memory
    _Atomic int error;
} OutputFile;

// Reports failure. The runtime removes the temporary file unless output_commit() succeeds.
bool output_open(Worker *worker, OutputFile *output, const char *path, uint64_t size, bool executable);
// A failure is kept for output_commit() to report.
void output_write(OutputFile *output, uint64_t offset, const void *bytes, size_t size);
bool output_commit(Worker *worker, OutputFile *output);

// Whether this process alone has the file open, and it has no other name. If so, nobody can open it
// until release_exclusive() is called, which says whether anyone has tried.
bool hold_exclusive(int descriptor, const struct stat *status);
bool release_exclusive(int descriptor);

// Writes all the bytes at an offset. Returns 0 or an errno value.
int write_fully(int descriptor, uint64_t offset, const void *bytes, size_t size);
