// Each file's share of the tables that all files add to.
//
// Files count their shares in parallel, and a prefix sum gives each a slice that it later writes on its
// own. Entries go from the input straight to the output, with no record between.
#pragma once

#include "base/name_map.h"
#include "elf/synthetic/got.h"

// Shares are counted in entries; those of the string tables in bytes.
typedef enum {
    SHARE_LOCAL_SYMBOLS,
    SHARE_GLOBAL_SYMBOLS,
    SHARE_SYMBOL_NAMES,
    SHARE_DYNAMIC_SYMBOLS,
    SHARE_HASHED_SYMBOLS, // those of the dynamic symbols that the loader can look up
    SHARE_DYNAMIC_NAMES,
    SHARE_RELATIVE_RELOCS,
    SHARE_SYMBOLIC_RELOCS,
    SHARE_PACKED_RELOCS,
    SHARE_FDES,
    SHARE_COUNT,
} Share;

typedef struct {
    uint32_t index, name_length;
} KeptLocal;

// A local symbol for code that the linker makes.
typedef struct {
    const char *name;
    uint64_t address, size;
    uint32_t output;
    uint8_t type;
} MadeSymbol;

struct FileTally {
    uint64_t size[SHARE_COUNT], start[SHARE_COUNT];
    KeptLocal *locals;        // those that go into .symtab
    const char **local_names; // their names under -z unique-symbol, or null
    uint32_t local_count;
    VEC(MadeSymbol) made; // the internal file has these instead
    IndexList needy;      // positions in `owned` of the symbols that need slots
};

typedef struct DynamicSymbols DynamicSymbols;

struct Tables {
    VEC(InputFile *) files; // the objects, then the libraries
    uint64_t total[SHARE_COUNT];
    uint64_t got_relocs[GOT_RELOCS_GROUPS];
    uint64_t packed_got_words; // at the start of .relr.dyn
    DynamicSymbols *dynamic_symbols;
    NameMap *retained;     // the names in --retain-symbols-file, or null
    uint64_t *frame_index; // one key for each FDE: see frame_index.h
    uint32_t x86_features, aarch64_features;
    _Atomic bool uses_gnu_symbols; // IFUNCs or unique symbols, which make the OS ABI GNU
};

static inline void note_gnu_symbol(const Link *link, const ElfSymbol *symbol)
{
    bool is_unique = elf_symbol_binding(symbol) == STB_GNU_UNIQUE && link->options->gnu_unique;
    if (UNLIKELY(is_unique || elf_symbol_type(symbol) == STT_GNU_IFUNC) &&
        !RELAXED(link->tables->uses_gnu_symbols))
        link->tables->uses_gnu_symbols = true;
}

// After the scan. Symbols in dead sections become IS_DISCARDED.
bool tally_files(Link *link);

// After layout: gives every symbol its address, and fills the tables that are sorted by address or hash.
void assign_symbol_addresses(Link *link);
