#include "elf/optimize/order.h"

#include "base/hash.h"
#include "base/pool.h"
#include "base/sort.h"
#include "elf/layout/layout.h"
#include "elf/optimize/fold.h"
#include "elf/optimize/lists.h"
#include "elf/optimize/profile.h"
#include "elf/synthetic/symbol_table.h"
#include "script/script.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Glob name;
    const InputRule *rule; // null, or what the section's file must match
    const SectionPattern *pattern;
    uint32_t position;
} OrderPattern;

typedef struct {
    Glob name;
    uint64_t seed;
} Shuffle;

typedef struct {
    InputSection *section;
    uint32_t position;
} Matched;

typedef VEC(Matched) MatchList;

typedef struct {
    Link *link;
    SectionList listed; // in order
    // From --section-ordering-file.
    NameMap exact_names; // to an OrderPattern
    VEC(OrderPattern) patterns;
    MatchList *matches; // by position in link->objects
    VEC(Shuffle) shuffles;
} Orderer;

static uint32_t *rank_of(const Link *link, const InputSection *section)
{
    return &link->ranking->ranks[section_number(link, link->ranking->numbers, section)];
}

// The pieces of .init and .fini make one function, and the other three have end markers.
static bool can_move(const InputSection *section, const char *name)
{
    return section_is_live(section) && (section->flags & SHF_ALLOC) && section->kind != SECTION_EH_FRAME &&
           !same_text(name, ".init") && !same_text(name, ".fini") && !same_text(name, ".ctors") &&
           !same_text(name, ".dtors") && !same_text(name, ".jcr");
}

static void list_section(Orderer *orderer, InputSection *section)
{
    Link *link = orderer->link;
    uint32_t *rank = rank_of(link, section);
    if (*rank || !can_move(section, section_name(link, section)))
        return;
    VEC_PUSH(link->arena, &orderer->listed, section);
    *rank = orderer->listed.count;
    section->rule = layout_first_mingled_rule(link, section->rule);
    layout_sort_by_rank(link, section->rule);
}

// ---- --symbol-ordering-file ----

static void list_by_symbols(Orderer *orderer, const char *path)
{
    Link *link = orderer->link;
    Bytes text;
    if (!read_list_text(link, "--symbol-ordering-file", path, &text))
        return;
    Lines lines = split_lines(link->arena, text, '#');
    NamedSymbols symbols = {0};
    VEC_EACH (line, &lines)
        if (name_symbol(link->arena, &symbols, line->text, line->number)->line != line->number &&
            !link->options->no_warn_symbol_ordering)
            diag_warning(link->worker, line->number, "%s:%u: duplicate ordered symbol: %s", path,
                         line->number, line->text);
    find_named_symbols(link, &symbols, path);
    VEC_EACH (symbol, &symbols.list)
        VEC_EACH (section, &(*symbol)->sections)
            list_section(orderer, *section);
}

// ---- --section-ordering-file ----

static void add_order_pattern(Orderer *orderer, OrderPattern pattern)
{
    Arena *arena = orderer->link->arena;
    bool is_for_any_file =
        !pattern.rule || (pattern.rule->file.kind == FILE_PATTERN_ANY && !pattern.rule->excluded.count &&
                          !pattern.pattern->excluded.count);
    if (pattern.name.kind != GLOB_EXACT || !is_for_any_file) {
        VEC_PUSH(arena, &orderer->patterns, pattern);
        return;
    }
    void **known = name_map_at(arena, &orderer->exact_names, pattern.name.literal, pattern.name.literal_size);
    if (!*known)
        *(OrderPattern *)(*known = NEW(arena, OrderPattern)) = pattern;
}

// GNU ld's form: `.text : { *(.text.a) file.o(.text.b) }`. The patterns of one rule share a position.
static void read_script_patterns(Orderer *orderer, const char *path, Bytes text)
{
    Link *link = orderer->link;
    const char *whole =
        arena_format(link->arena, "SECTIONS { %s\n}", arena_text(link->arena, text.data, text.size));
    Script script = {0};
    if (!script_parse(link->worker, &script, path, (Bytes){(const uint8_t *)whole, strlen(whole)}, NULL,
                      &(ScriptParse){0}))
        return;
    uint32_t position = 0;
    VEC_EACH (outer, &script.statements) {
        if (outer->kind != STATEMENT_OUTPUT_SECTION) {
            script_error(link->worker, outer->position, "a section ordering file holds only output sections");
            return;
        }
        VEC_EACH (inner, &outer->section->statements) {
            if (inner->kind != STATEMENT_INPUT_RULE) {
                script_error(link->worker, inner->position, "a section ordering file holds only patterns");
                return;
            }
            VEC_EACH (pattern, &inner->rule->sections) {
                if (pattern->sort > SORT_NONE || inner->rule->sort_files)
                    script_error(link->worker, inner->position, "a section ordering file cannot use SORT");
                add_order_pattern(orderer, (OrderPattern){pattern->name, inner->rule, pattern, position});
            }
            position++;
        }
    }
}

static void match_file(void *context, Worker *worker, uint32_t position)
{
    const Orderer *orderer = context;
    const InputFile *file = orderer->link->objects.items[position];
    for (uint32_t i = 0; file->kind == FILE_OBJECT && i < file->section_count; i++) {
        InputSection *section = surviving_section(orderer->link, &file->sections[i]);
        if (!section_is_live(section))
            continue;
        const char *name = section_name(orderer->link, &file->sections[i]);
        size_t length = strlen(name);
        const OrderPattern *best = name_map_get(&orderer->exact_names, name, length);
        VEC_EACH (pattern, &orderer->patterns) {
            if (best && best->position <= pattern->position)
                break;
            if (glob_match(&pattern->name, name, length) &&
                (!pattern->rule || layout_pattern_takes_file(pattern->rule, pattern->pattern, file)))
                best = pattern;
        }
        if (best)
            VEC_PUSH(&worker->arena, &orderer->matches[position], (Matched){section, best->position});
    }
}

static int compare_positions(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Matched *)a)->position, ((const Matched *)b)->position);
}

static void list_by_section_names(Orderer *orderer, const char *path)
{
    Link *link = orderer->link;
    Bytes text;
    if (!read_list_text(link, "--section-ordering-file", path, &text))
        return;
    Lines lines = split_lines(link->arena, text, '#');
    bool is_script = false;
    VEC_EACH (line, &lines)
        is_script |= line->text[strlen(line->text) - 1] == '}';
    if (is_script)
        read_script_patterns(orderer, path, text);
    else
        VEC_EACH (line, &lines)
            add_order_pattern(orderer,
                              (OrderPattern){glob_compile(link->arena, line->text, strlen(line->text)),
                                             .position = line->number});

    orderer->matches = NEW_ARRAY(link->arena, MatchList, link->objects.count);
    parallel_for(link->worker, "match ordered sections", link->objects.count, match_file, orderer);
    MatchList all = {0};
    for (uint32_t i = 0; i < link->objects.count; i++)
        VEC_EACH (match, &orderer->matches[i])
            VEC_PUSH(link->arena, &all, *match);
    sort_stable(link->arena, all.items, all.count, sizeof(Matched), compare_positions, NULL);
    VEC_EACH (match, &all)
        list_section(orderer, match->section);
}

// ---- --shuffle-sections ----

static void shuffle_file(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Orderer *orderer = context;
    const Link *link = orderer->link;
    const InputFile *file = link->objects.items[position];
    for (uint32_t i = 0; file->kind == FILE_OBJECT && i < file->section_count; i++) {
        const InputSection *section = &file->sections[i];
        uint32_t number = link->ranking->numbers.first[file->id] + i, *rank = &link->ranking->ranks[number];
        const char *name = section_name(link, section);
        // An empty section may only mark where a table ends.
        if (*rank || !section->size || !can_move(section, name))
            continue;
        uint8_t key[sizeof number];
        store_le32(key, number);
        VEC_EACH (shuffle, &orderer->shuffles)
            if (glob_match(&shuffle->name, name, strlen(name)))
                *rank = UNRANKED | 1U << 30 |
                        (shuffle->seed == SEED_REVERSES
                             ? ~number
                             : (uint32_t)XXH3_64bits_withSeed(key, sizeof key, shuffle->seed));
    }
}

static void shuffle_sections(Orderer *orderer)
{
    Link *link = orderer->link;
    VEC_EACH (given, &link->options->shuffles) {
        Shuffle shuffle = {glob_compile(link->arena, given->name, strlen(given->name)), given->value};
        if (shuffle.seed == SEED_AT_RANDOM) {
            uint32_t entropy = 0;
            if (getentropy(&entropy, sizeof entropy) != 0)
                diag_error(link->worker, 0, "cannot make a random seed: %s",
                           describe_errno(link->arena, errno));
            shuffle.seed = (uint64_t)entropy + 1;
            diag_note(link->worker, 0, "to repeat this order, use --shuffle-sections='%s=%llu'", given->name,
                      (unsigned long long)shuffle.seed);
        }
        VEC_PUSH(link->arena, &orderer->shuffles, shuffle);
    }
    parallel_for(link->worker, "shuffle sections", link->objects.count, shuffle_file, orderer);
    layout_sort_all_by_rank(link);
}

// ---- --print-symbol-order ----

static void write_symbol_order(const Orderer *orderer, const char *path)
{
    Link *link = orderer->link;
    TextBuffer *texts = NEW_ARRAY(link->arena, TextBuffer, orderer->listed.count);
    VEC_EACH (file, &link->objects) {
        for (uint32_t i = 1; (*file)->kind == FILE_OBJECT && i < (*file)->symbol_count; i++) {
            const InputSection *section =
                section_to_order(link, symbol_section(link, *file, i), &(*file)->symbols[i]);
            uint32_t rank = section ? *rank_of(link, section) : 0;
            const char *name = file_symbol_name(*file, i);
            bool is_assemblers_own =
                i < (*file)->first_global && (name[0] == '$' || is_temporary_label(name));
            if (rank && rank < UNRANKED && elf_symbol_type(&(*file)->symbols[i]) != STT_SECTION &&
                !is_assemblers_own)
                text_format(link->arena, &texts[rank - 1], "%s\n", name);
        }
    }
    file_write_text(link->worker, path, texts, orderer->listed.count);
}

bool rank_sections(Link *link)
{
    const Options *options = link->options;
    bool uses_profile = options->call_graph_sort > CALL_GRAPH_NONE ||
                        (options->call_graph_ordering_file && options->call_graph_sort == CALL_GRAPH_DEFAULT);
    if (!uses_profile && !options->symbol_ordering_file && !options->section_ordering_file &&
        !options->shuffles.count && !options->print_symbol_order)
        return true;
    SectionNumbers numbers = number_sections(link);
    link->ranking = NEW(link->arena, Ranking);
    *link->ranking = (Ranking){numbers, NEW_ARRAY(link->arena, uint32_t, numbers.count)};
    Orderer orderer = {link};
    if (options->symbol_ordering_file)
        list_by_symbols(&orderer, options->symbol_ordering_file);
    if (options->section_ordering_file)
        list_by_section_names(&orderer, options->section_ordering_file);
    SectionList profiled = uses_profile ? order_by_profile(link, numbers) : (SectionList){0};
    VEC_EACH (section, &profiled)
        list_section(&orderer, *section);
    if (options->shuffles.count)
        shuffle_sections(&orderer);
    if (options->print_symbol_order && diag_checkpoint(link->worker))
        write_symbol_order(&orderer, options->print_symbol_order);
    return diag_checkpoint(link->worker);
}
