// What plugin.c, which calls the plugin, shares with services.c, which the plugin calls.
#pragma once

#include "base/name_map.h"
#include "lto/plugin.h"

#include <semaphore.h>

struct Plugin {
    // Its own memory and mappings: after a fatal error the plugin's threads may outlive the link.
    Runtime runtime;
    pthread_mutex_t lock; // for the runtime, since any of those threads may call back
    PluginSetup setup;
    void *library;
    PluginOnLoad onload;
    const PluginEntry *services;
    PluginClaimHook claim;
    PluginHook compile, clean_up;

    // The call in progress.
    PluginStatus (*call)(Plugin *plugin);
    PluginStatus status;
    sem_t call_ended;
    _Atomic bool is_stuck; // it reported a fatal error, and is still waiting for that to return
    IrFile *offered;

    NameMap mapped; // path to MappedFile
    TextList files, libraries, library_paths;
    PluginMessageList messages;
    uint32_t messages_reported;
};

// The plugin that is open in this process.
Plugin *plugin_current(void);
// Runs `body` on the plugin's own worker, from any thread. False if it fails or memory runs out.
bool plugin_locked(Plugin *plugin, bool (*body)(Worker *worker, void *context), void *context);
// What the plugin's `onload` is given.
const PluginEntry *plugin_services(Arena *arena, const PluginSetup *setup);
