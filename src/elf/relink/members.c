// Which lazy files are in the link. This repeats the full link's rounds over the state's mentions, since
// which of two members that define a name is loaded can depend on the round. It runs only after an edit
// that changed what is asked of, or offered by, a lazy file.
#include "elf/relink/relink.h"

typedef struct {
    Relink *relink;
    bool *is_needed;  // by FileId
    bool *is_defined; // by symbol: by a lazy file of an earlier round
    IndexList round, next;
} Rounds;

static bool is_eagerly_wanted(const StoredSymbol *symbol)
{
    return (symbol->marks & MARK_IS_EAGERLY_NEEDED) || (symbol->facts & FACT_LIBRARY_NEEDS) ||
           ((symbol->marks & MARK_IS_ROOT) && (symbol->facts & FACT_STRONG_REFERENCE));
}

static void want(Rounds *rounds, uint32_t number)
{
    Relink *relink = rounds->relink;
    const StoredSymbol *symbol = stored_symbol(&relink->state, number);
    FileId provider = symbol->provider;
    if (!provider || provider >= state_count(&relink->state, TABLE_FILES) || rounds->is_needed[provider] ||
        (symbol->marks & MARK_IS_EAGERLY_DEFINED) || rounds->is_defined[number])
        return;
    if (symbol->library && !(symbol->facts & (FACT_HIDDEN | FACT_PROTECTED)) &&
        compare_files(relink, symbol->library, provider) < 0)
        return;
    rounds->is_needed[provider] = true;
    VEC_PUSH(relink->arena, &rounds->next, provider);
}

static bool is_linked_lazily(Relink *relink, FileId id)
{
    return (stored_file(&relink->state, id)->marks & (FILE_IS_LAZY | FILE_IS_LINKED)) ==
           (FILE_IS_LAZY | FILE_IS_LINKED);
}

// A file that was not needed before can be needed in the first round only for a symbol that has changed.
static void plan_first_round(Rounds *rounds)
{
    Relink *relink = rounds->relink;
    State *state = &relink->state;
    VEC_EACH (subject, &relink->subjects)
        if (is_eagerly_wanted(symbol_of(relink, *subject)))
            want(rounds, (*subject)->number);
    for (FileId id = 1; id < state_count(state, TABLE_FILES); id++) {
        if (!is_linked_lazily(relink, id))
            continue;
        BLOB_EACH(uint32_t, number, state, stored_file(state, id)->mentions)
        {
            const Mention *mention = stored_mention(state, *number);
            if (rounds->is_needed[id])
                break;
            if ((mention->flags & MENTION_STRENGTH) &&
                is_eagerly_wanted(stored_symbol(state, mention->symbol)))
                want(rounds, mention->symbol);
        }
    }
}

static bool run_round(Rounds *rounds)
{
    Relink *relink = rounds->relink;
    State *state = &relink->state;
    VEC_EACH (id, &rounds->round)
        if (stored_file(state, *id)->marks & FILE_IS_UNREAD)
            join(relink, *id);
    if (!read_participants(relink))
        return false;
    VEC_EACH (id, &rounds->round) {
        BLOB_EACH(uint32_t, number, state, stored_file(state, *id)->mentions)
        {
            const Mention *mention = stored_mention(state, *number);
            if ((mention->flags & MENTION_STRENGTH) && mention->symbol < state_count(state, TABLE_SYMBOLS))
                rounds->is_defined[mention->symbol] = true;
        }
    }
    VEC_EACH (id, &rounds->round) {
        BLOB_EACH(uint32_t, number, state, stored_file(state, *id)->mentions)
        {
            const Mention *mention = stored_mention(state, *number);
            if (mention->flags & MENTION_NEEDS)
                want(rounds, mention->symbol);
        }
    }
    return true;
}

void settle_members(Relink *relink)
{
    State *state = &relink->state;
    Rounds rounds = {relink, NEW_ARRAY(relink->arena, bool, state_count(state, TABLE_FILES)),
                     NEW_ARRAY(relink->arena, bool, state->header.tables[TABLE_SYMBOLS].capacity)};
    plan_first_round(&rounds);
    while (rounds.next.count) {
        IndexList finished = rounds.round;
        rounds.round = rounds.next;
        rounds.next = finished;
        rounds.next.count = 0;
        if (!run_round(&rounds))
            return;
    }
    for (FileId id = 1; id < state_count(state, TABLE_FILES); id++) {
        if (rounds.is_needed[id] == is_linked_lazily(relink, id))
            continue;
        note_change(relink, rounds.is_needed[id] ? "now needed" : "no longer needed",
                    stored_file_name(relink, id));
        join(relink, id);
        set_file_marks(relink, id, rounds.is_needed[id] ? FILE_IS_LINKED : 0, FILE_IS_LINKED);
        contest_file(relink, id);
    }
    hold_contests(relink);
    relink->members_are_unsettled = false;
}
