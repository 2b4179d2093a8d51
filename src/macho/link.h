// The state of a Mach-O link, for one architecture.
//
// An object's sections are split into atoms, which are kept, dropped, merged and moved one by one. All that
// the linker makes (GOT slots, stubs, thunks, tables) is atoms with relocations too, so one walk finds
// what dyld must fix up, and one loop writes everything but the headers and __LINKEDIT.
#pragma once

#include "macho/dylib/dylib.h"
#include "macho/format.h"
#include "macho/host.h"
#include "passes/interner.h"

typedef struct Atom Atom;
typedef struct MachoFile MachoFile;
typedef struct MachoLink MachoLink;
typedef struct MachoOutput MachoOutput;
typedef struct MachoSection MachoSection;

typedef enum {
    MACHO_UNDEFINED,
    MACHO_DEFINED,  // at `value` in `atom`
    MACHO_ABSOLUTE, // `value`
    MACHO_IMPORTED, // from `dylib`; without one, from wherever dyld finds it
} MachoSymbolKind;

enum {
    SYM_GLOBAL = 1 << 0, // it is in the link's table, and no object's own
    SYM_WEAK = 1 << 1,   // a weak definition, here or in a dylib
    SYM_EXPORTED = 1 << 2,
    SYM_THREAD_LOCAL = 1 << 3,
    SYM_UNLISTED = 1 << 4, // a label that no symbol table shows
    SYM_DYNAMICALLY_REFERENCED = 1 << 5,
    SYM_COMMON = 1 << 6,
    SYM_OVERRIDES_WEAK = 1 << 7, // a dylib has a weak definition of it
    SYM_BOUND = 1 << 8, // dyld completes references to it: an import, or a definition that it may replace
    SYM_WEAK_IMPORT = 1 << 9,
    SYM_FORWARDS = 1 << 10,  // an alias of an import, whose number is `value`
    SYM_REWRITTEN = 1 << 11, // it named a pointer to an initialiser, which is now an offset

    SYM_REFERENCED = 1 << 12, // by a file in the link or an option
    SYM_STRONG_REF = 1 << 13, // and not only weakly
    SYM_REQUIRED = 1 << 14,   // an option names it: it is a root, and must exist
    SYM_OUTSIDE = 1 << 15,    // no object defines it

    // The scan sets these.
    SYM_USED = 1 << 16, // by live code; kept only for symbols that are bound or undefined
    SYM_NEEDS_GOT = 1 << 17,
    SYM_NEEDS_STUB = 1 << 18,
    SYM_NEEDS_AUTH_GOT = 1 << 19,
    SYM_SCANNED = 1 << 20, // it has one of the above
};

// Global symbols are the records of the link's interner, so they move until resolving ends.
typedef struct {
    const char *name; // NUL-terminated
    uint32_t name_size;
    _Atomic uint32_t flags;
    Atom *atom;
    uint64_t value;
    MachoFile *file;           // whose definition it is, or null
    _Atomic uint64_t claim;    // the best definition so far: see resolve.c
    _Atomic uint32_t provider; // ~number of the first archive member that lists it, or 0
    uint32_t table_index;      // in the output's symbol table
    uint32_t linkage;          // index in link->linkages, or 0
    uint16_t dylib;            // 1 + index in link->dylibs, or 0
    uint8_t kind;              // MachoSymbolKind
} MachoSymbol;

typedef VEC(MachoSymbol *) MachoSymbolList;

// What one worker collects during a job.
typedef struct {
    _Alignas(64) MachoSymbolList symbols;
} WorkerSymbols;

// What a symbol has been given for references that dyld completes or that go through a table.
typedef struct {
    MachoSymbol *symbol;
    Atom *got, *auth_got, *stub;
    uint32_t import; // if it is bound: its index in link->imports
} Linkage;

// T is the target's address plus the addend, and P the field's own address. Fields are 32 bits wide unless
// the name says otherwise.
typedef enum {
    REF_NONE,         // no relocation has it; it marks an empty row of a table
    REF_POINTER,      // 64 bits: T, which dyld slides or binds
    REF_AUTH_POINTER, // the same, signed
    REF_ABSOLUTE32,
    REF_DELTA32, // T - the T of the next relocation, which is a REF_MINUS at the same offset
    REF_DELTA64,
    REF_MINUS,
    REF_PC32, // T - P; on x86-64 the addend includes the distance to the instruction's end
    REF_PC64,
    REF_IMAGE32,     // T - the address of the Mach-O header
    REF_TLV_OFFSET,  // 64 bits: T - the start of the thread-local template
    REF_GOT_PC32,    // the target's GOT slot + addend - P
    REF_GOT_POINTER, // 64 bits: the address of the target's GOT slot
    REF_X86_BRANCH,  // REF_PC32, through a stub if the target is bound
    REF_X86_BRANCH8,
    REF_X86_GOT_LOAD, // REF_GOT_PC32 in a movq, which becomes leaq unless the target is bound
    REF_X86_TLV_LOAD,
    REF_ARM_BRANCH,
    REF_ARM_PAGE,
    REF_ARM_PAGE_OFFSET,
    REF_ARM_GOT_PAGE,
    REF_ARM_GOT_PAGE_OFFSET,
    REF_ARM_TLV_PAGE,
    REF_ARM_TLV_PAGE_OFFSET,
    REF_KIND_COUNT,
} RefKind;

// A relocation, with its addend taken out of the bytes. Applying it replaces the whole field.
typedef struct {
    uint32_t offset; // in the atom; an atom's relocations are sorted by it
    uint8_t kind;    // RefKind
    uint8_t to_atom : 1;
    uint8_t key : 2, uses_address : 1; // these and `diversity` are for REF_AUTH_POINTER
    uint16_t diversity;
    union {
        MachoSymbol *symbol; // the kinds that go through the GOT always have one
        Atom *atom;
    };
    int64_t addend;
} MachoReloc;

static inline bool ref_is_pointer(RefKind kind)
{
    return kind == REF_POINTER || kind == REF_AUTH_POINTER;
}

// Some of these need no slot if the target is direct.
static inline bool ref_uses_got(RefKind kind)
{
    const uint32_t kinds = 1U << REF_GOT_PC32 | 1U << REF_GOT_POINTER | 1U << REF_X86_GOT_LOAD |
                           1U << REF_X86_TLV_LOAD | 1U << REF_ARM_GOT_PAGE | 1U << REF_ARM_GOT_PAGE_OFFSET |
                           1U << REF_ARM_TLV_PAGE | 1U << REF_ARM_TLV_PAGE_OFFSET;
    return kinds >> kind & 1;
}

// All of a relocation but its target and addend.
static inline uint64_t reloc_form(const MachoReloc *reloc)
{
    return (uint64_t)reloc->offset << 32 | (uint64_t)reloc->diversity << 16 | (uint64_t)reloc->key << 9 |
           (uint64_t)reloc->uses_address << 8 | reloc->kind;
}

// How to unwind from a range of a function. What it refers to lives as long as the function does.
typedef struct Unwind {
    struct Unwind *next; // for a later range of the same atom
    uint32_t offset, length;
    uint32_t encoding;
    uint32_t lsda_offset;
    Atom *lsda, *fde;
    MachoSymbol *personality; // the scan gives it a personality_slot()
} Unwind;

enum {
    ATOM_LIVE = 1 << 0,      // it is in the output
    ATOM_DISCARDED = 1 << 1, // a weak definition that lost; it has no relocations
    ATOM_ROOT = 1 << 2,      // it is live from the start, and the scan begins at it
    ATOM_ADDRESS_MATTERS = 1 << 3,
    ATOM_ORDERED = 1 << 4, // -order_file names it
    ATOM_COLD = 1 << 5,
    ATOM_FOLDED = 1 << 6, // it was live, and its names now belong to its replacement
    ATOM_NAMED = 1 << 7,  // it defines a symbol that is more than a label
};

struct Atom {
    const uint8_t *data; // null for zeros. Of the linker's own atoms it may be set as late as the write.
    MachoReloc *relocs;
    MachoSection *section;
    Atom *replacement; // what stands for this atom, which is then not live; see atom_final()
    Unwind *unwind;
    uint64_t address; // after layout, if it is live
    uint32_t offset;  // in its input section
    uint32_t size;
    uint32_t reloc_count;
    _Atomic uint16_t flags;
    uint8_t align_log2; // its address keeps the remainder that `offset` has by this alignment
};

typedef VEC(Atom *) AtomList;

_Static_assert(sizeof(Atom) <= 64 && sizeof(MachoSymbol) <= 64 && sizeof(MachoReloc) <= 24, "hot records");

#define MACHO_POINTER_SIZE 8
// A call to this and a selector's name asks for a stub that passes that selector.
#define SELECTOR_STUB_PREFIX "_objc_msgSend$"
// The end of a message about a use of __mod_init_func.
#define INITIALIZERS_ARE_OFFSETS                                                                             \
    "initialisers are now offsets, in __TEXT,__init_offsets\n>>> hint: link with -no_fixup_chains"

typedef enum {
    ROLE_PLAIN,    // split at symbols, if the object allows it
    ROLE_LITERALS, // split into strings or constants, of which equal ones merge
    ROLE_RECORDS,  // split into records of one size
    ROLE_UNWIND,   // __compact_unwind and __eh_frame: one atom, which is not live; see unwind/
    ROLE_IGNORED,  // debug information and notes to the linker: no atoms
} SectionRole;

struct MachoSection {
    char segment_name[MACHO_NAME_SIZE + 1], name[MACHO_NAME_SIZE + 1];
    uint8_t role; // SectionRole
    uint8_t align_log2;
    uint32_t flags;
    MachoFile *file;
    const MachSectionHeader *header; // null for the linker's own
    const uint8_t *data;             // null for zeros
    uint64_t address, size;          // in the object
    Atom *atoms;                     // by rising offset, covering the section
    uint32_t atom_count;
    uint32_t first_number; // atoms have numbers, in input order, while folding
    MachoOutput *output;   // null if no atom is live
};

typedef VEC(MachoSection *) MachoSectionList;

// A section starts with its two names, padded with zeros, so they can be a key.
#define SECTION_NAMES_SIZE offsetof(MachoSection, role)

// An entry of the debug map.
typedef struct {
    const char *name; // null for none, or to share the name of `symbol`
    uint32_t symbol;  // 1 + the index of an nlist whose definition is this file's, or 0
    uint8_t type, section;
    uint16_t description;
    uint64_t value;
} Stab;

struct MachoFile {
    const char *name;        // for messages: "main.o" or "libz.a(crc32.o)"
    const char *path;        // of the file, or of its archive
    const char *member_name; // null outside an archive
    uint64_t modified;       // seconds; a member's own date
    Bytes bytes;
    uint32_t number; // its place on the command line, archive members included
    _Atomic bool is_wanted;
    _Atomic uint32_t last_search; // that read this member for what replaces a common symbol
    bool is_loaded, is_hidden, is_bitcode, is_from_lto, splits_at_symbols;

    MachoSection *sections; // section number N is sections[N - 1]
    uint32_t section_count, symbol_count;
    const Nlist *nlists;
    const char *strings;
    uint32_t strings_size;
    uint32_t *symbol_numbers; // by nlist, for resolving: a global's number in the interner, or 0
    MachoSymbol **symbols;    // by nlist; null for a stab. A definition is this file's if symbol->file is.
    IndexList losers;         // the nlists of weak definitions that start an atom and lost
    Bytes data_in_code;
    VEC(TextList) linker_options; // the words of each LC_LINKER_OPTION
    VEC(Stab) stabs;              // made after layout
};

typedef struct {
    const char *name;
    uint64_t address, memory_size, file_offset, file_size;
    uint32_t protection, max_protection, flags;
    uint32_t first_output, output_count;
} MachoSegment;

struct MachoOutput {
    const char *segment_name, *name;
    uint32_t flags;
    uint8_t align_log2;
    uint8_t number; // from 1, as in an nlist
    uint32_t segment;
    uint32_t first_indirect, stub_size;
    uint64_t address, size, file_offset;
    AtomList atoms; // the live ones, by rising address
    // If set, each round of layout calls it when all sections before this one have their addresses. It may
    // change the sizes of this section's atoms.
    void (*measure)(MachoLink *link);
};

struct MachoLink {
    const DarwinOptions *options;
    const MachoHost *host;
    Worker *worker; // worker 0
    Arena *arena;   // worker 0's
    AppleTarget target;
    uint32_t cpu_type, cpu_subtype;
    uint64_t page_size;
    bool uses_chained_fixups;
    bool slides; // dyld may load it at any address

    struct MachoInputs *inputs;
    VEC(MachoFile *) files; // the objects in the link, by rising number
    // Those that may get a load command, in that order. Those that do have a positive ordinal.
    VEC(Dylib *) dylibs;
    MachoFile *internal; // owns what the linker makes; not in `files`
    MachoSectionList internal_sections;
    Interner names;                   // of MachoSymbol
    MachoSymbolList internal_symbols; // that the linker defines, global or not
    MachoSymbol *entry, *initializer;
    MachoSymbol *stub_binder;  // null unless stubs use lazy pointers
    MachoSymbolList passed_on; // imports, and aliases of them, that are exported
    MachoSymbolList required;  // those that options name
    MachoSymbolList outside;   // referenced, and defined by no object; by name

    MachoSymbolList scanned; // those that are SYM_SCANNED, by name
    AtomList ordered;        // by -order_file
    VEC(Linkage) linkages;   // the first is unused
    MachoSymbolList imports; // the bound symbols that live code uses, by name

    VEC(MachoOutput *) outputs; // in address order, after macho_gather_outputs()
    VEC(MachoSegment) segments;
    TextList named_segments; // that exist even with no section, for their boundary symbols
    Atom *header;            // stands for the Mach-O header
    uint64_t image_base;     // its address
    uint64_t thread_template;

    // Each belongs to one part of the linker.
    struct MachoResolver *resolver;
    struct MachoLto *lto;
    struct MachoTables *tables;
    struct MachoBoundaries *boundaries;
    struct MachoImage *image;
    struct UnwindState *unwind;
    struct ObjcState *objc;
};

static inline uint32_t symbol_flags(const MachoSymbol *symbol)
{
    return RELAXED(symbol->flags);
}

static inline MachoSymbol *symbol_by_number(const MachoLink *link, uint32_t number)
{
    return (MachoSymbol *)link->names.entries + number;
}

static inline uint32_t atom_flags(const Atom *atom)
{
    return RELAXED(atom->flags);
}

// For the one thread that may touch the atom.
static inline void atom_change_flags(Atom *atom, uint32_t set, uint32_t cleared)
{
    atomic_store_explicit(&atom->flags, (uint16_t)((atom_flags(atom) & ~cleared) | set),
                          memory_order_relaxed);
}

static inline bool atom_is_live(const Atom *atom)
{
    return RELAXED(atom->flags) & ATOM_LIVE;
}

static inline Atom *atom_final(Atom *atom)
{
    while (atom->replacement)
        atom = atom->replacement;
    return atom;
}

// 0 for an import.
static inline uint64_t macho_symbol_address(const MachoSymbol *symbol)
{
    return (symbol->atom ? atom_final(symbol->atom)->address : 0) + symbol->value;
}

// The atom that a relocation refers to, and the offset in it with the addend. Null if the target is in none.
static inline Atom *reloc_target(const MachoReloc *reloc, int64_t *offset)
{
    Atom *atom = reloc->to_atom ? reloc->atom : reloc->symbol->atom;
    *offset = (int64_t)((uint64_t)reloc->addend + (reloc->to_atom ? 0 : reloc->symbol->value));
    return atom ? atom_final(atom) : NULL;
}

// A stub can stand only for a function's start.
static inline bool reloc_uses_stub(const MachoReloc *reloc)
{
    bool is_call =
        reloc->kind == REF_ARM_BRANCH ? !reloc->addend : reloc->kind == REF_X86_BRANCH && reloc->addend == -4;
    return is_call && !reloc->to_atom && (symbol_flags(reloc->symbol) & SYM_BOUND);
}

// The import that an alias stands for, or else the symbol itself.
static inline MachoSymbol *symbol_behind(const MachoLink *link, MachoSymbol *symbol)
{
    return symbol_flags(symbol) & SYM_FORWARDS ? symbol_by_number(link, (uint32_t)symbol->value) : symbol;
}

static inline bool macho_exports_are_roots(const DarwinOptions *options)
{
    return options->kind != DARWIN_EXECUTABLE || options->export_dynamic || options->exported.given;
}

static inline bool macho_shows_local(const DarwinOptions *options, const MachoSymbol *symbol)
{
    if (options->kept_locals.given)
        return symbol_set_has(&options->kept_locals, symbol->name, symbol->name_size);
    return !options->strip_locals &&
           !(options->stripped_locals.given &&
             symbol_set_has(&options->stripped_locals, symbol->name, symbol->name_size));
}

// Whether a definition is in the output.
static inline bool symbol_is_kept(const MachoSymbol *symbol)
{
    return symbol->atom ? atom_flags(symbol->atom) & (ATOM_LIVE | ATOM_FOLDED)
                        : symbol->kind == MACHO_ABSOLUTE;
}

// Whether a load from the symbol's GOT slot can compute its address instead.
static inline bool symbol_is_direct(const MachoSymbol *symbol)
{
    return symbol->kind == MACHO_DEFINED && !(symbol_flags(symbol) & SYM_BOUND);
}

static inline const Linkage *symbol_linkage(const MachoLink *link, const MachoSymbol *symbol)
{
    return &link->linkages.items[symbol->linkage];
}

// The unwinder of arm64e expects a signed pointer.
static inline Atom *personality_slot(const MachoLink *link, const MachoSymbol *symbol)
{
    const Linkage *linkage = symbol_linkage(link, symbol);
    return link->target.arch == MACHO_ARM64E ? linkage->auth_got : linkage->got;
}

static inline bool section_is(const MachoSection *section, const char *segment_name, const char *name)
{
    return same_text(section->name, name) && same_text(section->segment_name, segment_name);
}

// The atom that holds an offset; the section's end belongs to the last. The section has at least one.
static inline Atom *section_atom_at(const MachoSection *section, uint64_t offset)
{
    Atom *atom = section->atoms;
    for (uint32_t count = section->atom_count; count > 1;) {
        uint32_t half = count / 2;
        atom += atom[half].offset <= offset ? half : 0;
        count -= half;
    }
    return atom;
}

// The atom at an address of the object, and the offset in it. Null if there is none.
Atom *macho_atom_at(const MachoFile *file, uint64_t address, uint32_t *offset);

// Adds a section of the linker's own, whose `atom_count` atoms are roots, empty and the caller's to fill in.
// It follows the inputs' sections of that name. Worker 0, before macho_gather_outputs(). Relocations that are
// there before the scan get their stubs and GOT slots like any others.
MachoSection *macho_add_section(MachoLink *link, const char *segment_name, const char *name, uint32_t flags,
                                unsigned align_log2, uint32_t atom_count);

// The objects' sections that have atoms, in input order, and then the linker's.
MachoSectionList macho_list_sections(const MachoLink *link);

// The global symbol of that name, or null. Any thread.
MachoSymbol *macho_find_symbol(const MachoLink *link, const char *name);
// Defines a symbol as private to the output. Worker 0, after resolving.
void macho_define_symbol(MachoLink *link, MachoSymbol *symbol, Atom *atom, uint64_t offset);
// The same for a new local symbol.
MachoSymbol *macho_add_local_symbol(MachoLink *link, const char *name, Atom *atom, uint64_t offset);

// Null if there is none.
MachoOutput *macho_find_output(const MachoLink *link, const char *segment_name, const char *name);
MachoSegment *macho_find_segment(const MachoLink *link, const char *name);

// The name as messages show it.
const char *macho_display_name(const MachoLink *link, Arena *arena, const char *name);
