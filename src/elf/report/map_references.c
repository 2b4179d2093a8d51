// The cross reference table: for each global that an object mentions, the files that define and use it.
#include "elf/report/map_parts.h"

#include "diagnose/mentions.h"
#include "elf/input/object.h"

static const char *name_of(const void *link, Arena *arena, uint32_t symbol)
{
    return map_symbol_name(link, arena, symbol);
}

static void add_mentions(const Link *link, CrossReferences *table, const InputFile *file)
{
    for (uint32_t i = file->first_global; file->globals && i < file->symbol_count; i++) {
        SymbolId id = file_global(file, i);
        const ElfSymbol *entry = &file->symbols[i];
        if (id && (file->kind != FILE_SHARED || (link_symbol(link, id)->facts & FACT_IN_OBJECT)))
            add_cross_reference(table, id, file->id,
                                entry->section == SHN_UNDEF     ? MENTION_USES
                                : symbol_is_common(link, entry) ? MENTION_COMMON
                                                                : MENTION_DEFINES);
    }
}

void map_cross_references(LinkMap *map)
{
    const Link *link = map->link;
    CrossReferences *table = new_cross_references(link->worker, link->names.limit, name_of, link);
    for (FileId id = 0; id < link->internal->id; id++)
        if (link->files[id])
            add_mentions(link, table, link->files[id]);
    put_cross_references(&map->out, table);
}
