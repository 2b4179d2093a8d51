// Resolving: which files are in the link, and whose definition each name has.
//
// A file claims a name by raising an atomic maximum, so claims may come in any order. Archive members load
// in rounds: each loads, in parallel, the providers of whatever the round before left undefined.
#pragma once

#include "pe/input/inputs.h"

// A symbol record of a file.
typedef struct {
    PeFile *file;
    uint32_t index;
} PeRecordPlace;

typedef VEC(PeRecordPlace) PeRecordPlaces;

typedef struct {
    _Alignas(64) IndexList wanted; // since the last round
    IndexList weakly_used;         // with repeats
    IndexList aliases, discarded;  // symbols of those kinds
    PeRecordPlaces commons, largest, duplicates;
} PeResolverWorker;

typedef struct {
    PeSymbolId alias, target;
} PeAlias;

typedef struct PeResolver {
    PeResolverWorker workers[MAX_WORKERS];
    IndexList round;    // files to load
    bool *is_queued;    // by file
    IndexList missing;  // wanted symbols that had no definition when last seen
    NameMap wraps;      // from a symbol's number to that of the one that references to it mean
    NameMap alternates; // from a name to the one that -alternatename gives
    _Atomic bool has_ir;

    IndexList own_symbols;       // those that the linker defines, in an order that does not vary
    VEC(PeAlias) import_aliases; // each after any that it leads to
    IndexList aliases_followed;  // empty outside pe_settle_alias()
    uint32_t anchor_count;
    struct Script *assignments; // from --defsym
} PeResolver;

bool pe_resolve(PeLink *link);

// For the rounds. Those that return bool are tasks of interner_run().
bool pe_offer_index(PeLink *link, Worker *worker, const PeInput *input);
bool pe_offer_file(PeLink *link, Worker *worker, const PeFile *file);
bool pe_claim_object(PeLink *link, Worker *worker, PeFile *file);
bool pe_claim_imports(PeLink *link, Worker *worker, PeFile *file);
// The symbol that a reference to this one means under --wrap.
PeSymbolId pe_wrapped_reference(const PeLink *link, PeSymbolId id);
// Records one definition, or with PE_STRENGTH_NONE a reference. Returns the symbol that it means.
PeSymbolId pe_claim_symbol(PeLink *link, Worker *worker, PeSymbolId id, uint64_t claim, uint32_t facts);

// The first one that is given for a name counts. pe_alternate_of() also tells what a stdcall fix-up chose.
void pe_add_alternate(PeLink *link, const char *name, const char *fallback);
const char *pe_alternate_of(const PeLink *link, const char *name);

// What is tried for the symbols that no file defines. Returns whether it now wants more.
bool pe_want_fallbacks(PeLink *link);
void pe_apply_fallbacks(PeLink *link);

// --defsym: claims the names and wants what they use; and after binding, gives them their values.
bool pe_declare_assignments(PeLink *link);
void pe_apply_assignments(PeLink *link);

// Decides which sections stay, and what each symbol is.
bool pe_bind(PeLink *link);
// Follows the symbol's aliases to their end, and makes it the same as that.
void pe_settle_alias(PeLink *link, PeSymbolId id);
// Once the import tables are made.
void pe_settle_import_aliases(PeLink *link);
