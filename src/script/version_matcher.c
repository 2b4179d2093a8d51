// Finds the pattern of a version script that decides a symbol: of those that match, the highest in rank.
//
// Exact names are in a hash map. Wildcards hang in a trie by their leading literal, so a name meets only
// those that start as it does; a large C++ library's script has thousands.
#include "base/demangle.h"
#include "base/name_map.h"
#include "script/version_script.h"

#define ANY_NODE UINT32_MAX

typedef struct Candidate Candidate;
struct Candidate {
    const VersionPattern *pattern;
    Candidate *next; // with the same literal
    uint64_t rank;
    _Atomic bool matched;
};

typedef struct TrieNode TrieNode;
struct TrieNode {
    TrieNode *child, *sibling;
    Candidate *candidates;
    char byte;
};

typedef struct {
    NameMap exact;
    TrieNode wildcards;
} PatternIndex;

struct VersionMatcher {
    PatternIndex plain, demangled;
    Candidate *candidates; // one for each pattern
    uint32_t candidate_count;
    const Candidate *best_star;
    const Candidate **star_of_node;
    bool is_uniform, needs_demangling;
};

static uint64_t rank_of(const VersionPattern *pattern)
{
    uint64_t is_global = !pattern->is_local;
    if (pattern->glob.kind == GLOB_EXACT)
        return (uint64_t)2 << 40 | (uint64_t)(UINT32_MAX - pattern->node) << 1 | is_global;
    return (uint64_t)(pattern->glob.kind != GLOB_ALL) << 40 | is_global << 32 | pattern->node;
}

static bool outranks(const Candidate *candidate, const Candidate *best)
{
    return !best || candidate->rank > best->rank;
}

static TrieNode *find_child(const TrieNode *node, char byte)
{
    TrieNode *child = node->child;
    while (child && child->byte != byte)
        child = child->sibling;
    return child;
}

static void add_to_index(Arena *arena, PatternIndex *index, Candidate *candidate)
{
    const Glob *glob = &candidate->pattern->glob;
    if (glob->kind == GLOB_EXACT) {
        void **first = name_map_at(arena, &index->exact, glob->literal, glob->literal_size);
        candidate->next = *first;
        *first = candidate;
        return;
    }
    TrieNode *node = &index->wildcards;
    for (uint32_t i = 0; i < glob->literal_size; i++) {
        TrieNode *child = find_child(node, glob->literal[i]);
        if (!child) {
            child = NEW(arena, TrieNode);
            *child = (TrieNode){.sibling = node->child, .byte = glob->literal[i]};
            node->child = child;
        }
        node = child;
    }
    candidate->next = node->candidates;
    node->candidates = candidate;
}

VersionMatcher *version_matcher_compile(Arena *arena, const VersionScript *script)
{
    VersionMatcher *matcher = NEW(arena, VersionMatcher);
    matcher->candidate_count = script->patterns.count;
    matcher->candidates = NEW_ARRAY(arena, Candidate, script->patterns.count);
    matcher->star_of_node = NEW_ARRAY(arena, const Candidate *, script->nodes.count);
    matcher->is_uniform = true;
    for (uint32_t i = 0; i < script->patterns.count; i++) {
        const VersionPattern *pattern = &script->patterns.items[i];
        Candidate *candidate = &matcher->candidates[i];
        candidate->pattern = pattern;
        candidate->rank = rank_of(pattern);
        if (pattern->glob.kind == GLOB_ALL) {
            if (outranks(candidate, matcher->best_star))
                matcher->best_star = candidate;
            if (outranks(candidate, matcher->star_of_node[pattern->node]))
                matcher->star_of_node[pattern->node] = candidate;
        } else {
            add_to_index(arena, pattern->is_demangled ? &matcher->demangled : &matcher->plain, candidate);
            matcher->is_uniform = false;
            matcher->needs_demangling |= pattern->is_demangled;
        }
    }
    return matcher;
}

static uint32_t result_of(const Candidate *best)
{
    return !best ? VERSION_NO_MATCH : best->pattern->is_local ? VERSION_LOCAL : best->pattern->node;
}

bool version_matcher_is_uniform(const VersionMatcher *matcher, uint32_t *result)
{
    if (matcher->is_uniform)
        *result = result_of(matcher->best_star);
    return matcher->is_uniform;
}

static bool is_in_node(const Candidate *candidate, uint32_t node)
{
    return node == ANY_NODE || candidate->pattern->node == node;
}

static bool is_exact(const Candidate *candidate)
{
    return candidate && candidate->pattern->glob.kind == GLOB_EXACT;
}

// Returns `best`, or a candidate that matches and outranks it.
static const Candidate *search(const PatternIndex *index, uint32_t node, const char *name, size_t size,
                               const Candidate *best)
{
    for (Candidate *exact = name_map_get(&index->exact, name, size); exact; exact = exact->next) {
        if (!is_in_node(exact, node))
            continue;
        atomic_store_explicit(&exact->matched, true, memory_order_relaxed);
        if (outranks(exact, best))
            best = exact;
    }
    if (is_exact(best))
        return best;
    size_t depth = 0;
    for (const TrieNode *prefix = &index->wildcards; prefix; depth++) {
        for (const Candidate *wildcard = prefix->candidates; wildcard; wildcard = wildcard->next)
            if (outranks(wildcard, best) && is_in_node(wildcard, node) &&
                glob_match_rest(&wildcard->pattern->glob, name + depth, size - depth))
                best = wildcard;
        prefix = depth < size ? find_child(prefix, name[depth]) : NULL;
    }
    return best;
}

uint32_t version_match_in_node(VersionMatcher *matcher, uint32_t node, bool heeds_star, const char *name,
                               size_t size, Arena *arena, VersionScratch *scratch)
{
    const Candidate *best = !heeds_star        ? NULL
                            : node == ANY_NODE ? matcher->best_star
                                               : matcher->star_of_node[node];
    best = search(&matcher->plain, node, name, size, best);
    if (!matcher->needs_demangling || (is_exact(best) && !matcher->demangled.exact.count))
        return result_of(best);
    // A name that is not mangled meets the C++ patterns as it is.
    if (size && name[0] == '_') {
        scratch->mangled.count = 0;
        text_append(arena, &scratch->mangled, name, size);
        if (demangle_into(arena, &scratch->demangled, scratch->mangled.items)) {
            name = scratch->demangled.items;
            size = scratch->demangled.count;
        }
    }
    return result_of(search(&matcher->demangled, node, name, size, best));
}

uint32_t version_match(VersionMatcher *matcher, const char *name, size_t size, Arena *arena,
                       VersionScratch *scratch)
{
    return version_match_in_node(matcher, ANY_NODE, true, name, size, arena, scratch);
}

VersionPatternList version_matcher_unmatched(Arena *arena, const VersionMatcher *matcher)
{
    VersionPatternList unmatched = {0};
    for (uint32_t i = 0; i < matcher->candidate_count; i++) {
        const Candidate *candidate = &matcher->candidates[i];
        if (is_exact(candidate) && !candidate->pattern->is_local && !candidate->matched)
            VEC_PUSH(arena, &unmatched, candidate->pattern);
    }
    return unmatched;
}
