// The state of a PE link. link.c lists the stages that fill it in.
//
// Whatever the linker makes itself, such as import tables, is an ordinary section of the internal file, with
// ordinary relocations. So there is one way to lay out, relocate, rebase and write.
#pragma once

#include "base/diag.h"
#include "base/file.h"
#include "options/options.h"
#include "passes/interner.h"
#include "pe/coff.h"

typedef struct PeFile PeFile;
typedef struct PeSection PeSection;
typedef struct PeTarget PeTarget;

// A symbol's number depends on thread timing, so nothing that reaches the output is ordered by it. 0 is none.
typedef uint32_t PeSymbolId;

// Of two definitions the stronger wins, and then the one in the earlier file.
typedef enum {
    PE_STRENGTH_NONE,
    PE_STRENGTH_NULL, // a weak reference: a weak external that falls back to zero
    PE_STRENGTH_WEAK, // any other weak external
    PE_STRENGTH_IMPORT,
    PE_STRENGTH_COMMON,
    PE_STRENGTH_COMDAT,
    PE_STRENGTH_STRONG,
    PE_STRENGTH_LINKER,
} PeStrength;

enum {
    PE_FACT_WANTED = 1 << 0,      // some reference to it may bring in an archive member
    PE_FACT_IN_OBJECT = 1 << 1,   // something other than IR names it
    PE_FACT_WRAPPED = 1 << 2,     // references go to another name
    PE_FACT_USED = 1 << 3,        // a live section refers to it; kept only for imports
    PE_FACT_AUTO_IMPORT = 1 << 4, // it stands for an import's slot, and the runtime corrects each reference
    PE_FACT_NULL = 1 << 5,        // only weak references define it
    PE_FACT_MAY_BE_MISSING = 1 << 6,
    PE_FACT_FIXED_UP = 1 << 7, // it stands for a name with or without stdcall's @N
};

typedef enum {
    PE_SYMBOL_UNDEFINED,
    PE_SYMBOL_IN_SECTION,
    PE_SYMBOL_ABSOLUTE,
    PE_SYMBOL_IMPORTED,  // until the import tables are made
    PE_SYMBOL_DISCARDED, // its section is not in the link
    PE_SYMBOL_ALIAS,     // of the symbol whose number is `value`; none is left after binding
} PeSymbolKind;

typedef struct {
    const char *name;
    uint32_t length;
    _Atomic uint32_t provider; // ~number of the first archive member that defines it
    _Atomic uint64_t claim;    // see pe_claim()
    _Atomic uint32_t facts;
    // From binding on.
    uint8_t kind;
    bool is_code; // as the defining symbol's type says
    PeSection *section;
    uint64_t value; // an offset in the section, or an absolute value; for an import, a PeSymbolId
} PeSymbol;

#define PE_PAGE_SIZE 4096
#define PE_MAX_FILES ((uint32_t)1 << 29)

// `index` is that of a symbol record, or twice that of an import, plus one for its plain name.
static inline uint64_t pe_claim(PeStrength strength, uint32_t file, uint32_t index)
{
    return (uint64_t)strength << 61 | (uint64_t)(~file % PE_MAX_FILES) << 32 | (uint32_t)~index;
}

static inline PeStrength pe_claim_strength(uint64_t claim)
{
    return (PeStrength)(claim >> 61);
}

static inline uint32_t pe_claim_file(uint64_t claim)
{
    return (uint32_t)(~claim >> 32) % PE_MAX_FILES;
}

static inline uint32_t pe_claim_index(uint64_t claim)
{
    return (uint32_t)~claim;
}

enum {
    PE_SECTION_LIVE = 1 << 0,
    PE_SECTION_REBASED = 1 << 1,  // it holds absolute addresses
    PE_SECTION_PINNED = 1 << 2,   // it must not be folded
    PE_SECTION_FOLDED = 1 << 3,   // into `parent`; it is then not live
    PE_SECTION_BRANCHES = 1 << 4, // it has branches that may need thunks
};

struct PeSection {
    const uint8_t *bytes; // null for zeros
    const CoffReloc *relocs;
    const char *name;
    PeFile *file;
    // Children live exactly as long as their parent, as unwind data does with its function.
    PeSection *parent, *first_child, *next_sibling;
    uint32_t size, reloc_count;
    uint32_t flags; // COFF_SECTION_
    _Atomic uint32_t state;
    uint32_t rva;
    uint32_t thunks;   // 1 + the index of the thunks that follow it, or 0
    uint32_t number;   // in its file
    uint32_t node;     // its number while folding
    uint16_t output;   // its output section's number, from 1
    uint8_t group;     // a PeGroup
    uint8_t alignment; // as a power of two
};

typedef VEC(PeSection *) PeSectionList;

// One function or variable of a DLL.
typedef struct {
    const char *symbol; // without __imp_
    const char *library;
    const char *name; // null to import by ordinal
    uint16_t ordinal_or_hint;
    uint8_t type; // COFF_IMPORT_
    PeSymbolId slot_symbol, plain_symbol;
} PeImport;

typedef enum {
    PE_FILE_OBJECT,
    PE_FILE_IMPORTS, // a member of a short import library, a DLL, or the IMPORTS of .def files
    PE_FILE_INTERNAL,
} PeFileKind;

struct PeFile {
    uint32_t id; // its place on the command line; archive members count one each
    uint8_t kind;
    uint8_t symbol_size; // of a record
    bool is_import_stub; // a member of a long import library
    bool is_safe_for_seh;
    bool has_import_descriptor, has_export_table, has_resources; // .idata$2, .edata and .rsrc
    const char *path, *archive;                                  // `archive` is null outside one
    Bytes bytes;

    const CoffSection *headers;
    const uint8_t *symbols;
    Bytes strings;
    uint32_t section_count, symbol_count;
    PeSymbolId *globals;      // by symbol index; 0 for a local symbol
    struct PeComdat *comdats; // by section number; null if there is no COMDAT
    PeSection **sections;     // by section number, from 1; null where the section was discarded
    PeSectionList kept;       // those that are not null, in order

    VEC(PeImport) imports;
    struct PeDirectives *directives; // null without a .drectve
    struct PeIr *ir;                 // null unless the file is a compiler's IR
};

typedef struct {
    const char *name;
    uint32_t flags;
    uint32_t rva, size;
    uint32_t offset, file_size; // both 0 if it is all zeros
    PeSectionList members;      // by rising address; some are empty
    const uint8_t *contents;    // if it had to be put together before the file is written
    uint8_t alignment;          // the greatest of its members'
    uint8_t first_group, last_group;
    bool is_debug;
    bool is_empty; // none of these is left after layout
} PeOutput;

// What the options, .def files and .drectve sections together say of the image.
typedef struct {
    const char *path;
    bool is_dll, has_base_relocs;
    uint64_t base;
    uint64_t stack_reserve, stack_commit, heap_reserve, heap_commit;
    uint32_t section_alignment, file_alignment, time_stamp;
    uint16_t subsystem, dll_flags;
    uint16_t os_major, os_minor, image_major, image_minor, subsystem_major, subsystem_minor;
    PeSymbolId entry;
    uint64_t entry_address; // 0 for none; that of a symbol comes after layout
    // From layout on.
    uint32_t headers_size, size;
    uint64_t sections_end; // in the file
} PeImage;

typedef struct {
    const Options *options;
    const struct PeHost *host;
    Worker *worker; // worker 0
    Arena *arena;
    const PeTarget *target;
    bool has_underscores; // symbols are C names after an underscore
    PeImage image;

    Interner names; // of PeSymbol
    uint32_t file_count;
    PeFile **by_id;      // null for a file that is not in the link
    VEC(PeFile *) files; // those that are, in order; the internal file is last
    PeFile *internal;
    IndexList internal_symbols; // its `globals`
    IndexList roots;            // symbols that must stay
    PeSectionList folded;

    VEC(PeOutput) outputs; // by rising address
    uint64_t *addresses;   // by symbol, with the image's base

    // Each stage's own state.
    struct PeInputs *inputs;
    struct PeResolver *resolver;
    struct PeLto *lto;
    struct PeExports *exports;
    struct PeTables *tables;
    struct PeLayout *layout;
    struct PeThunks *thunks;
} PeLink;

static inline PeSymbol *pe_symbol(const PeLink *link, PeSymbolId id)
{
    return (PeSymbol *)link->names.entries + id;
}

static inline bool pe_is_live(const PeSection *section)
{
    return RELAXED(section->state) & PE_SECTION_LIVE;
}

static inline const void *pe_raw_record(const PeFile *file, uint32_t index)
{
    return file->symbols + (size_t)index * file->symbol_size;
}

ALWAYS_INLINE PeRecord pe_record(const PeFile *file, uint32_t index)
{
    return coff_record(pe_raw_record(file, index), file->symbol_size);
}

// "main.o" or "libc.a(puts.o)".
static inline const char *pe_file_name(Arena *arena, const PeFile *file)
{
    return file->archive ? arena_format(arena, "%s(%s)", file->archive, file->path) : file->path;
}
