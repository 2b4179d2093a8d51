#include "passes/call_graph.h"

#include "base/sort.h"

#define NONE UINT32_MAX

// Call-chain clustering. Past a huge page, a longer chain brings nothing closer. A caller that makes a
// small share of the calls, or would be much diluted, is no reason to join.
#define LARGEST_CLUSTER (2 * MIB)
#define SMALLEST_CALL_SHARE 0.1
#define LARGEST_DILUTION 8

// The cache model. The limit on a chain's length bounds the time.
#define CACHE_ENTRIES 16
#define CACHE_ENTRY_SIZE 2048
#define MISS_WEIGHT 0.25
#define LONGEST_CHAIN 512

typedef struct {
    uint32_t chain, next;
    uint64_t offset; // in its chain
} Function;

// Numbered like the function that it began as. It is empty once another has taken it in.
typedef struct {
    uint32_t first, last, length;
    uint32_t version; // how often it has been joined
    uint64_t size;
    double heat;     // calls into its functions
    IndexList calls; // those that may cross its bounds; only for the cache model
} Chain;

typedef struct {
    Arena *arena;
    CallGraph *graph;
    Function *functions;
    Chain *chains;
    double total_heat;
} Chains;

static int compare_calls(const void *first, const void *second, const void *context)
{
    (void)context;
    const Call *a = first, *b = second;
    return compare_u64((uint64_t)a->callee << 32 | a->caller, (uint64_t)b->callee << 32 | b->caller);
}

static void add_up_repeated_calls(Arena *arena, CallList *calls)
{
    sort_stable(arena, calls->items, calls->count, sizeof(Call), compare_calls, NULL);
    uint32_t kept = 0;
    VEC_EACH (call, calls) {
        Call *last = kept ? &calls->items[kept - 1] : NULL;
        if (last && !compare_calls(last, call, NULL))
            last->count += min_u64(call->count, UINT64_MAX - last->count);
        else
            calls->items[kept++] = *call;
    }
    calls->count = kept;
}

static Chains start_chains(Arena *arena, CallGraph *graph)
{
    Chains all = {arena, graph, NEW_ARRAY(arena, Function, graph->function_count),
                  NEW_ARRAY(arena, Chain, graph->function_count)};
    for (uint32_t i = 0; i < graph->function_count; i++) {
        all.functions[i] = (Function){i, NONE};
        all.chains[i] = (Chain){i, i, 1, .size = max_u64(graph->sizes[i], 1)};
    }
    add_up_repeated_calls(arena, &graph->calls);
    VEC_EACH (call, &graph->calls) {
        all.chains[call->callee].heat += (double)call->count;
        all.total_heat += (double)call->count;
    }
    return all;
}

static double density(const Chain *chain)
{
    return chain->heat / (double)chain->size;
}

static double joint_density(const Chain *a, const Chain *b)
{
    return (a->heat + b->heat) / (double)(a->size + b->size);
}

// Puts `back` after `front`. The longer one keeps its number, which is returned, so few functions change
// theirs. Offsets are relative to that of a chain's first function, modulo 2^64.
static uint32_t join_chains(Chains *all, uint32_t front, uint32_t back)
{
    Chain a = all->chains[front], b = all->chains[back];
    uint32_t kept = a.length >= b.length ? front : back, lost = front + back - kept;
    uint64_t shift = all->functions[a.first].offset + a.size - all->functions[b.first].offset;
    for (uint32_t i = all->chains[lost].first; i != NONE; i = all->functions[i].next) {
        all->functions[i].chain = kept;
        all->functions[i].offset += lost == back ? shift : -shift;
    }
    all->functions[a.last].next = b.first;
    Chain *chain = &all->chains[kept];
    *chain = (Chain){a.first,         b.last,          a.length + b.length, chain->version + 1,
                     a.size + b.size, a.heat + b.heat, chain->calls};
    VEC_EACH (call, &all->chains[lost].calls)
        VEC_PUSH(all->arena, &chain->calls, *call);
    all->chains[lost] = (Chain){.version = all->chains[lost].version + 1};
    return kept;
}

static int compare_densities(const void *first, const void *second, const void *context)
{
    const Chain *chains = context;
    double a = density(&chains[*(const uint32_t *)first]), b = density(&chains[*(const uint32_t *)second]);
    return (a < b) - (a > b);
}

static IndexList chains_by_density(const Chains *all)
{
    IndexList list = {0};
    for (uint32_t i = 0; i < all->graph->function_count; i++)
        if (all->chains[i].length)
            VEC_PUSH(all->arena, &list, i);
    sort_stable(all->arena, list.items, list.count, sizeof *list.items, compare_densities, all->chains);
    return list;
}

static uint32_t *list_functions(const Chains *all)
{
    uint32_t *order = NEW_ARRAY(all->arena, uint32_t, all->graph->function_count), count = 0;
    IndexList chains = chains_by_density(all);
    VEC_EACH (chain, &chains)
        for (uint32_t i = all->chains[*chain].first; i != NONE; i = all->functions[i].next)
            order[count++] = i;
    return order;
}

// ---- Call-chain clustering ----

uint32_t *order_by_call_chains(Arena *arena, CallGraph *graph)
{
    Chains all = start_chains(arena, graph);
    const Call **likeliest = NEW_ARRAY(arena, const Call *, graph->function_count);
    VEC_EACH (call, &graph->calls) {
        const Call **best = &likeliest[call->callee];
        if (call->caller != call->callee && (!*best || call->count > (*best)->count) &&
            (double)call->count > SMALLEST_CALL_SHARE * all.chains[call->callee].heat)
            *best = call;
    }
    IndexList hottest_first = chains_by_density(&all);
    VEC_EACH (function, &hottest_first) {
        const Call *call = likeliest[*function];
        if (!call)
            continue;
        uint32_t front = all.functions[call->caller].chain, back = all.functions[call->callee].chain;
        const Chain *a = &all.chains[front], *b = &all.chains[back];
        if (front != back && a->size + b->size <= LARGEST_CLUSTER &&
            joint_density(a, b) * LARGEST_DILUTION >= density(a))
            join_chains(&all, front, back);
    }
    return list_functions(&all);
}

// ---- Cache-directed sort ----

// A chain's best join, as things stood at these versions.
typedef struct {
    double gain;
    uint32_t chain, partner, chain_version, partner_version;
    bool chain_goes_first;
} Join;

// What the calls between one chain and another are worth, by which of the two goes first.
typedef struct {
    double chain_first, partner_first;
    bool is_listed;
} Worth;

typedef struct {
    Chains all;
    double far_closeness; // of two functions that are not in one chain
    VEC(Join) heap;
    Worth *worths; // by partner
    IndexList partners;
} Model;

// About distance^(-1/4): exact at powers of two, and straight between. It needs no mathematical library,
// whose last digits would vary from host to host.
static double closeness(uint64_t distance)
{
    static const double within_sixteen[] = {1, 0.840896415, 0.707106781, 0.594603558, 0.5};
    distance = max_u64(distance, 1);
    unsigned power = 63 - (unsigned)__builtin_clzll(distance);
    double low = within_sixteen[power % 4], high = within_sixteen[power % 4 + 1];
    double fraction = (double)distance / (double)((uint64_t)1 << power) - 1;
    return (low + (high - low) * fraction) / (double)(1U << power / 4);
}

// The chance that none of the last few accesses was to a given page of this density.
static double miss_rate(const Model *model, double heat_per_byte)
{
    double elsewhere = 1 - heat_per_byte * CACHE_ENTRY_SIZE / model->all.total_heat;
    if (elsewhere <= 0)
        return 0;
    for (unsigned accesses = 1; accesses < CACHE_ENTRIES; accesses *= 2)
        elsewhere *= elsewhere;
    return elsewhere;
}

static double misses_saved(const Model *model, const Chain *a, const Chain *b)
{
    return a->heat * miss_rate(model, density(a)) + b->heat * miss_rate(model, density(b)) -
           (a->heat + b->heat) * miss_rate(model, joint_density(a, b));
}

static uint64_t offset_in_chain(const Chains *all, uint32_t index)
{
    const Function *function = &all->functions[index];
    return function->offset - all->functions[all->chains[function->chain].first].offset;
}

// A call is taken to leave from the middle of its caller.
static void weigh_call(Model *model, uint32_t chain, const Call *call)
{
    const Chains *all = &model->all;
    uint32_t callers = all->functions[call->caller].chain, callees = all->functions[call->callee].chain;
    uint64_t from = offset_in_chain(all, call->caller) + all->graph->sizes[call->caller] / 2;
    uint64_t to = offset_in_chain(all, call->callee);
    double forward = closeness(all->chains[callers].size - from + to) - model->far_closeness;
    double backward = closeness(all->chains[callees].size - to + from) - model->far_closeness;
    uint32_t partner = callers + callees - chain;
    Worth *worth = &model->worths[partner];
    if (!worth->is_listed)
        VEC_PUSH(all->arena, &model->partners, partner);
    worth->is_listed = true;
    worth->chain_first += (double)call->count * (callers == chain ? forward : backward);
    worth->partner_first += (double)call->count * (callers == chain ? backward : forward);
}

static void push_join(Model *model, Join join)
{
    VEC_PUSH(model->all.arena, &model->heap, join);
    Join *heap = model->heap.items;
    uint32_t at = model->heap.count - 1;
    for (; at && heap[(at - 1) / 2].gain < join.gain; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = join;
}

static Join pop_join(Model *model)
{
    Join *heap = model->heap.items, best = heap[0], moved = heap[--model->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < model->heap.count; at = child) {
        child += child + 1 < model->heap.count && heap[child + 1].gain > heap[child].gain;
        if (heap[child].gain <= moved.gain)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return best;
}

// Gains are per byte of the smaller chain, so that small functions find their places first.
static void offer_best_join(Model *model, uint32_t index)
{
    const Chains *all = &model->all;
    Chain *chain = &all->chains[index];
    uint32_t kept = 0;
    model->partners.count = 0;
    VEC_EACH (number, &chain->calls) {
        const Call *call = &all->graph->calls.items[*number];
        uint32_t callers = all->functions[call->caller].chain, callees = all->functions[call->callee].chain;
        if (callers == callees || all->chains[callers].length + all->chains[callees].length > LONGEST_CHAIN)
            continue;
        chain->calls.items[kept++] = *number;
        weigh_call(model, index, call);
    }
    chain->calls.count = kept;
    Join best = {0};
    VEC_EACH (other, &model->partners) {
        const Chain *partner = &all->chains[*other];
        Worth worth = model->worths[*other];
        model->worths[*other] = (Worth){0};
        bool goes_first = worth.chain_first >= worth.partner_first;
        double gain = ((goes_first ? worth.chain_first : worth.partner_first) +
                       MISS_WEIGHT * misses_saved(model, chain, partner)) /
                      (double)min_u64(chain->size, partner->size);
        if (gain > best.gain)
            best = (Join){gain, index, *other, chain->version, partner->version, goes_first};
    }
    if (best.gain > 0)
        push_join(model, best);
}

uint32_t *order_by_cache_model(Arena *arena, CallGraph *graph)
{
    Model model = {start_chains(arena, graph), .worths = NEW_ARRAY(arena, Worth, graph->function_count)};
    Chain *chains = model.all.chains;
    uint64_t total_size = 0;
    for (uint32_t i = 0; i < graph->function_count; i++)
        total_size += chains[i].size;
    model.far_closeness = closeness(total_size);
    for (uint32_t i = 0; i < graph->calls.count; i++) {
        if (graph->calls.items[i].count) {
            VEC_PUSH(arena, &chains[graph->calls.items[i].caller].calls, i);
            VEC_PUSH(arena, &chains[graph->calls.items[i].callee].calls, i);
        }
    }
    for (uint32_t i = 0; i < graph->function_count; i++)
        offer_best_join(&model, i);
    while (model.heap.count) {
        Join join = pop_join(&model);
        if (chains[join.chain].version != join.chain_version)
            continue;
        if (chains[join.partner].version == join.partner_version)
            join.chain = join.chain_goes_first ? join_chains(&model.all, join.chain, join.partner)
                                               : join_chains(&model.all, join.partner, join.chain);
        offer_best_join(&model, join.chain);
    }
    return list_functions(&model.all);
}
