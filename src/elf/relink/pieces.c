#include "elf/relink/pieces.h"

#include "base/pool.h"
#include "elf/select/merge.h"

#define LOOK_AHEAD 16

typedef struct {
    PieceKey key;
    uint32_t index, start, size;
} NewPiece;

typedef VEC(NewPiece) NewPieceList;

typedef struct {
    Relink *relink;
    NewPieceList *new_pieces; // by merge input
} Job;

// The slot that has the key, or else the empty one where it would go.
static uint64_t find_slot(State *state, PieceKey key)
{
    const StoredPiece *table = state_record(state, TABLE_PIECES, 0);
    uint64_t mask = state_count(state, TABLE_PIECES) - 1, slot = key.probe & mask;
    for (uint64_t steps = 0;
         steps < mask && table[slot].end && memcmp(table[slot].hash, key.hash, sizeof key.hash) != 0; steps++)
        slot = (slot + 1) & mask;
    return slot;
}

static void find_known_pieces(void *context, Worker *worker, uint32_t index)
{
    const Job *job = context;
    const Link *link = job->relink->link;
    State *state = &job->relink->state;
    InputSection *section = link->merger->sections[index];
    MergeInput *input = &link->merger->set.inputs[index];
    if (!merge_input_from_section(link, worker, section, input))
        return;
    uint32_t *starts = merge_cut(worker, input);
    PieceKey *keys = scratch_get(&worker->arena, &worker_state(link, worker)->temporary,
                                 input->piece_count * sizeof *keys);
    for (uint32_t i = 0; i < input->piece_count; i++)
        keys[i] = piece_key(input->bytes + starts[i], starts[i + 1] - starts[i], section);
    const StoredPiece *table = state_record(state, TABLE_PIECES, 0);
    for (uint32_t i = 0; i < input->piece_count; i++) {
        if (i + LOOK_AHEAD < input->piece_count)
            __builtin_prefetch(&table[keys[i + LOOK_AHEAD].probe & (state_count(state, TABLE_PIECES) - 1)]);
        uint32_t end = table[find_slot(state, keys[i])].end;
        if (end)
            input->pieces[i] = end - 1 - starts[i];
        else
            VEC_PUSH(&worker->arena, &job->new_pieces[index],
                     (NewPiece){keys[i], i, starts[i], starts[i + 1] - starts[i]});
    }
    section->size = 0;
}

// An earlier participant may have brought the same piece.
static uint32_t add_piece(Relink *relink, const InputSection *section, const MergeInput *input,
                          const NewPiece *piece)
{
    State *state = &relink->state;
    uint64_t slot = find_slot(state, piece->key), slots = state_count(state, TABLE_PIECES);
    StoredPiece stored = *(const StoredPiece *)state_record(state, TABLE_PIECES, slot);
    if (stored.end)
        return stored.end - 1;
    Space *space = open_space(relink, section->output);
    Range taken = space_take(relink, space, piece->size, input->alignment);
    uint64_t offset = taken.offset + taken.size - piece->size;
    if (space->stored.placing == PLACING_ORDERED || offset + piece->size >= UINT32_MAX)
        give_up(relink, "%s cannot take more merged pieces", space->name);
    if (++state->header.piece_count > slots - slots / (PIECES_PER_FREE_SLOT + 1))
        give_up(relink, STATE_IS_FULL);
    patch_write(&relink->output, space->stored.file_offset + offset, input->bytes + piece->start,
                piece->size);
    stored = (StoredPiece){{piece->key.hash[0], piece->key.hash[1]}, (uint32_t)offset + 1};
    state_put(state, TABLE_PIECES, slot, &stored);
    return (uint32_t)offset;
}

void place_pieces(Relink *relink)
{
    Link *link = relink->link;
    SectionList sections = {0};
    VEC_EACH (file, &link->objects) {
        VEC_EACH (header, &(*file)->merge_sections) {
            InputSection *section = file_section(*file, *header);
            if (section && section->kind == SECTION_MERGE && section_is_live(section)) {
                section->detail = sections.count;
                VEC_PUSH(link->arena, &sections, section);
            }
        }
    }
    link->merger = NEW(link->arena, Merger);
    *link->merger = (Merger){
        {.inputs = NEW_ARRAY(link->arena, MergeInput, sections.count), .input_count = sections.count},
        sections.items,
        true};
    Job job = {relink, NEW_ARRAY(link->arena, NewPieceList, sections.count)};
    parallel_for(link->worker, "find pieces", sections.count, find_known_pieces, &job);
    for (uint32_t i = 0; i < sections.count; i++) {
        const MergeInput *input = &link->merger->set.inputs[i];
        VEC_EACH (piece, &job.new_pieces[i])
            if (!relink->reason)
                input->pieces[piece->index] =
                    add_piece(relink, sections.items[i], input, piece) - piece->start;
    }
}
