// OUTPUT.veld: what a relink needs to know of the link before it. docs/incremental.md describes the format.
//
// It is a header and some tables of fixed-size records in the host's byte order, each with spare room. It
// is mapped, never parsed. Record 0 of a table is empty, so that 0 can mean "none".
#pragma once

#include "base/content_hash.h"
#include "base/patch_file.h"
#include "elf/link.h"

#define STATE_SUFFIX ".veld"
#define STATE_MAGIC "veldlink"
#define STATE_VERSION 1

typedef enum {
    TABLE_PATHS,
    TABLE_INPUTS,
    TABLE_FILES,
    TABLE_SYMBOLS,
    TABLE_SYMBOL_INDEX, // an open-addressed hash table of symbol numbers
    TABLE_MENTIONS,
    TABLE_PIECES, // an open-addressed hash table
    TABLE_OUTPUTS,
    TABLE_SYNTHETICS, // by SyntheticKind
    TABLE_SLOTS,
    TABLE_GOT_RELOCS, // by word from `got_start`: the file offset of its dynamic relocation, or 0
    TABLE_LISTED,     // by index in .symtab: the global that is there
    TABLE_DYNAMIC,
    TABLE_LAG,  // by page of the output: whether the spare image lacks a change to it
    TABLE_HEAP, // bytes, for Blobs
    TABLE_COUNT,
} StateTable;

// A stretch of the heap.
typedef struct {
    uint64_t offset;
    uint32_t size, capacity;
} Blob;

// ---- Inputs ----

typedef enum {
    PATH_UNUSED,
    PATH_ABSENT,  // a search looked here
    PATH_FIXED,   // a script or the like, whose contents must stay the same
    PATH_LIBRARY, // `hash` covers its interface
    PATH_INPUT,   // an object, an archive, or a member of a thin archive
} PathRole;

typedef struct {
    Blob name;
    FileIdentity identity; // zeros if the file was so new that it could change again within one clock tick
    ContentHash hash;      // for an input, its files have the hashes
    uint32_t role;         // PathRole
    uint32_t input;
} StoredPath;

typedef struct {
    Blob files;        // FileIds, in order
    uint32_t argument; // its position among the input arguments; scripts bring several inputs to one
    uint32_t path;
    uint32_t role; // InputRole
    InputState state;
} StoredInput;

enum {
    FILE_IS_LINKED = 1 << 0,
    FILE_IS_LAZY = 1 << 1,
    FILE_IS_UNREAD = 1 << 2,          // its mentions are only what the archive's index offers
    FILE_IS_PINNED = 1 << 3,          // only a full link can place it
    FILE_IS_AS_NEEDED = 1 << 4,       // a library that the output names only while it is used
    FILE_IS_NAMED = 1 << 5,           // a library that the output names
    FILE_IS_SELF_SUFFICIENT = 1 << 6, // naming it or not makes no difference to other libraries
};

// An object, a member of an archive, or a shared library.
typedef struct {
    ContentHash hash; // zeros for a member that was never read
    Blob name;        // of a member, or a library's soname
    Blob mentions;    // their numbers
    Blob ranges;      // of Range
    Blob sites;       // of Site, grouped by mention
    uint64_t member_offset, size;
    uint64_t properties;  // a hash of what it says about the whole program
    uint32_t input, rank; // `rank` orders the members of an archive
    uint32_t marks;       // FILE_
    uint32_t users;       // for a library: how many symbols make it needed
} StoredFile;

// Part of an output section that belongs to one file.
typedef struct {
    uint64_t offset, size;
    uint64_t output;
} Range;

typedef VEC(Range) RangeList;

// ---- Symbols ----

enum {
    MENTION_STRENGTH = 7,   // a Strength
    MENTION_NAMES = 1 << 3, // by a symbol, and not only as a group's signature
    MENTION_NEEDS = 1 << 4, // a strong reference
    MENTION_HIDES = 1 << 5,
    MENTION_PROTECTS = 1 << 6,
    MENTION_SIGNS = 1 << 7,     // a COMDAT group
    MENTION_CLAIMS = 0xff,      // all that resolution looks at
    MENTION_REACHES = 1 << 8,   // from live code or data
    MENTION_USES = 1 << 9,      // from any section in the output
    MENTION_IS_RIGID = 1 << 10, // if the symbol moves, the file must be written again
};

// What one file says about one name. A symbol's mentions form a chain, in no order.
typedef struct {
    uint32_t symbol, next;
    FileId file; // 0 once it is withdrawn
    uint32_t flags;
    uint32_t first_site, site_count;
} Mention;

// A field in the output that follows its symbol. Plain data grows by as much as the symbol moves. An
// instruction is relocated again, so its site has a relocation type, and a second word: the addend above
// the instruction as the object has it.
typedef uint64_t Site;
typedef enum { SITE_SIGNED_32, SITE_UNSIGNED_32, SITE_64, SITE_INSTRUCTION } SiteKind;

static inline Site make_site(SiteKind kind, uint64_t file_offset, uint32_t reloc_type)
{
    return file_offset << 18 | (uint64_t)(reloc_type & 0xffff) << 2 | kind;
}

static inline SiteKind site_kind(Site site)
{
    return (SiteKind)(site & 3);
}

static inline uint32_t site_reloc_type(Site site)
{
    return site >> 2 & 0xffff;
}

static inline uint64_t site_offset(Site site)
{
    return site >> 18;
}

enum {
    MARK_IS_DEAD = 1 << 0,    // its section was collected
    MARK_IS_FRAGILE = 1 << 1, // versions or unequal COMDAT groups decided it, which only a full link repeats
    MARK_IS_LINKERS = 1 << 2,
    MARK_IS_ROOT = 1 << 3,            // an option names it
    MARK_IS_EAGERLY_NEEDED = 1 << 4,  // by a file that is not lazy
    MARK_IS_EAGERLY_DEFINED = 1 << 5, // likewise
    MARK_USES_LIBRARY = 1 << 6,       // it counts among its library's users
};

// The IS_ flags that are kept. They are those from before garbage collection.
#define STORED_FLAGS                                                                                         \
    (IS_DEFINED | IS_IMPORTED | IS_DISCARDED | IS_PREEMPTIBLE | IS_ABSOLUTE | IS_TLS | IS_IFUNC |            \
     IS_FUNCTION | IS_EXPORTED | IS_MISSING | IS_FORCED_LOCAL | IS_HIDDEN | IS_PROTECTED)

typedef struct {
    ContentHash name;
    uint64_t address; // of its definition, not of a PLT entry that stands in for it
    uint32_t first_mention;
    FileId owner, group_owner, provider;
    FileId library; // the first that defines it, whether or not an object does
    uint32_t library_index;
    uint32_t reach_count; // of mentions that reach it
    uint32_t listed;      // its index in .symtab, for a global or one of the linker's
    uint32_t dynamic, slots;
    uint16_t flags, facts;
    uint8_t marks, strength;
    uint8_t type; // STT_, where no object defines it
    uint8_t unused;
} StoredSymbol;

typedef struct {
    uint32_t needs; // NEEDS_
    uint32_t got, tls_offset, tls_pair, tls_descriptor;
    uint32_t plt_kind, plt, got_plt; // a lazy entry is kept while it is not needed
    uint64_t copy_address, copy_size;
    uint32_t copy_output;
    uint32_t copy_info; // st_info
} StoredSlots;

typedef struct {
    uint32_t index; // in .dynsym; 0 for a free record
    uint32_t hash;
} StoredDynamic;

// ---- The output ----

// A merged string or constant, by the hash of its bytes, output section and alignment.
typedef struct {
    uint32_t hash[2];
    uint32_t end; // 1 + its offset in the output section; 0 for an empty slot
} StoredPiece;

typedef enum {
    PLACING_FROZEN,   // input sections cannot come or go
    PLACING_FREE,     // each goes wherever it fits
    PLACING_TOGETHER, // a file's sections stay together, and gaps must read as records
    PLACING_ORDERED,  // they stay in order, with no gaps
} Placing;

typedef struct {
    Blob name;
    Blob holes;   // of Hole. The reserve is the last.
    Blob members; // of OrderedMember
    uint64_t flags, address, file_offset, size, capacity, alignment;
    uint32_t type;
    uint32_t placing;    // Placing
    uint32_t end_symbol; // the linker's symbol for its end
    uint32_t unused;
} StoredOutput;

typedef struct {
    uint64_t start, end;
} Hole;

typedef struct {
    uint64_t offset, size;
    uint64_t priority; // members go by this, and then by file
    uint64_t relocs;   // for a movable one in a position-independent output: the file offset of the first
    FileId file;
    uint16_t alignment_log2;
    uint16_t is_movable; // it is only pointers into its own file, and nothing points at it
} OrderedMember;

typedef struct {
    uint64_t offset, output;
} StoredSynthetic;

// ---- The header ----

typedef struct {
    uint64_t offset, count, capacity;
} TableExtent;

#define MAX_PROPERTY_KINDS 32

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t is_whole; // 0 while the state or the output is being written
    char linker_version[32];
    uint64_t checksum; // of the rest of the header
    uint64_t fingerprint, lists_hash;
    FileIdentity output, spare; // the state's own time of modification is the output's
    ContentHash output_hash;    // zeros unless the build is known to touch the output
    TableExtent tables[TABLE_COUNT];
    Blob emulation, arguments, library_paths;
    struct {
        uint64_t hash, files;
    } properties[MAX_PROPERTY_KINDS];
    uint64_t input_size, piece_count;
    uint64_t image_base, tls_address, tls_size, tls_alignment, got_start;
    uint64_t filler_abbreviations;       // 1 + their offset in .debug_abbrev, once there are any
    Range filler_units;                  // in .debug_info, for the gaps in .debug_aranges to name
    uint32_t symbol_table, symbol_names; // output sections
    uint32_t first_global;               // in .symtab
    uint32_t first_hashed, bucket_count, bloom_words;
    uint32_t defined_versions;
    uint32_t tls_module; // 1 + its position in .got, or 0
    uint32_t aarch64_features;
    uint32_t is_dynamic, has_landing_pads, uses_static_tls, keeps_image;
} StateHeader;

#define STATE_HEADER_SIZE PATCH_PAGE
_Static_assert(sizeof(StateHeader) <= STATE_HEADER_SIZE, "the header has a page to itself");

// ---- Access ----

#define STATE_IS_DAMAGED "the state is damaged"
#define STATE_IS_FULL "the state has outgrown its reserve"

typedef struct {
    PatchFile file;
    StateHeader header;
    const char *_Atomic fault; // why it cannot be used or saved; every access is harmless after that
} State;

size_t state_record_size(StateTable table);
ContentHash hash_name(const void *name, size_t size);
// A header for this version, with no tables.
StateHeader state_new_header(void);
// Checks the header of a state whose `file` is set. Returns what is wrong with it, or null.
const char *state_read_header(State *state);
// Maps the state and checks its header. Returns what is wrong with it, or null.
const char *state_open(Worker *worker, State *state, int descriptor);
// These return 0 or an errno value. The first makes the state unusable until the second is called.
int state_unseal(int descriptor);
int state_seal(int descriptor, StateHeader *header);

static inline uint32_t state_count(const State *state, StateTable table)
{
    return (uint32_t)state->header.tables[table].count;
}

// An index that is out of range gives zeros, and sets the fault.
const void *state_record(State *state, StateTable table, uint64_t index);
void state_put(State *state, StateTable table, uint64_t index, const void *record);
// Returns its index; 0 if the table is full.
uint32_t state_add(State *state, StateTable table, const void *record);

Bytes state_blob(State *state, Blob blob);
// For a blob that ends in a NUL.
const char *state_text(State *state, Blob blob);
// Writes in place if there is room. Changes `blob`, which the caller must store.
void state_put_blob(State *state, Blob *blob, const void *bytes, size_t size);

// Declares `item` as a pointer to each record of a blob in turn.
#define BLOB_EACH(Type, item, state, blob)                                                                   \
    for (const Type *item = (const void *)state_blob(state, blob).data,                                      \
                    *item##_end = item + state_blob(state, blob).size / sizeof(Type);                        \
         item < item##_end; item++)

// The number of the symbol with this name. Adds it if it is new.
uint32_t state_intern(State *state, ContentHash name);

static inline uint64_t name_probe(ContentHash name)
{
    return load_uint(name.bytes, 8, false);
}

static inline bool same_hash(ContentHash a, ContentHash b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool is_zero_hash(ContentHash hash)
{
    return same_hash(hash, (ContentHash){{0}});
}

static inline const StoredPath *stored_path(State *state, uint32_t index)
{
    return state_record(state, TABLE_PATHS, index);
}

static inline const StoredInput *stored_input(State *state, uint32_t index)
{
    return state_record(state, TABLE_INPUTS, index);
}

static inline const StoredFile *stored_file(State *state, FileId id)
{
    return state_record(state, TABLE_FILES, id);
}

static inline const StoredSymbol *stored_symbol(State *state, uint32_t index)
{
    return state_record(state, TABLE_SYMBOLS, index);
}

static inline const Mention *stored_mention(State *state, uint32_t index)
{
    return state_record(state, TABLE_MENTIONS, index);
}

static inline const StoredSlots *stored_slots(State *state, uint32_t index)
{
    return state_record(state, TABLE_SLOTS, index);
}

// A walk along a symbol's mentions that passes over withdrawn ones, and ends even if the chain is a loop.
typedef struct {
    const Mention *mention;
    uint32_t next, steps;
} MentionWalk;

bool next_mention(State *state, MentionWalk *walk);

#define MENTIONS_EACH(walk, state, symbol)                                                                   \
    for (MentionWalk walk = {.next = (symbol)->first_mention}; next_mention(state, &(walk));)
