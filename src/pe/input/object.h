// Telling files apart, and reading COFF objects. What is returned has been checked against the file's size.
#pragma once

#include "base/archive.h"
#include "pe/link.h"

typedef enum {
    PE_CONTENT_UNKNOWN,
    PE_CONTENT_OBJECT,
    PE_CONTENT_IMPORT, // a member of a short import library
    PE_CONTENT_IMAGE,
    PE_CONTENT_ARCHIVE,
    PE_CONTENT_BITCODE,
    PE_CONTENT_RESOURCES, // a .res file
} PeContent;

typedef struct {
    PeContent content;
    uint16_t machine; // COFF_MACHINE_NONE if it does not say
} PeIdentity;

PeIdentity pe_identify(Bytes bytes);
// For an archive, that of the first members that name one.
uint16_t pe_machine_of(Worker *worker, const MappedFile *file);
// Reports it if the file is for another machine.
bool pe_check_machine(const PeLink *link, Worker *worker, const PeFile *file, uint16_t machine);

// Finds the tables of sections, symbols and strings. Reports failure.
bool pe_open_object(const PeLink *link, Worker *worker, PeFile *file);

// Reports "FILE: ..." and returns false.
bool pe_file_error(Worker *worker, const PeFile *file, const char *format, ...) PRINTF_LIKE(3, 4) COLD;

// A name with a bad offset is "". One that fills its field is copied, to give it a NUL.
const char *pe_section_name(Arena *arena, const PeFile *file, uint32_t number);

ALWAYS_INLINE const char *pe_record_name(Arena *arena, const PeFile *file, uint32_t index)
{
    const char *field = pe_raw_record(file, index);
    if (!load_le32(field)) {
        uint32_t offset = load_le32(field + 4);
        return offset < file->strings.size ? (const char *)file->strings.data + offset : "";
    }
    return field[COFF_NAME_SIZE - 1] ? arena_text(arena, field, COFF_NAME_SIZE) : field;
}

static inline const CoffSection *pe_section_header(const PeFile *file, uint32_t number)
{
    return &file->headers[number - 1];
}

// Empty if it has no bytes in the file, or they lie outside it.
Bytes pe_section_contents(const PeFile *file, uint32_t number);
// Fills in the section's relocations. False if they lie outside the file.
bool pe_read_relocs(const PeFile *file, uint32_t number, PeSection *section);
// The number of the first section with this name, or 0.
uint32_t pe_find_section(Arena *arena, const PeFile *file, const char *name);

// The number of the section of its own file in which a symbol lies, or 0.
static inline uint32_t pe_section_of_record(const PeFile *file, uint32_t index)
{
    uint32_t number = index < file->symbol_count ? (uint32_t)pe_record(file, index).section : 0;
    return number <= file->section_count ? number : 0;
}

static inline const CoffWeakAux *pe_weak_aux(const PeFile *file, uint32_t index)
{
    return pe_raw_record(file, index + 1);
}

// That makes it a weak reference, and not a weak definition.
static inline bool pe_falls_back_to_null(const PeFile *file, uint32_t index)
{
    PeRecord fallback = pe_record(file, pe_weak_aux(file, index)->fallback);
    return fallback.section == COFF_ABSOLUTE && !fallback.value;
}
