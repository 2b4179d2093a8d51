// Version scripts and dynamic lists: their syntax, and a matcher that says which node a symbol belongs to.
//
// Both are held in a VersionScript; a zeroed one is empty, and each parse adds to it. A dynamic list has
// one anonymous node, with only global patterns. Parsers report their own errors.
#pragma once

#include "base/name_map.h"
#include "script/glob.h"
#include "script/source.h"

#define MAX_EXTERN_DEPTH 32

typedef struct {
    const char *text; // as written, less any quotes
    Glob glob;        // exact if it was quoted
    ScriptPosition position;
    uint32_t node;
    bool is_local;
    bool is_demangled; // under extern "C++"
} VersionPattern;

typedef struct {
    const char *name;  // null for the anonymous node, which is then the only one
    IndexList parents; // earlier nodes, in the order written
    ScriptPosition position;
} VersionNode;

typedef struct {
    VEC(VersionNode) nodes;
    VEC(VersionPattern) patterns; // in the order written
    NameMap node_names;           // for version_script_find_node()
} VersionScript;

// `path` and `text` are borrowed.
bool version_script_parse(Worker *worker, VersionScript *script, const char *path, Bytes text);
bool dynamic_list_parse(Worker *worker, VersionScript *list, const char *path, Bytes text);
// Adds a global pattern, which it borrows, to a dynamic list.
void dynamic_list_add(Arena *arena, VersionScript *list, const char *pattern);

// Finds a node by name; VERSION_NO_MATCH if there is none.
uint32_t version_script_find_node(const VersionScript *script, const char *name, size_t size);

// What a match gives when it is not the index of a node.
#define VERSION_NO_MATCH UINT32_MAX
#define VERSION_LOCAL (UINT32_MAX - 1)

typedef struct VersionMatcher VersionMatcher;

// One for each thread. A zeroed one is ready.
typedef struct {
    TextBuffer mangled, demangled;
} VersionScratch;

// The script must not change afterwards.
VersionMatcher *version_matcher_compile(Arena *arena, const VersionScript *script);

// Whether every name gets the same result, as with no patterns or only `*`; if so, gives it.
bool version_matcher_is_uniform(const VersionMatcher *matcher, uint32_t *result);

// An exact name beats a wildcard, and a wildcard beats a bare `*`. Among exact names the first node wins;
// among wildcards a global one beats a local one, and then the last node wins. Any thread may call it, with
// its own arena and scratch. The name need not end in a NUL.
uint32_t version_match(VersionMatcher *matcher, const char *name, size_t size, Arena *arena,
                       VersionScratch *scratch);
// The same among one node's patterns only, for a symbol that its object has given that version already.
// A lone `*` counts only if `heeds_star`.
uint32_t version_match_in_node(VersionMatcher *matcher, uint32_t node, bool heeds_star, const char *name,
                               size_t size, Arena *arena, VersionScratch *scratch);

typedef VEC(const VersionPattern *) VersionPatternList;

// Once all matching is over: the exact global names that no call has matched, in the order written.
VersionPatternList version_matcher_unmatched(Arena *arena, const VersionMatcher *matcher);
