// .eh_frame: a chain of records, each a CIE (shared settings) or an FDE (how to unwind one function).
//
// An FDE lives if its function does, and never keeps it alive. A CIE lives if a live FDE uses it and no
// earlier file has an equal one. Each input .eh_frame shrinks to the records that it keeps.
#pragma once

#include "elf/reloc/reloc.h"

typedef struct {
    uint32_t offset, size; // in the input, with the length field
    uint32_t first_reloc, reloc_count;
    uint32_t output_offset; // within the shrunken section
    uint32_t part;          // index of its FrameSection
} FrameRecord;

typedef struct Cie {
    FrameRecord record;
    const InputSection *section;
    const struct Cie *leader; // the equal CIE that is written; null if this one is unused
    Bytes identity;           // what makes two of them equal
    _Atomic bool is_scanned;
} Cie;

typedef struct {
    FrameRecord record;
    const InputSection *function;
    uint64_t function_offset;
    uint32_t cie;
    uint32_t next_to_scan; // 1 + the index of the function's next FDE that refers to anything else, or 0
} Fde;

typedef struct {
    InputSection *section;
    const ElfReloc *relocs; // by rising offset
    uint32_t first_cie, cie_count, first_fde, fde_count;
} FrameSection;

struct FrameData {
    VEC(FrameSection) parts;
    VEC(Cie) cies;
    VEC(Fde) fdes; // after trimming, only the live ones
    bool has_terminator;
};

// Reads a file's records, once its COMDAT groups are decided. Any thread, one to a file.
void frames_parse(const Link *link, Worker *worker, InputFile *file);

// After collection: drops the dead records and sets each .eh_frame's size. Returns how many FDEs are left.
uint64_t frames_trim(Link *link);

// A record's relocations, with only the input side filled in.
RelocRun frame_record_relocs(const InputFile *file, const FrameRecord *record);

void frames_write(const Link *link, Worker *worker, const InputSection *section, uint8_t *to);

// The address of the first byte that an FDE covers, and its own.
uint64_t fde_function_address(const Link *link, const Fde *fde);
uint64_t fde_address(const Link *link, const InputFile *file, const Fde *fde);
