// Keeping the state's mentions up to date, and with them who defines each name.
#include "elf/relink/relink.h"

#include "elf/relink/symbol_facts.h"

static void await_contest(Relink *relink, Subject *subject)
{
    if (!subject->awaits_contest)
        VEC_PUSH(relink->arena, &relink->contests, subject);
    subject->awaits_contest = true;
}

static void note_new_claims(Relink *relink, Subject *subject, FileId file)
{
    await_contest(relink, subject);
    if ((stored_file(&relink->state, file)->marks & FILE_IS_LAZY) && symbol_of(relink, subject)->provider)
        relink->members_are_unsettled = true;
}

static uint32_t add_mention(Relink *relink, Subject *subject, FileId file)
{
    State *state = &relink->state;
    StoredSymbol symbol = *symbol_of(relink, subject);
    symbol.first_mention =
        state_add(state, TABLE_MENTIONS, &(Mention){subject->number, symbol.first_mention, file});
    state_put(state, TABLE_SYMBOLS, subject->number, &symbol);
    return symbol.first_mention;
}

// A mention that stays keeps its record, so an edit touches no chain that it does not have to.
static uint32_t renew_mention(Relink *relink, const Participant *participant, const FileMention *found)
{
    Subject *subject = relink->subject_of.items[found->symbol];
    uint32_t number =
        subject->spare_mention ? subject->spare_mention : add_mention(relink, subject, participant->id);
    subject->spare_mention = 0;
    Mention mention = *stored_mention(&relink->state, number);
    if ((mention.flags ^ found->flags) & MENTION_CLAIMS) {
        mention.flags = found->flags & MENTION_CLAIMS;
        state_put(&relink->state, TABLE_MENTIONS, number, &mention);
        note_new_claims(relink, subject, participant->id);
    }
    return number;
}

static void withdraw_mention(Relink *relink, Subject *subject, FileId file)
{
    if (!subject->spare_mention)
        return;
    const Mention *mention = stored_mention(&relink->state, subject->spare_mention);
    state_put(&relink->state, TABLE_MENTIONS, subject->spare_mention,
              &(Mention){mention->symbol, mention->next});
    subject->spare_mention = 0;
    note_new_claims(relink, subject, file);
}

void update_mentions(Relink *relink, Participant *participant)
{
    State *state = &relink->state;
    StoredFile file = *stored_file(state, participant->id);
    VEC(Subject *) before = {0};
    BLOB_EACH(uint32_t, number, state, file.mentions)
    {
        Subject *subject = subject_for(relink, stored_mention(state, *number)->symbol);
        withdraw_mention(relink, subject, participant->id);
        subject->spare_mention = *number;
        VEC_PUSH(relink->arena, &before, subject);
    }
    VEC_EACH (found, &participant->record.mentions)
        VEC_PUSH(relink->arena, &participant->mentions, renew_mention(relink, participant, found));
    VEC_EACH (subject, &before)
        withdraw_mention(relink, *subject, participant->id);
    participant->has_mentions = true;
    file.marks &= ~(uint32_t)FILE_IS_UNREAD;
    state_put_blob(state, &file.mentions, participant->mentions.items,
                   participant->mentions.count * sizeof(uint32_t));
    state_put(state, TABLE_FILES, participant->id, &file);
}

void contest_file(Relink *relink, FileId id)
{
    State *state = &relink->state;
    BLOB_EACH(uint32_t, number, state, stored_file(state, id)->mentions)
    await_contest(relink, subject_for(relink, stored_mention(state, *number)->symbol));
}

static FileId earlier(Relink *relink, FileId best, FileId file)
{
    return best && compare_files(relink, best, file) <= 0 ? best : file;
}

static uint16_t facts_of(uint32_t flags)
{
    return (flags & MENTION_NAMES ? FACT_IN_OBJECT : 0) |
           (flags & MENTION_NEEDS ? FACT_STRONG_REFERENCE : 0) | (flags & MENTION_HIDES ? FACT_HIDDEN : 0) |
           (flags & MENTION_PROTECTS ? FACT_PROTECTED : 0);
}

// The rules are those of the claims in a full link.
static StoredSymbol decide(Relink *relink, StoredSymbol symbol)
{
    uint16_t kept = symbol.marks & MARK_IS_LINKERS ? OBJECT_FACTS
                    : symbol.marks & MARK_IS_ROOT  ? FACT_IN_OBJECT | FACT_STRONG_REFERENCE
                                                   : 0;
    symbol.facts &= (uint16_t)(kept | ~OBJECT_FACTS);
    symbol.marks &= (uint8_t)~(MARK_IS_EAGERLY_NEEDED | MARK_IS_EAGERLY_DEFINED);
    symbol.owner = symbol.group_owner = symbol.provider = symbol.strength = 0;
    MENTIONS_EACH(walk, &relink->state, &symbol)
    {
        FileId file = walk.mention->file;
        uint32_t flags = walk.mention->flags, marks = stored_file(&relink->state, file)->marks;
        uint8_t strength = flags & MENTION_STRENGTH;
        if (strength && (marks & FILE_IS_LAZY))
            symbol.provider = earlier(relink, symbol.provider, file);
        if (!(marks & FILE_IS_LINKED))
            continue;
        symbol.facts |= facts_of(flags);
        symbol.marks |= marks & FILE_IS_LAZY ? 0 : eager_marks(flags);
        if (flags & MENTION_SIGNS)
            symbol.group_owner = earlier(relink, symbol.group_owner, file);
        if (strength && strength >= symbol.strength) {
            symbol.owner = earlier(relink, strength == symbol.strength ? symbol.owner : 0, file);
            symbol.strength = strength;
        }
    }
    return symbol;
}

static void join_both(Relink *relink, FileId loser, FileId winner)
{
    if (loser)
        join(relink, loser);
    if (winner)
        join(relink, winner);
}

static void contest(Relink *relink, const Subject *subject)
{
    const uint16_t visibility = FACT_HIDDEN | FACT_PROTECTED;
    StoredSymbol was = *symbol_of(relink, subject), now = decide(relink, was);
    if (was.marks & MARK_IS_FRAGILE)
        give_up(relink, "a symbol with a version, or with unequal COMDAT groups, is involved");
    if ((was.marks & MARK_IS_LINKERS) && (now.owner || ((was.facts ^ now.facts) & visibility)))
        give_up(relink, "an object now defines or hides one of the linker's symbols");
    // A common symbol may pull in a member, and takes its size from all who declare it.
    if (now.strength == STRENGTH_COMMON && now.provider && now.provider != now.owner)
        give_up(relink, "a common symbol is also defined in an archive");
    if (was.owner != now.owner || ((was.facts ^ now.facts) & visibility) || now.strength == STRENGTH_COMMON)
        join_both(relink, was.owner, now.owner);
    if (was.group_owner != now.group_owner)
        join_both(relink, was.group_owner, now.group_owner);
    bool weighs_differently = was.provider != now.provider || ((was.facts ^ now.facts) & visibility) ||
                              ((was.marks ^ now.marks) & (MARK_IS_EAGERLY_NEEDED | MARK_IS_EAGERLY_DEFINED));
    if ((was.provider || now.provider) && weighs_differently)
        relink->members_are_unsettled = true;
    state_put(&relink->state, TABLE_SYMBOLS, subject->number, &now);
}

void hold_contests(Relink *relink)
{
    VEC_EACH (subject, &relink->contests) {
        (*subject)->awaits_contest = false;
        contest(relink, *subject);
    }
    relink->contests.count = 0;
}
