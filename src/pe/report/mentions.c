// The reports on which files define and use which symbols.
#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/report/report.h"
#include "pe/resolve/symbols.h"

static PeMention mention_in_object(const PeLink *link, const PeFile *file, uint32_t index)
{
    PeRecord record = pe_record(file, index);
    PeMention mention = {file, file->globals[index], .is_weak = record.storage_class == COFF_CLASS_WEAK};
    mention.is_chosen = pe_is_winner(pe_symbol(link, mention.symbol), file, index);
    if (mention.is_weak && !record.section)
        mention.kind = pe_falls_back_to_null(file, index) ? MENTION_USES : MENTION_DEFINES;
    else if (!record.section)
        mention.kind = record.value ? MENTION_COMMON : MENTION_USES;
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

static const char *shown_name(const void *link, Arena *arena, PeSymbolId id)
{
    return pe_shown_name(link, arena, pe_symbol(link, id)->name);
}

// ---- --trace and -y ----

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
            print_mention(link->worker, pe_file_name(link->arena, mention->file),
                          shown_name(link, link->arena, mention->symbol), mention->kind, mention->is_weak,
                          mention->is_chosen ? "chosen" : "not chosen");
}

// ---- Why members were loaded ----

static void note_reason(const PeLink *link, PeMention *reasons, PeMention use)
{
    uint32_t provider = pe_symbol(link, use.symbol)->provider;
    if (provider && !reasons[~provider].symbol)
        reasons[~provider] = use;
}

void pe_map_archive_members(const PeLink *link, const PeMentionList *mentions, Printer *out)
{
    Arena *arena = link->arena;
    PeMention *reasons = NEW_ARRAY(arena, PeMention, link->file_count);
    VEC_EACH (mention, mentions)
        if (mention->kind == MENTION_USES && !mention->is_weak)
            note_reason(link, reasons, *mention);
    VEC_EACH (root, &link->roots)
        note_reason(link, reasons, (PeMention){.symbol = *root});
    VEC_EACH (place, &link->files) {
        const PeFile *file = *place;
        if (!file->archive)
            continue;
        PeMention reason = reasons[file->id];
        put_archive_member(out, file->id, reason.file ? out->file_names[reason.file->id] : NULL,
                           reason.symbol ? shown_name(link, arena, reason.symbol) : NULL,
                           link->inputs->by_file[file->id]->state.whole_archive);
    }
}

// ---- --cref ----

void pe_map_cross_references(const PeLink *link, const PeMentionList *mentions, Printer *out)
{
    CrossReferences *table = new_cross_references(link->worker, link->names.limit, shown_name, link);
    // A file whose copy lost only uses the symbol, so the one that won heads the row.
    VEC_EACH (mention, mentions)
        add_cross_reference(table, mention->symbol, mention->file->id,
                            mention->is_chosen ? mention->kind : MENTION_USES);
    put_cross_references(out, table);
}
