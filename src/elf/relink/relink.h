// Patching an output. Every change is "take these files out, put those in".
//
// The files that changed are read into a small link of their own, which runs the full link's stages, while
// the state answers for every other file. Some changes need an untouched file to be written again: it
// loses or gains a symbol, or a section of it that was garbage is now reached. It then joins the others,
// and the small link starts again. Once nothing more joins, the files get their places and are written.
//
// Until image_commit() both the output and the state change only in private mappings. So any doubt, and
// any error, simply gives up; the full link that follows reports the error in its own words.
//
// A file has the same number in the small link as in the state. Number 0 stands for all the others.
#pragma once

#include "base/name_map.h"
#include "elf/relink/record.h"

typedef struct Filler Filler;

// A file that is being taken out, put in, or both.
typedef struct {
    FileId id;
    bool was_linked;
    bool is_gone; // from the command line
    uint64_t old_properties;
    RangeList old_ranges;
    Bytes bytes; // once opened
    const char *path, *archive;
    IndexList mentions; // numbers in the state, in the order of `record`; empty until it has been read
    bool has_mentions;

    // For the present small link.
    InputFile *file;
    FileRecord record;
    RangeList ranges;
    uint64_t relative_relocs, symbolic_relocs, local_symbols, symbol_names; // file offsets
} Participant;

// A symbol that may change.
typedef struct {
    uint32_t number;     // in the state
    uint32_t released;   // how many of the mentions that reached it are participants'
    uint32_t reached_by; // and how many of theirs reach it now
    bool awaits_contest;
    uint32_t spare_mention; // while a file's mentions are renewed: its old one

    // For the present small link.
    SymbolId id; // 0 if no participant names it
    Binding *binding;
    bool is_local;      // a participant defines it
    bool is_dead;       // its section is garbage
    bool changes_class; // references to it are of another form now
    uint16_t flags;     // to be stored
    uint64_t address;   // likewise
    StoredSlots slots;
    bool is_reached, retires_slots, has_new_copy, changes_version;
    uint32_t dynamic, listed;
} Subject;

typedef VEC(Elf64_Dyn) TagList;

typedef struct {
    uint32_t soname; // in .dynstr
    Elf64_Vernaux entry;
} NeededVersion;

// A library's variable that the executable gets a copy of.
typedef struct {
    VEC(Subject *) names;
    const Subject *largest;
    uint64_t alignment;
    bool is_read_only;
} NewCopy;

typedef struct {
    uint64_t start, end;
    bool is_new; // it has no filler yet
} OpenHole;

typedef struct {
    OrderedMember member;
    InputSection *section; // null for an untouched file's
    uint64_t old_offset;
    bool must_join;
} OrderedEntry;

typedef VEC(OrderedEntry) OrderedEntryList;

// The free parts of an output section. The last hole is always the reserve, even if it is empty.
typedef struct {
    StoredOutput stored; // with its size up to date once the space is closed
    const char *name;
    uint32_t index;
    bool is_open;
    uint64_t trailer;       // bytes that follow the last one in use: a terminator, or the globals of .symtab
    uint64_t smallest_hole; // that a filler can stand in
    VEC(OpenHole) holes;
    VEC(Hole) padding;
    bool is_reordered;
    OrderedEntryList entries;
} Space;

typedef struct {
    const Link *blank;
    Worker *worker;
    Arena *arena;
    State state;
    PatchFile output;
    const char *reason; // for giving up
    TextBuffer changes; // for --incremental-explain
    uint32_t change_count;
    uint64_t start_time;
    uint32_t first_stage; // diagnostics from this one on are the small link's

    VEC(Participant *) participants;
    Participant **by_file;
    const MappedFile **opened; // by input
    InputFile **libraries;     // by FileId, once opened
    VEC(Subject *) subjects;
    NameMap subjects_by_number;
    VEC(Subject *) contests;
    bool members_are_unsettled;
    bool has_grown; // a file has joined since the small link began

    // The present small link.
    Link *link;
    VEC(Subject *) subject_of; // by SymbolId
    Space *spaces;             // by output section
    VEC(NewCopy) copies;
    VEC(const Subject *) subject_of_slots; // beside the link's table; null for a local symbol
    bool has_new_plt_entries;
    TagList tags;
    VEC(NeededVersion) needs; // those of one library together
    bool has_read_needs;
} Relink;

// Below this much input for each, a further thread costs more than it saves.
#define BYTES_PER_THREAD (3 * MIB)

// ---- participants.c ----

// If more than one would be useful, and none has been started yet. Not during a small link.
void start_threads(const Relink *relink, uint64_t useful);

// Keeps the first reason. Returns false.
bool give_up(Relink *relink, const char *format, ...) PRINTF_LIKE(2, 3) COLD;
// False once anything has given up, reported a problem, or found the state unusable.
bool still_possible(Relink *relink);
void note_change(Relink *relink, const char *what, const char *name);
const char *stored_file_name(Relink *relink, FileId id);
// By position on the command line.
int compare_files(Relink *relink, FileId a, FileId b);
void set_file_marks(Relink *relink, FileId id, uint32_t set, uint32_t cleared);

static inline bool file_is_linked(Relink *relink, FileId id)
{
    return stored_file(&relink->state, id)->marks & FILE_IS_LINKED;
}

static inline bool is_participant(const Relink *relink, FileId id)
{
    return id < state_count(&relink->state, TABLE_FILES) && relink->by_file[id];
}

// Makes the file a participant, if it is not one yet.
Participant *join(Relink *relink, FileId id);
// Opens an input once. Null after giving up.
const MappedFile *open_input(Relink *relink, uint32_t input);
bool open_participant(Relink *relink, Participant *participant);
const InputFile *open_library(Relink *relink, FileId id);
Subject *subject_for(Relink *relink, uint32_t number);

static inline const StoredSymbol *symbol_of(Relink *relink, const Subject *subject)
{
    return stored_symbol(&relink->state, subject->number);
}

static inline const StoredSymbol *symbol_named(Relink *relink, const char *name)
{
    return stored_symbol(&relink->state, state_intern(&relink->state, hash_name(name, strlen(name))));
}

// ---- changes.c, arguments.c, archives.c and pairing.c ----

// Compares the command line and its files with the state, and makes participants of those that differ.
bool find_changes(Relink *relink);
bool update_arguments(Relink *relink);
void update_archive(Relink *relink, uint32_t number);
// A file that has these bytes now. Joins it if they are new.
void update_file(Relink *relink, FileId id, Bytes bytes, ContentHash hash);
FileId add_file(Relink *relink, uint32_t input, uint32_t rank);
void remove_file(Relink *relink, FileId id);
// 0 if the input has none.
FileId first_file(Relink *relink, uint32_t input);

// Pairs the items of a new list with those of an old one, keeping their order. Each round pairs those that
// are left and have equal keys; an empty key pairs with nothing.
typedef struct {
    uint32_t old_count, new_count;
    uint32_t *partners; // by new item: 1 + the old item's index, or 0
    bool *is_taken;     // by old item
    Bytes *old_keys, *new_keys;
} Pairing;

Pairing pairing_new(Arena *arena, uint32_t old_count, uint32_t new_count);
// Clears the keys. Returns false if an item's only partner would be out of order.
bool pair_by_keys(Arena *arena, Pairing *pairing);

// ---- contests.c and members.c ----

// Brings the state's mentions up to date with a participant that has been read, or is gone.
void update_mentions(Relink *relink, Participant *participant);
void contest_file(Relink *relink, FileId id);
// Decides again who defines each symbol whose mentions changed. Both the loser and the winner join.
void hold_contests(Relink *relink);
// Decides again which lazy files are in the link.
void settle_members(Relink *relink);

// ---- small_link.c and symbols.c ----

// Reads the participants that are not read yet into the small link.
bool read_participants(Relink *relink);
// Runs a small link up to the point where sizes are final. Look at `has_grown` afterwards.
bool run_small_link(Relink *relink);
// Gives the small link's names their subjects.
void find_subjects(Relink *relink);
// Before and after binding: lets the state speak for the other files.
void impose_claims(Relink *relink);
void bind_other_symbols(Relink *relink);

// After the scan: finds the files that must join.
void examine_symbols(Relink *relink);
// After that: the subject for an import that no participant need mention.
Subject *late_subject(Relink *relink, uint32_t number);
// Joins the untouched files whose mentions of a symbol have one of these flags.
void join_mentioners(Relink *relink, const Subject *subject, uint32_t flags);

// ---- space.c ----

Space *open_space(Relink *relink, uint64_t output);
Space *synthetic_space(Relink *relink, SyntheticKind kind);
Space *space_named(Relink *relink, const char *name);
void space_free(Relink *relink, Space *space, uint64_t offset, uint64_t size);
// These give the range that they took, which starts with any padding.
bool space_take_at(Relink *relink, Space *space, uint64_t offset, uint64_t size, uint64_t alignment,
                   Range *taken);
// These give up if there is no room. The first takes nothing.
bool space_find(Relink *relink, const Space *space, uint64_t size, uint64_t alignment, uint64_t *offset);
Range space_take(Relink *relink, Space *space, uint64_t size, uint64_t alignment);
uint64_t space_end(const Space *space);
// For a section that is written as a whole. Gives up if it would outgrow its reserve.
bool space_resize(Relink *relink, Space *space, uint64_t size);

// ---- place.c and ordered.c ----

// The offset of a participant's section until it has a place.
#define UNPLACED UINT64_MAX

// Gives the participants' sections and table entries their places. Files may join.
bool place_participants(Relink *relink);
void add_ordered_section(Relink *relink, Space *space, InputSection *section);
void lay_out_ordered(Relink *relink, Space *space);
// Before the participants are written: moves the untouched members that must.
void move_ordered(Relink *relink, const Space *space);
void store_ordered(Relink *relink, Space *space);

// ---- update.c, store.c, and the steps of the first ----

bool update_output(Relink *relink);
bool update_state(Relink *relink);

// slots.c. Before the tally: adds the needs that untouched files have.
void recall_needs(Relink *relink, Subject *subject);
void assign_new_slots(Relink *relink);
// For the symbols that no participant defines.
void place_other_slots(Relink *relink);
void write_got_words(Relink *relink);
void write_plt_entries(Relink *relink);

// imports.c
// Whether the copies have the sizes and alignments that a rebuilt library wants.
bool copies_suit(Relink *relink, const InputFile *library);
void plan_new_copies(Relink *relink);
void place_new_copies(Relink *relink);
void write_new_copies(Relink *relink);
// Gives up if a library says that the function keeps more registers than lazy binding does.
void refuse_variant_call(Relink *relink, const Subject *subject);
// The entry of a symbol that no object defines, without its name.
ElfSymbol describe_unowned(Relink *relink, const Subject *subject);
// These give null if it is not known, or has none.
const char *subject_name(Relink *relink, const Subject *subject);
const char *import_version(Relink *relink, const Subject *subject);
// The number of the symbol that this entry of a library defines; 0 if it loses to another definition.
uint32_t find_import(Relink *relink, const InputFile *library, uint32_t index);

// libraries.c
void update_libraries(Relink *relink);

// versions.c. An import's number in .gnu.version.
uint16_t need_version(Relink *relink, const Subject *subject);
void drop_versions(Relink *relink, FileId library);
// Returns whether the output has any.
bool write_versions(Relink *relink);

// dynamic.c
void update_dynamic_symbols(Relink *relink);
uint32_t dynamic_index(Relink *relink, const Subject *subject);
bool has_dynamic_string(Relink *relink, uint64_t offset, const char *text);
// Adds to a string table, and returns the offset.
uint32_t add_string(Relink *relink, Space *table, const char *text);

// listing.c. The first comes between freeing the old ranges and taking new ones.
void keep_unowned_names(Relink *relink);
void update_symbol_table(Relink *relink);

// sites.c
void patch_uses(Relink *relink, const Subject *subject);

// frame_index.c
void update_frame_index(Relink *relink);

// headers.c
// For a 32-bit field of a section header.
void set_section_field(Relink *relink, uint32_t index, size_t field, uint64_t value);
// The entries of .dynamic before DT_NULL. update_headers() writes them back.
TagList *dynamic_tags(Relink *relink);
// Adds the tag if it is missing. A value of 0 removes it.
void put_dynamic_tag(Relink *relink, int64_t tag, uint64_t value);
void update_headers(Relink *relink);
void update_build_id(Relink *relink);
