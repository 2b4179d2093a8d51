#include "elf/arch/thunks.h"

#include "base/name_map.h"
#include "base/pool.h"
#include "elf/input/contents.h"
#include "elf/input/object.h"
#include "elf/layout/layout.h"
#include "elf/select/scan.h"
#include "elf/synthetic/symbol_table.h"
#include "elf/write/section.h"

#define MEMBERS_PER_TASK 512
// Branches count from a little past themselves, and the two directions differ by an instruction.
#define REACH_MARGIN 16
// After these rounds a pool grows by more than it must, so that the rounds end soon.
#define EXACT_ROUNDS 2
#define DETOURED_SIZE 4
#define ERRATUM_PAGE (4 * KIB)
// Branches to one place share a request if they lie within this fraction of their reach.
#define SHARED_SPAN_DIVISOR 64
#define RECENT_BITS 10

typedef struct {
    InputSection *section;
    uint64_t offset;
    ThunkNeed need;
    uint32_t symbol; // of the section's file
    bool is_detour;
    uint32_t span; // how far away the other branches are that share it
} Request;

typedef VEC(Request) RequestList;

typedef struct {
    uint64_t destination, kind;
} ThunkKey;

typedef struct Thunk {
    ThunkKey key;
    const Request *request; // the first
    uint64_t address;
    uint64_t jumps_to; // the destination, or a landing near it
    uint8_t *code;
    struct Thunk *next_detour; // of the same section
} Thunk;

typedef struct {
    InputSection *section;
    uint64_t used;
    NameMap by_key;
    VEC(Thunk *) thunks;
} ThunkPool;

struct Thunks {
    VEC(ThunkPool) pools;
    NameMap detours; // from an InputSection pointer to its last Thunk
};

// ---- Finding the needs ----

typedef struct {
    InputSection *const *members;
    uint32_t count;
    RequestList requests;
} Stretch;

typedef struct {
    const Link *link;
    VEC(Stretch) stretches;
    bool with_branches, with_detours;
} Search;

typedef struct {
    const Link *link;
    Worker *worker;
    InputSection *section;
    RequestList *requests;
    uint32_t *recent; // by hash of the destination, a position in `requests` plus 1
} Finder;

static void request_detour(void *context, uint64_t offset)
{
    const Finder *finder = context;
    const ThunkHooks *hooks = finder->link->target->thunks;
    ThunkNeed need = {section_address(finder->link, finder->section) + offset + DETOURED_SIZE,
                      hooks->detour_reach ? hooks->detour_reach(finder->section->data + offset)
                                          : hooks->branch_reach,
                      hooks->detour_kind};
    VEC_PUSH(&finder->worker->arena, finder->requests, (Request){finder->section, offset, need, 0, true});
}

static uint64_t distance_between(uint64_t a, uint64_t b)
{
    return a < b ? b - a : a - b;
}

// Requests are served on one thread, and in a large program most would repeat a neighbour's.
static void request_thunk(const Finder *finder, const ElfReloc *reloc, ThunkNeed need)
{
    InputSection *section = finder->section;
    uint32_t *recent = &finder->recent[need.destination * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    if (*recent) {
        Request *earlier = &finder->requests->items[*recent - 1];
        uint64_t span =
            distance_between(earlier->section->offset + earlier->offset, section->offset + reloc->offset);
        // A long section may leave a thunk no reach to spare.
        if (earlier->need.destination == need.destination && earlier->need.kind == need.kind &&
            earlier->need.reach == need.reach && earlier->section->rule == section->rule &&
            max_u64(span, earlier->section->size) < need.reach / SHARED_SPAN_DIVISOR) {
            earlier->span = (uint32_t)max_u64(earlier->span, span);
            return;
        }
    }
    VEC_PUSH(&finder->worker->arena, finder->requests,
             (Request){section, reloc->offset, need, reloc->symbol});
    *recent = finder->requests->count;
}

static void request_for_branches(const Finder *finder)
{
    const Link *link = finder->link;
    InputSection *section = finder->section;
    const InputFile *file = link->files[section->file];
    RelocRun run = {file,
                    section,
                    section_relocs(link, finder->worker, section, section->data, section->size),
                    section->reloc_count,
                    section->data,
                    0,
                    section->size,
                    .address = section_address(link, section)};
    for (const ElfReloc *reloc = run.relocs; reloc < run.relocs + run.count; reloc++) {
        const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
        if ((spec->term != TERM_CALL && spec->term != TERM_DESCRIPTOR_CALL) ||
            reloc->symbol >= file->symbol_count || !range_fits(reloc->offset, spec->size, run.size))
            continue;
        ThunkNeed need;
        if (link->target->thunks->find_need(link, (RelocSite){&run, reloc, reloc->offset},
                                            find_referent(link, file, reloc->symbol, reloc->addend), &need) &&
            has_estimate(link, file, reloc->symbol))
            request_thunk(finder, reloc, need);
    }
}

static void search_stretch(void *context, Worker *worker, uint32_t index)
{
    const Search *search = context;
    Stretch *stretch = &search->stretches.items[index];
    uint32_t recent[1 << RECENT_BITS] = {0};
    for (uint32_t i = 0; i < stretch->count; i++) {
        Finder finder = {search->link, worker, stretch->members[i], &stretch->requests, recent};
        if (finder.section->kind != SECTION_REGULAR || !(finder.section->flags & SHF_EXECINSTR))
            continue;
        if (search->with_branches && finder.section->reloc_count)
            request_for_branches(&finder);
        if (search->with_detours)
            search->link->target->thunks->find_detours(search->link, finder.section, request_detour, &finder);
    }
}

// A script may put a branch's destination far from all code: among data, or in no section's contents.
// Data that merely follows the code is not counted, so that it does not slow the usual link.
static bool branches_may_be_long(const Link *link)
{
    uint64_t low = UINT64_MAX, high = 0, code_low = UINT64_MAX, code_high = 0, data_size = 0;
    VEC_EACH (entry, &link->outputs) {
        const OutputSection *output = *entry;
        if (!(output->flags & SHF_ALLOC))
            continue;
        low = min_u64(low, output->address);
        high = max_u64(high, output->address + output->size);
        if (is_loaded_code(output)) {
            code_low = min_u64(code_low, output->address);
            code_high = max_u64(code_high, output->address + output->size);
        } else {
            data_size += output->size;
        }
    }
    VEC_EACH (symbol, &link->linker_symbols) {
        if ((*symbol)->output && !(*symbol)->is_standard) {
            low = min_u64(low, (*symbol)->address);
            high = max_u64(high, (*symbol)->address);
        }
    }
    uint64_t span = link->target->thunks->safe_span;
    return code_high - code_low >= span || high - low >= span + data_size || link->scanner->may_need_thunks;
}

static void search_code(Link *link, Search *search)
{
    VEC_EACH (entry, &link->outputs) {
        const OutputSection *output = *entry;
        if (!is_loaded_code(output))
            continue;
        for (uint32_t i = 0; i < output->members.count; i += MEMBERS_PER_TASK)
            VEC_PUSH(link->arena, &search->stretches,
                     (Stretch){output->members.items + i,
                               (uint32_t)min_u64(MEMBERS_PER_TASK, output->members.count - i)});
    }
    search->with_branches = branches_may_be_long(link);
    if (search->with_branches)
        estimate_symbol_addresses(link);
    if (search->with_branches || search->with_detours)
        parallel_for(link->worker, "find thunks", search->stretches.count, search_stretch, search);
}

// ---- Placing ----

static Thunk *thunk_in_reach(const Link *link, const InputSection *caller, uint64_t place,
                             const ThunkNeed *need)
{
    ThunkKey key = {need->destination, need->kind};
    VEC_EACH (pool, &link->machine->thunks->pools) {
        if (pool->section->rule != caller->rule ||
            distance_between(section_address(link, pool->section), place) > need->reach + pool->used)
            continue;
        Thunk *thunk = name_map_get(&pool->by_key, &key, sizeof key);
        if (thunk && distance_between(thunk->address, place) + REACH_MARGIN < need->reach)
            return thunk;
    }
    return NULL;
}

static bool pool_suits(const Link *link, const ThunkPool *pool, uint64_t place, const ThunkNeed *need)
{
    const ThunkHooks *hooks = link->target->thunks;
    return !hooks->adapt_detour || need->kind != hooks->detour_kind ||
           (section_address(link, pool->section) + pool->used + hooks->kinds[need->kind].size - 1) <
               align_down(place, ERRATUM_PAGE) ||
           section_address(link, pool->section) > place;
}

static ThunkPool *nearest_pool(const Link *link, const InputSection *caller, uint64_t place,
                               const ThunkNeed *need)
{
    ThunkPool *nearest = NULL;
    uint64_t reach = need->reach;
    VEC_EACH (pool, &link->machine->thunks->pools) {
        uint64_t distance = distance_between(section_address(link, pool->section) + pool->used, place);
        if (pool->section->rule == caller->rule && distance + REACH_MARGIN < reach &&
            pool_suits(link, pool, place, need)) {
            nearest = pool;
            reach = distance + REACH_MARGIN;
        }
    }
    return nearest;
}

// The pieces of .init and .fini run on into each other.
static bool runs_on(const Link *link, const InputSection *section, const InputSection *next)
{
    const char *name = section_name(link, section);
    return (same_text(name, ".init") || same_text(name, ".fini")) &&
           same_text(name, section_name(link, next));
}

// The pool goes well ahead of the caller, where later callers can use it too.
static ThunkPool *add_pool(Link *link, const InputSection *caller, uint64_t offset, uint64_t reach)
{
    SectionList *members = layout_open_rule(link, caller->rule);
    uint64_t place = caller->offset + offset;
    bool goes_before = caller->size - offset > reach - reach / 8;
    if (goes_before && offset + REACH_MARGIN + 4 >= reach)
        goes_before = false;
    uint32_t position = 0;
    while (members->items[position] != caller)
        position++;
    position += !goes_before;
    for (; !goes_before && position < members->count; position++) {
        const InputSection *next = members->items[position];
        if (next->offset + next->size > place + reach / 2 &&
            !runs_on(link, members->items[position - 1], next))
            break;
    }
    const InputSection *previous = members->items[position - !goes_before];
    uint64_t start = align_up(previous->offset + (goes_before ? 0 : previous->size), 4);
    if (distance_between(start, place) + REACH_MARGIN >= reach)
        return NULL;

    InputSection *section = new_made_section(link, SYNTHETIC_THUNKS, caller);
    section->offset = start;
    VEC_PUSH(link->arena, members, NULL);
    memmove(members->items + position + 1, members->items + position,
            (members->count - 1 - position) * sizeof(InputSection *));
    members->items[position] = section;
    VEC_PUSH(link->arena, &link->machine->thunks->pools, (ThunkPool){section});
    return VEC_LAST(&link->machine->thunks->pools);
}

// Null if there is no place for it.
static Thunk *add_thunk(Link *link, const InputSection *caller, uint64_t offset, const ThunkNeed *need,
                        const Request *request)
{
    uint64_t place = section_address(link, caller) + offset;
    ThunkPool *pool = nearest_pool(link, caller, place, need);
    if (!pool &&
        (!(pool = add_pool(link, caller, offset, need->reach)) || !pool_suits(link, pool, place, need)))
        return NULL;
    Thunk *thunk = NEW(link->arena, Thunk);
    *thunk = (Thunk){{need->destination, need->kind},
                     request,
                     section_address(link, pool->section) + pool->used,
                     need->destination};
    pool->used += link->target->thunks->kinds[need->kind].size;
    *name_map_at(link->arena, &pool->by_key, &thunk->key, sizeof thunk->key) = thunk;
    VEC_PUSH(link->arena, &pool->thunks, thunk);
    return thunk;
}

static void add_landing(Link *link, Thunk *thunk)
{
    const ThunkHooks *hooks = link->target->thunks;
    const Request *request = thunk->request;
    const InputSection *callee = referent_section(link, link->files[request->section->file], request->symbol);
    if (!callee || !section_is_live(callee) || callee->kind != SECTION_REGULAR ||
        !(callee->flags & SHF_EXECINSTR))
        return;
    ThunkNeed need = {thunk->key.destination, hooks->branch_reach, hooks->landing_kind};
    uint64_t offset = need.destination - section_address(link, callee);
    if (!range_fits(offset, 4, callee->size) || !hooks->needs_landing(link, callee->data + offset))
        return;
    const Thunk *landing = thunk_in_reach(link, callee, need.destination, &need);
    if (landing || (landing = add_thunk(link, callee, offset, &need, request)))
        thunk->jumps_to = landing->address;
    else
        diag_error(link->worker, 0, "%s: no room for a landing pad near it",
                   section_location(link, link->arena, callee, offset));
}

static void serve(Link *link, const Request *request)
{
    const InputSection *caller = request->section;
    ThunkNeed need = request->need;
    need.reach -= request->span;
    if (thunk_in_reach(link, caller, section_address(link, caller) + request->offset, &need))
        return;
    Thunk *thunk = add_thunk(link, caller, request->offset, &need, request);
    if (thunk && request->is_detour) {
        void **last = name_map_at(link->arena, &link->machine->thunks->detours, &request->section,
                                  sizeof(InputSection *));
        thunk->next_detour = *last;
        *last = thunk;
    } else if (request->is_detour) {
        diag_error(link->worker, 0, "%s: the section is too large for an erratum's veneer to be in reach",
                   section_location(link, link->arena, caller, request->offset));
    } else if (thunk && link->target->thunks->needs_landing) {
        add_landing(link, thunk);
    }
}

bool plan_thunks(Link *link, bool with_detours)
{
    Machine *machine = link->machine;
    if (!machine->thunks)
        machine->thunks = NEW(link->arena, Thunks);
    machine->thunks->detours = (NameMap){0};
    VEC_EACH (pool, &machine->thunks->pools)
        *pool = (ThunkPool){pool->section};
    Search search = {link, .with_detours = with_detours};
    search_code(link, &search);
    VEC_EACH (stretch, &search.stretches)
        VEC_EACH (request, &stretch->requests)
            serve(link, request);

    bool grew = false;
    VEC_EACH (pool, &machine->thunks->pools) {
        if (pool->used <= pool->section->size)
            continue;
        uint64_t slack = machine->round < EXACT_ROUNDS ? 0 : pool->used / 16 + 16 * (uint64_t)machine->round;
        pool->section->size = align_up(pool->used + slack, 4);
        grew = true;
    }
    return grew;
}

bool find_thunk(const Link *link, RelocSite site, const ThunkNeed *need, uint64_t *address)
{
    const Thunk *thunk = link->machine->thunks
                             ? thunk_in_reach(link, site.run->section, site.run->address + site.offset, need)
                             : NULL;
    if (thunk)
        *address = thunk->address;
    return thunk != NULL;
}

// ---- Writing ----

static const char *thunk_name(Link *link, const Request *request)
{
    const InputFile *file = link->files[request->section->file];
    return arena_format(link->arena, "__%s_veneer", object_local_name(link, file, request->symbol));
}

static void write_thunk(Link *link, const ThunkPool *pool, const Thunk *thunk)
{
    const ThunkHooks *hooks = link->target->thunks;
    const ThunkKind *kind = &hooks->kinds[thunk->key.kind];
    const char *name = kind->name ? kind->name : thunk_name(link, thunk->request);
    if (!hooks->write(link, (uint8_t)thunk->key.kind, thunk->code, thunk->address, thunk->jumps_to))
        diag_error(link->worker, 0, "%s: the branch's destination is out of reach even of %s",
                   section_location(link, link->arena, thunk->request->section, thunk->request->offset),
                   name);
    uint32_t output = pool->section->output;
    add_made_symbol(link, name, STT_FUNC, output, thunk->address | kind->is_thumb, kind->size);
    for (size_t i = 0; i < COUNT_OF(kind->mappings) && kind->mappings[i].name[0]; i++)
        add_made_symbol(link, kind->mappings[i].name, STT_NOTYPE, output,
                        thunk->address + kind->mappings[i].offset, 0);
}

// A moved instruction may have a relocation, so it is taken from the section's finished bytes.
static void move_instructions(Link *link, const Thunk *last, Scratch *scratch)
{
    InputSection *section = last->request->section;
    uint8_t *bytes = scratch_get(link->arena, scratch, section->size);
    write_section(link, link->worker, section, bytes);
    for (const Thunk *thunk = last; thunk; thunk = thunk->next_detour) {
        uint64_t offset = thunk->request->offset;
        memcpy(thunk->code, bytes + offset, DETOURED_SIZE);
        if (link->target->thunks->adapt_detour)
            link->target->thunks->adapt_detour(thunk->code,
                                               section_address(link, section) + offset - thunk->address);
    }
}

void write_thunks(Link *link)
{
    Thunks *thunks = link->machine->thunks;
    if (!thunks)
        return;
    VEC_EACH (pool, &thunks->pools) {
        uint8_t *code = NEW_ARRAY(link->arena, uint8_t, pool->section->size);
        pool->section->data = code;
        VEC_EACH (thunk, &pool->thunks) {
            (*thunk)->code = code + ((*thunk)->address - section_address(link, pool->section));
            write_thunk(link, pool, *thunk);
        }
    }
    Scratch scratch = {0};
    VEC_EACH (pool, &thunks->pools)
        VEC_EACH (thunk, &pool->thunks)
            if (name_map_get(&thunks->detours, &(*thunk)->request->section, sizeof(InputSection *)) == *thunk)
                move_instructions(link, *thunk, &scratch);
    link->has_detours = thunks->detours.count != 0;
}

void write_detours(const Link *link, const InputSection *section, uint8_t *to)
{
    const Thunk *thunk = name_map_get(&link->machine->thunks->detours, &section, sizeof(InputSection *));
    for (; thunk; thunk = thunk->next_detour) {
        uint64_t offset = thunk->request->offset;
        link->target->thunks->write_branch(to + offset,
                                           thunk->address - section_address(link, section) - offset);
    }
}
