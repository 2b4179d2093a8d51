// The output file: the load commands, the atoms, and the tables of __LINKEDIT.
#pragma once

#include "macho/link.h"
#include "macho/linkedit/fixups.h"
#include "macho/linkedit/signature.h"

// In the order that Apple's strip and codesign insist on.
typedef enum {
    PIECE_CHAINS,
    PIECE_REBASES,
    PIECE_BINDS,
    PIECE_WEAK_BINDS,
    PIECE_LAZY_BINDS,
    PIECE_EXPORTS,
    PIECE_FUNCTION_STARTS,
    PIECE_DATA_IN_CODE,
    PIECE_SYMBOLS,
    PIECE_INDIRECT_SYMBOLS,
    PIECE_STRINGS,
    PIECE_COUNT,
} LinkeditPiece;

typedef VEC(uint64_t) AddressList;

typedef struct MachoImage {
    Bytes pieces[PIECE_COUNT];
    uint64_t offsets[PIECE_COUNT];
    ChainedFixups *chains;
    Signature signature; // of size 0 if there is none
    uint64_t file_size;

    uint32_t local_count;
    MachoSymbolList exports;     // by name
    TextList overriding;         // exports that replace a dylib's weak definition
    AddressList inner_functions; // named places in code that start no atom
    bool exports_weak_definitions;
} MachoImage;

// The size of the header, the load commands and the padding after them. After macho_gather_outputs().
uint64_t macho_header_room(MachoLink *link);
// After layout.
bool macho_build_linkedit(MachoLink *link);
bool macho_write(MachoLink *link);
// With no relocations.
MachSectionHeader macho_section_header(const MachoOutput *output);

// The rest is for this folder.

// The header and the load commands. Sets `*uuid_offset` if they have a UUID, which is left as zeros.
TextBuffer macho_make_header(const MachoLink *link, uint64_t *uuid_offset);

typedef struct SymbolTable SymbolTable;

// Numbers the symbols, and fills in what the image says of them. Null if there are too many.
SymbolTable *macho_size_symbol_table(MachoLink *link);
// Each of the `link->files.count + 1` parts must be filled, in any order and on any thread.
void macho_fill_symbols(const SymbolTable *table, uint32_t index);
void macho_list_indirect_symbols(const MachoLink *link);

// The pointers that dyld must set.
FixupTable macho_collect_fixups(MachoLink *link);

static inline bool reloc_binds(const MachoReloc *reloc)
{
    return ref_is_pointer(reloc->kind) && !reloc->to_atom && (symbol_flags(reloc->symbol) & SYM_BOUND);
}

static inline bool reloc_needs_fixup(const MachoLink *link, const MachoReloc *reloc)
{
    if (reloc->kind == REF_GOT_POINTER)
        return link->slides;
    return reloc_binds(reloc) ||
           (ref_is_pointer(reloc->kind) && link->slides && (reloc->to_atom || reloc->symbol->atom));
}

// A part of the image in memory. BLOCK_MARGIN bytes on either side may be scribbled on, so that a field can
// straddle its ends.
typedef struct {
    uint8_t *bytes;
    uint64_t address, size;
} Block;

#define BLOCK_MARGIN 16

// Writes the atoms of a section that lie in the block.
void macho_write_atoms(const MachoLink *link, Worker *worker, const MachoOutput *output, Block block);
