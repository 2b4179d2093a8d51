// The export trie, in which dyld looks up an image's symbols.
#pragma once

#include "base/runtime.h"

enum {
    TRIE_THREAD_LOCAL = 0x01,
    TRIE_ABSOLUTE = 0x02,
    TRIE_KIND_MASK = 0x03,
    TRIE_WEAK_DEFINITION = 0x04,
    TRIE_REEXPORT = 0x08,
};

typedef struct {
    const char *name;
    uint32_t size, flags;
    uint64_t value;            // from the Mach-O header; with TRIE_REEXPORT, a library's ordinal
    const char *imported_name; // with TRIE_REEXPORT: the name there, or null if it is the same
} TrieExport;

typedef VEC(TrieExport) TrieExportList;

// The names must differ, and be in strcmp()'s order. The result is padded to 8 bytes. Any thread.
Bytes export_trie_build(Arena *arena, const TrieExport *exports, uint32_t count);

// Appends a trie's symbols. False if it is damaged.
bool export_trie_read(Arena *arena, Bytes trie, TrieExportList *exports);
