// What one link runs on: its memory, threads, diagnostics and open files.
//
// Code gets a Worker, which belongs to the thread it runs on, and reaches everything else through
// it. Worker 0 is the caller's own thread. Nothing here is shared between two links.
#pragma once

#include "base/diagnostic.h"
#include "base/name_map.h"

#include <stdatomic.h>

#define MAX_WORKERS 256

typedef struct Runtime Runtime;
typedef struct Pool Pool;
typedef struct Trace Trace;
typedef struct FileUse FileUse;

typedef struct {
    _Alignas(64) Arena arena;
    Runtime *runtime;
    uint32_t index;
    DiagnosticList diagnostics;
    VEC(Bytes) mappings;
    VEC(FileUse) file_uses; // if Runtime.lists_file_uses
} Worker;

// Callbacks of the program that called the library, as veld_host describes them. Each may be null.
typedef struct {
    void *context;
    int (*progress)(void *context, const char *stage);
    void (*run_parallel)(void *context, unsigned count, void (*work)(void *job, unsigned index), void *job);
    void (*plugin_starting)(void *context);
} RuntimeHost;

struct Runtime {
    Heap heap;
    Worker main;
    Worker *helpers;       // workers 1 and up
    uint32_t worker_count; // grows once, in pool_start()
    bool asked_for_threads;
    Pool *pool;
    Trace *trace; // null unless times were asked for
    uint32_t stage;
    bool fatal_warnings, no_warnings;
    bool is_muted; // diagnostics are dropped: files are being read only to improve a message
    _Atomic uint32_t error_count, mapped_files;
    _Atomic bool out_of_memory;
    const char *_Atomic partial_output; // a file for a signal handler to remove, or null
    VEC(int) descriptors;               // closed with the runtime; -1 once closed
    const char *replay_directory;       // see file_path_to_read()
    TextBuffer printed;                 // for standard output: help, maps, traces. Worker 0 only.
    RuntimeHost host;
    bool is_cancelled;
    bool lists_file_uses;       // see passes/reuse.h
    const char *reuse_obstacle; // likewise
    NameMap memory_files;       // from a path to the Bytes that stand in for the file there
    struct {
        const char *path; // null unless the output of this name is to stay in memory
        Bytes bytes;
    } memory_output;
};

void runtime_init(Runtime *runtime);
void runtime_destroy(Runtime *runtime);

static inline Worker *runtime_worker(Runtime *runtime, uint32_t index)
{
    return index ? &runtime->helpers[index - 1] : &runtime->main;
}

// open() and close() for descriptors that must not leak if memory runs out. Worker 0 only.
// runtime_close() returns 0 or an errno value.
int runtime_open(Worker *worker, const char *path, int flags, unsigned mode);
int runtime_close(Worker *worker, int descriptor);
// Removes `partial_output`, if there is one.
void runtime_discard_output(Runtime *runtime);

// Starts a stage, for the trace and for the host. False if the host has cancelled the link. Worker 0 only.
bool runtime_enter_stage(Worker *worker, const char *name);

// Runs `body` on the worker's own thread and returns its result, or false if memory ran out.
bool runtime_guard(Worker *worker, bool (*body)(Worker *worker, void *context), void *context);
