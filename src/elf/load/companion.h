// A loaded image's companion: a tiny shared library, made in memory, that the system's loader does load.
//
// Only that loader can give every thread a block of thread-local storage, so the companion has the image's
// TLS template and its TLS relocations. It also holds the two symbols of gdb's JIT interface, which gdb then
// finds even in a stripped program, and which libveld need not export.
#pragma once

#include "base/runtime.h"

#define PAGE (4 * KIB) // code is loaded only on x86-64

typedef struct {
    uint32_t type;
    const char *symbol; // null for the image's own block
    bool is_weak;
    int64_t addend;
} CompanionReloc;

typedef struct {
    Bytes tls_template;
    uint64_t tls_size, tls_alignment;
    VEC(CompanionReloc) relocs;
    TextList libraries;
    Bytes symbol_file; // an ELF file for debuggers, which is copied; or no bytes
} CompanionPlan;

// A zeroed one is not loaded.
typedef struct {
    void *handle;
    int descriptor;
    const uint64_t *results; // two words for each relocation
    struct DebuggerRecords *debugger;
    void (*notify_debugger)(void);
} Companion;

// Returns null, or why it failed.
const char *companion_load(Worker *worker, const CompanionPlan *plan, Companion *companion);
void companion_unload(Companion *companion);
