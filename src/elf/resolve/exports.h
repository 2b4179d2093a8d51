// What the output exports, under which version, and which of it can be preempted at run time.
#pragma once

#include "elf/link.h"
#include "script/version_script.h"

struct Exports {
    VersionScript *versions;
    VersionMatcher *version_matcher;
    VersionMatcher *dynamic_list; // null if no list names anything
    bool list_limits_preemption;  // a --dynamic-list makes the rest of a library's symbols bind locally
    uint32_t uniform_version;     // the matcher's answer for every name, if `is_uniform`
    bool is_uniform;
    bool has_default_version; // --default-symver: a version named after the soname precedes the script's
    VersionScratch *scratch;  // by worker
    uint16_t *version_of;     // by SymbolId: its entry in .gnu.version; null if nothing is versioned
};

// Reads the version scripts and dynamic lists.
bool exports_prepare(Link *link);

typedef struct {
    SymbolId id;
    const InputFile *file;
    const char *name; // as in the object, with any version
    uint8_t type, binding;
} Definition;

// The IS_ flags that follow from exporting for a visible definition. Records its version. Any thread.
uint32_t export_flags(const Link *link, Worker *worker, const Definition *definition);

// After binding, for --no-undefined-version.
void exports_report_unmatched(Link *link);

// The named versions that the output defines, not counting the file's own name. The first has index 2.
uint32_t defined_version_count(const Link *link);
const char *defined_version_name(const Link *link, uint32_t position);
// The soname, or else the output's file name.
const char *output_base_name(const Link *link);
