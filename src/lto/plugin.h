// A compiler's LTO plugin, for a linker of any format: open it, offer it files, give each symbol of the
// files that it claimed its fate, compile, and close it. All on worker 0. Failures are reported.
//
// Plugins keep their state in globals and call back with no context, so a process has one open plugin at a
// time: plugin_open() waits for any other link to close its own.
#pragma once

#include "base/file.h"
#include "lto/abi.h"

typedef struct Plugin Plugin;

typedef struct {
    const char *path;
    TextList options, wraps;
    const char *output_path;
    PluginOutput output_kind;
    bool keeps_temporaries;
} PluginSetup;

// It lasts until the plugin is closed.
typedef struct {
    PluginFileView view;
    bool is_claimed;
    IrSymbolList symbols; // the linker sets each `fate`
    bool is_linked;       // and this, unless it is an archive member that was not needed
} IrFile;

typedef struct {
    Severity severity;
    const char *text;
} PluginMessage;

typedef VEC(PluginMessage) PluginMessageList;

// These are in the caller's memory, and outlive the plugin and its temporary files.
typedef struct {
    VEC(MappedFile) files;
    TextList libraries, library_paths;
    PluginMessageList messages; // all that the plugin has said, which has also been reported
} PluginProducts;

// Sets `*opened` as soon as there is something to close, which may be so even if this fails.
bool plugin_open(Worker *worker, const PluginSetup *setup, Plugin **opened);
// Offers an input, or the member of it that has this name and these bytes. Null on failure. gcc before
// version 13 compiles every file that it has claimed, linked or not, so offer it no other: see gcc_symbols.h.
IrFile *plugin_offer(Worker *worker, Plugin *plugin, const MappedFile *input, bool is_thin_archive,
                     const char *name, Bytes bytes);
bool plugin_compile(Worker *worker, Plugin *plugin, PluginProducts *products);
// Lets the plugin remove its temporary files. Does nothing if `*opened` is null, and leaves it so.
void plugin_close(Plugin **opened);

// For libLTO, which has globals too: runs `body` while no other link is in a compiler, on a stack that is
// deep enough for an optimiser. Any worker.
bool plugin_run_in_turn(Worker *worker, bool (*body)(Worker *worker, void *context), void *context);

// For an exit handler, in a process with one link: whether it can be the plugin that called exit(), and if
// so, reporting what it has said.
bool plugin_is_running(void);
void plugin_report_messages(Worker *worker);
