// The reports on which files define and use which symbols.
#include "base/sort.h"
#include "pe/input/inputs.h"
#include "pe/report/report.h"
#include "pe/resolve/symbols.h"

enum { MEMBER_COLUMN = 30, SYMBOL_COLUMN = 50 };

static PeMention mention_in_object(const PeLink *link, const PeFile *file, uint32_t index)
{
    PeRecord record = pe_record(file, index);
    PeMention mention = {file, file->globals[index], .is_weak = record.storage_class == COFF_CLASS_WEAK};
    mention.is_chosen = pe_is_winner(pe_symbol(link, mention.symbol), file, index);
    // A weak reference is a weak external that falls back to zero.
    if (mention.is_weak && !record.section) {
        PeRecord fallback = pe_record(file, ((const CoffWeakAux *)pe_raw_record(file, index + 1))->fallback);
        mention.kind =
            fallback.section == COFF_ABSOLUTE && !fallback.value ? PE_MENTION_USES : PE_MENTION_DEFINES;
    } else if (!record.section) {
        mention.kind = record.value ? PE_MENTION_COMMON : PE_MENTION_USES;
    }
    return mention;
}

// A DLL offers many symbols that nothing names.
static void add_import(const PeLink *link, const PeFile *file, PeSymbolId id, uint32_t index,
                       PeMentionList *list)
{
    if (id && (pe_symbol(link, id)->facts & (PE_FACT_IN_OBJECT | PE_FACT_WANTED)))
        VEC_PUSH(link->arena, list,
                 (PeMention){file, id, .is_chosen = pe_is_winner(pe_symbol(link, id), file, index)});
}

PeMentionList pe_list_mentions(const PeLink *link)
{
    PeMentionList list = {0};
    VEC_EACH (place, &link->files) {
        const PeFile *file = *place;
        for (uint32_t i = 0; file->kind == PE_FILE_OBJECT && i < file->symbol_count; i++)
            if (file->globals[i])
                VEC_PUSH(link->arena, &list, mention_in_object(link, file, i));
        for (uint32_t i = 0; i < file->imports.count; i++) {
            add_import(link, file, file->imports.items[i].slot_symbol, 2 * i, &list);
            add_import(link, file, file->imports.items[i].plain_symbol, 2 * i + 1, &list);
        }
    }
    return list;
}

static const char *shown_name(const PeLink *link, PeSymbolId id)
{
    return pe_shown_name(link, link->arena, pe_symbol(link, id)->name);
}

// ---- --trace and -y ----

static void print_mention(const PeLink *link, const PeMention *mention)
{
    TextBuffer *out = &link->worker->runtime->printed;
    bool is_use = mention->kind == PE_MENTION_USES;
    text_format(link->arena, out, "trace-symbol: %s: %s %s", pe_file_name(link->arena, mention->file),
                is_use ? "reference to" : "definition of", shown_name(link, mention->symbol));
    if (is_use)
        text_format(link->arena, out, "%s\n", mention->is_weak ? " (weak)" : "");
    else
        text_format(link->arena, out, " (%s%s)\n",
                    mention->is_weak                     ? "weak, "
                    : mention->kind == PE_MENTION_COMMON ? "common, "
                                                         : "",
                    mention->is_chosen ? "chosen" : "not chosen");
}

void pe_trace(PeLink *link)
{
    const Options *options = link->options;
    if (options->trace_files)
        VEC_EACH (file, &link->files)
            if (*file != link->internal)
                text_format(link->arena, &link->worker->runtime->printed, "%s\n",
                            pe_file_name(link->arena, *file));
    if (!options->traced_symbols.count)
        return;
    bool *is_traced = NEW_ARRAY(link->arena, bool, link->names.limit);
    VEC_EACH (name, &options->traced_symbols)
        is_traced[pe_find(link, *name)] = true;
    PeMentionList mentions = pe_list_mentions(link);
    VEC_EACH (mention, &mentions)
        if (is_traced[mention->symbol])
            print_mention(link, mention);
}

// ---- Why members were loaded ----

static void note_reason(const PeLink *link, PeMention *reasons, PeMention use)
{
    uint32_t provider = pe_symbol(link, use.symbol)->provider;
    if (provider && !reasons[~provider].symbol)
        reasons[~provider] = use;
}

void pe_map_archive_members(const PeLink *link, const char *const *file_names, const PeMentionList *mentions,
                            TextBuffer *out)
{
    Arena *arena = link->arena;
    PeMention *reasons = NEW_ARRAY(arena, PeMention, link->file_count);
    VEC_EACH (mention, mentions)
        if (mention->kind == PE_MENTION_USES && !mention->is_weak)
            note_reason(link, reasons, *mention);
    VEC_EACH (root, &link->roots)
        note_reason(link, reasons, (PeMention){.symbol = *root});
    const char *heading = "Archive member included to satisfy reference by file (symbol)\n\n";
    VEC_EACH (file, &link->files) {
        if (!(*file)->archive)
            continue;
        const char *name = file_names[(*file)->id];
        PeMention reason = reasons[(*file)->id];
        bool fits = strlen(name) + 2 <= MEMBER_COLUMN;
        text_format(arena, out, "%s%s%s%*s", heading, name, fits ? "" : "\n",
                    MEMBER_COLUMN - (fits ? (int)strlen(name) : 0), "");
        if (reason.file)
            text_format(arena, out, "%s ", file_names[reason.file->id]);
        text_format(arena, out, "(%s)\n",
                    reason.symbol ? shown_name(link, reason.symbol)
                    : link->inputs->by_file[(*file)->id]->state.whole_archive ? "--whole-archive"
                                                                              : "");
        heading = "";
    }
}

// ---- --cref ----

static int compare_mentions(const void *a, const void *b, const void *context)
{
    const PeMention *left = a, *right = b;
    const char *const *names = context;
    if (left->symbol == right->symbol)
        return compare_u64(2U * left->kind + !left->is_chosen, 2U * right->kind + !right->is_chosen);
    return strcmp(names[left->symbol], names[right->symbol]);
}

void pe_map_cross_references(const PeLink *link, const char *const *file_names, const PeMentionList *mentions,
                             TextBuffer *out)
{
    Arena *arena = link->arena;
    // Two symbols may be shown alike, as a class's constructors are, so the raw name follows a newline.
    const char **names = NEW_ARRAY(arena, const char *, link->names.limit);
    VEC_EACH (mention, mentions)
        if (!names[mention->symbol])
            names[mention->symbol] = arena_format(arena, "%s\n%s", shown_name(link, mention->symbol),
                                                  pe_symbol(link, mention->symbol)->name);
    sort_stable(arena, mentions->items, mentions->count, sizeof(PeMention), compare_mentions,
                (const void *)names);
    text_format(arena, out, "\nCross Reference Table\n\n%-*sFile\n", SYMBOL_COLUMN, "Symbol");
    PeSymbolId last = 0;
    VEC_EACH (mention, mentions) {
        const char *name = names[mention->symbol];
        text_format(arena, out, "%-*.*s %s\n", SYMBOL_COLUMN - 1,
                    mention->symbol == last ? 0 : (int)strcspn(name, "\n"), name,
                    file_names[mention->file->id]);
        last = mention->symbol;
    }
}
