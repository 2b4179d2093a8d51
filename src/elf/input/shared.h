// Shared libraries as inputs. Their InputFile's symbols are those of .dynsym.
#pragma once

#include "elf/link.h"

struct SharedLibrary {
    const char *soname; // what DT_NEEDED will call it
    const char *run_path, *audit;
    TextList needed;
    const char *missing_dependency; // one of `needed` that could not be found, or null
    const uint8_t *symbol_versions; // .gnu.version, or null
    TextList version_names;         // by version index, defined and required alike; null for a gap
    VEC(ElfSegment) segments;
    bool is_executable;        // it is a PIE, which can only be inspected
    bool is_headerless;        // its file's `headers` are made up, and symbols do not refer to them
    bool is_needed;            // the output names it
    bool is_loaded;            // the output names it, directly or through other libraries
    uint16_t *output_versions; // by version index: the output's index for it, or 0 if unused
};

// `default_soname` stands in for a missing DT_SONAME. Any thread.
bool shared_open(const Link *link, Worker *worker, InputFile *file, const char *default_soname);

// The entry of .gnu.version, VERSION_HIDDEN included.
static inline uint16_t shared_symbol_version(const Link *link, const InputFile *file, uint32_t index)
{
    const uint8_t *versions = file->shared->symbol_versions;
    return versions ? (uint16_t)load_uint(versions + 2 * (size_t)index, 2, link->form.big_endian)
                    : VER_NDX_GLOBAL;
}

// The name of the symbol's version, or null if it has none.
const char *shared_version_name(const Link *link, const InputFile *file, uint32_t index);

// Whether the library maps the address read-only once it is relocated.
bool shared_address_is_read_only(const InputFile *file, uint64_t address);
