// Looking symbols up by name, and giving them meanings. What takes a mutable link is for worker 0, between
// jobs, and may move the PeSymbol records.
#pragma once

#include "diagnose/report.h"
#include "pe/link.h"

// Names in different spaces never meet.
enum { PE_SPACE_SYMBOLS, PE_SPACE_SECTION_NAMES, PE_SPACE_ANCHORS };

// 0 if nothing has named it.
PeSymbolId pe_find(const PeLink *link, const char *name);
// The name must outlive the link.
PeSymbolId pe_declare(PeLink *link, const char *name);
// Declares it as a reference from outside any file would: an archive member may be brought in to define it.
PeSymbolId pe_want(PeLink *link, const char *name);
// Likewise, and keeps it from being collected.
PeSymbolId pe_want_root(PeLink *link, const char *name);

// The symbol for a C name.
const char *pe_decorate(const PeLink *link, const char *name);

static inline NameStyle pe_name_style(const PeLink *link)
{
    return (NameStyle){link->options->demangle, link->has_underscores};
}

const char *pe_shown_name(const PeLink *link, Arena *arena, const char *name);

// With no section, the value is absolute.
void pe_define(PeLink *link, PeSymbolId id, PeSection *section, uint64_t value);
void pe_define_alias(PeLink *link, PeSymbolId id, PeSymbolId target);
// A symbol with no name, for the linker's own relocations.
PeSymbolId pe_anchor(PeLink *link, PeSection *section, uint64_t value);

static inline PeStrength pe_strength(const PeLink *link, PeSymbolId id)
{
    return pe_claim_strength(RELAXED(pe_symbol(link, id)->claim));
}

static inline bool pe_is_defined(const PeLink *link, PeSymbolId id)
{
    return pe_strength(link, id) > PE_STRENGTH_NULL;
}

// Whether this record of the file is the definition that won.
static inline bool pe_is_winner(const PeSymbol *symbol, const PeFile *file, uint32_t index)
{
    uint64_t claim = RELAXED(symbol->claim);
    return claim == pe_claim(pe_claim_strength(claim), file->id, index);
}

// The file whose definition won, or null.
static inline PeFile *pe_owner(const PeLink *link, const PeSymbol *symbol)
{
    uint32_t id = pe_claim_file(RELAXED(symbol->claim));
    return id < link->file_count ? link->by_id[id] : NULL;
}

// The claim of what the linker defines. It names no file.
#define PE_LINKER_CLAIM pe_claim(PE_STRENGTH_LINKER, PE_MAX_FILES - 1, 0)
