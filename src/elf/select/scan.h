// Garbage collection and the relocation scan, which are one walk: following a live section's relocations
// both marks what they reach and records what their symbols need. Without --gc-sections every section is
// a root.
#pragma once

#include "base/name_map.h"
#include "elf/input/dependents.h"
#include "elf/reloc/reloc.h"
#include "passes/worklist.h"

struct Scanner {
    Worklist *worklists; // by worker
    bool collects_garbage;
    NameMap bounded; // section name to the SectionList that __start_NAME and __stop_NAME bound
    TextList bounded_names;
    _Atomic bool needs_got_base, needs_tls_module, has_text_relocations;
    _Atomic bool has_references_to_report;
    _Atomic bool may_need_thunks; // however small the code is
};

// Before binding: makes link->scanner and lists the sections that __start_ and __stop_ symbols can bound.
void scanner_init(Link *link);

// Decides which sections are live. Reports undefined symbols and relocations that cannot be linked.
bool scan_sections(Link *link);

// The sections that a reference to __start_NAME or __stop_NAME keeps, or null.
const SectionList *sections_kept_by_bound(const Link *link, const Symbol *bound);
// The rest is for the scan loop.

typedef struct {
    uint32_t relative, symbolic;
    bool noted_text_relocation;
} DynamicRelocCounts;

static inline void set_once(_Atomic bool *flag)
{
    if (!RELAXED(*flag))
        atomic_store_explicit(flag, true, memory_order_relaxed);
}

// A root is left to its own file's task, which walks that file's roots in order.
static inline void mark_section(const Link *link, Worker *worker, InputSection *section)
{
    uint8_t unreached = SECTION_UNREACHED;
    if (RELAXED(section->state) == unreached && !(section->traits & TRAIT_KEEP) &&
        link->scanner->collects_garbage &&
        atomic_compare_exchange_strong_explicit(&section->state, &unreached, SECTION_LIVE,
                                                memory_order_relaxed, memory_order_relaxed))
        VEC_PUSH(&worker->arena, &link->scanner->worklists[worker->index].nodes, section);
}

void reach_global(const Link *link, Worker *worker, SymbolId id);
void record_needs(const Link *link, Worker *worker, const InputFile *file, uint32_t symbol, uint32_t needs);
void record_dynamic_relocs(const Link *link, InputSection *section, const DynamicRelocCounts *counts);
void note_text_relocation(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                          DynamicRelocCounts *counts) COLD;
void note_discarded_target(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc) COLD;
