// .dynsym with its names, versions and hash tables.
//
// Only sizes are settled before layout. Afterwards each file describes its own symbols in parallel, and a
// counting sort puts them in the order of the GNU hash table's buckets, behind the plain imports.
#pragma once

#include "base/name_map.h"
#include "elf/synthetic/tally.h"

typedef struct {
    ElfSymbol entry;
    SymbolId id;
    uint16_t version;
    bool is_hashed;
} DynamicSymbol;

struct DynamicSymbols {
    TextBuffer strings; // the start of .dynstr: everything but the symbols' names
    NameMap string_offsets;
    uint32_t count, first_hashed; // both count the null symbol
    uint32_t bucket_count, bloom_words;
    uint32_t defined_versions, needing_libraries; // records in .gnu.version_d and .gnu.version_r
    // After layout.
    DynamicSymbol *symbols; // in file order
    uint32_t *hashes;       // likewise
    uint32_t *order;        // for each index in .dynsym, the position in `symbols`
    uint32_t *index_of;     // by SymbolId
};

static inline bool is_dynamic_symbol(const Link *link, uint32_t flags)
{
    if (flags & IS_DEFINED)
        return flags & IS_EXPORTED;
    return (flags & IS_PREEMPTIBLE) && ((flags & WAS_REACHED) || !link->options->gc_sections);
}

static inline bool is_hashed_symbol(uint32_t flags)
{
    return flags & (IS_DEFINED | IS_COPIED | NEEDS_CANONICAL_PLT);
}

static inline uint32_t dynamic_symbol_index(const Link *link, SymbolId id)
{
    return id ? link->tables->dynamic_symbols->index_of[id] : 0;
}

// Without any version.
Bytes dynamic_name(const Link *link, const InputFile *file, const OwnedSymbol *owned);

// Adds a string to the start of .dynstr, if it is new, and returns its offset. Until size_dynamic_symbols().
uint32_t dynamic_string(Link *link, const char *text);
// After the tally. The first only counts the symbols and makes room for them; the second calls it.
void allot_dynamic_symbols(Link *link);
void size_dynamic_symbols(Link *link);
uint32_t sysv_bucket_count(const DynamicSymbols *table);
uint64_t sysv_hash_size(const Link *link, const DynamicSymbols *table);
uint64_t gnu_hash_size(const Link *link, const DynamicSymbols *table);

// After layout: the first for each file, from any thread, and then the second.
void gather_dynamic_symbols(const Link *link, Worker *worker, const InputFile *file);
void order_dynamic_symbols(Link *link);

void write_dynamic_symbols(const Link *link, uint32_t first, uint32_t count, uint8_t *to);
void write_dynamic_names(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to);
void write_symbol_versions(const Link *link, uint8_t *to);
void write_gnu_hash(const Link *link, uint8_t *to);
void write_sysv_hash(const Link *link, uint8_t *to);

uint32_t gnu_hash(Bytes name);
uint32_t sysv_hash(Bytes name);
