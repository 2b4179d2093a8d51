// Writing a joined object: its load commands, the sections' bytes, their relocations, and the symbols.
#include "base/diag.h"
#include "base/output_file.h"
#include "macho/relocatable/joiner.h"
#include "macho/write/image.h"

#define COMMAND_ALIGNMENT 8

typedef struct {
    const Joiner *joiner;
    Arena *arena;
    uint64_t contents_size, memory_size;
    uint8_t *contents;
    TextBuffer commands; // after the header
    uint32_t command_count;
    TextBuffer tables; // after the contents
} Writer;

static void pad(Arena *arena, TextBuffer *text)
{
    text_append(arena, text, &(uint64_t){0}, -text->count % COMMAND_ALIGNMENT);
}

static void add_command(Writer *writer, const void *command, size_t size)
{
    text_append(writer->arena, &writer->commands, command, size);
    writer->command_count++;
}

static void add_linker_option(Writer *writer, NameMap *seen, const TextList *words)
{
    TextBuffer text = {0};
    text_append(writer->arena, &text, &(LinkerOptionCommand){LC_LINKER_OPTION, 0, words->count},
                sizeof(LinkerOptionCommand));
    VEC_EACH (word, words)
        text_append(writer->arena, &text, *word, strlen(*word) + 1);
    pad(writer->arena, &text);
    ((LinkerOptionCommand *)text.items)->size = text.count;
    void **known = name_map_at(writer->arena, seen, text.items, text.count);
    if (!*known)
        add_command(writer, text.items, text.count);
    *known = seen;
}

static void add_linker_options(Writer *writer)
{
    NameMap seen = {0};
    VEC_EACH (file, &writer->joiner->link->files)
        VEC_EACH (words, &(*file)->linker_options)
            add_linker_option(writer, &seen, words);
}

// Offsets are from the start of the contents, until the size of the commands is known.
static void add_section(Writer *writer, const MachoOutput *output)
{
    MachSectionHeader header = macho_section_header(output);
    if (!macho_is_zerofill(output->flags)) {
        RelocationList relocs =
            joiner_write_section(writer->joiner, output, writer->contents + output->address);
        header.offset = (uint32_t)output->address;
        header.relocs_offset = (uint32_t)writer->contents_size + writer->tables.count;
        header.reloc_count = relocs.count;
        for (uint32_t i = relocs.count; i--;)
            text_append(writer->arena, &writer->tables, &relocs.items[i], sizeof(RelocationInfo));
    }
    text_append(writer->arena, &writer->commands, &header, sizeof header);
}

static SymtabCommand add_symbols(Writer *writer)
{
    const Joiner *joiner = writer->joiner;
    const ListedSymbols *parts[] = {&joiner->locals, &joiner->defined, &joiner->undefined};
    SymtabCommand table = {LC_SYMTAB, sizeof table, (uint32_t)writer->contents_size + writer->tables.count};
    TextBuffer names = {0};
    text_append(writer->arena, &names, "", 1);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        VEC_EACH (listed, parts[i]) {
            const MachoSymbol *symbol = listed->symbol;
            Nlist entry = listed->entry;
            entry.name = names.count;
            if (parts[i] != &joiner->undefined) {
                entry.section = symbol->atom ? symbol->atom->section->output->number : 0;
                entry.value = macho_symbol_address(symbol);
            }
            text_append(writer->arena, &writer->tables, &entry, sizeof entry);
            text_append(writer->arena, &names, symbol->name, symbol->name_size + 1);
        }
        table.symbol_count += parts[i]->count;
    }
    pad(writer->arena, &names);
    table.strings_offset = (uint32_t)writer->contents_size + writer->tables.count;
    table.strings_size = names.count;
    text_append(writer->arena, &writer->tables, names.items, names.count);
    return table;
}

// Returns where the contents start.
static uint32_t add_commands(Writer *writer)
{
    const Joiner *joiner = writer->joiner;
    const MachoLink *link = joiner->link;
    const uint32_t everything = VM_PROT_READ | VM_PROT_WRITE | VM_PROT_EXECUTE, count = link->outputs.count;
    add_command(writer,
                &(SegmentCommand){LC_SEGMENT_64,
                                  (uint32_t)(sizeof(SegmentCommand) + count * sizeof(MachSectionHeader)),
                                  .memory_size = writer->memory_size,
                                  .file_size = min_u64(writer->contents_size, writer->memory_size),
                                  everything, everything, count},
                sizeof(SegmentCommand));
    VEC_EACH (output, &link->outputs)
        add_section(writer, *output);
    BuildVersionCommand version = {LC_BUILD_VERSION, sizeof version, link->target.platform,
                                   link->target.min_version, link->target.sdk_version};
    add_command(writer, &version, sizeof version);
    if (!link->options->ignore_auto_link)
        add_linker_options(writer);

    SymtabCommand table = add_symbols(writer);
    uint32_t locals = joiner->locals.count, defined = joiner->defined.count;
    DysymtabCommand groups = {LC_DYSYMTAB,      sizeof groups,          0, locals, locals, defined,
                              locals + defined, joiner->undefined.count};
    uint32_t start = (uint32_t)(sizeof(MachHeader) + writer->commands.count + sizeof table + sizeof groups);
    table.symbols_offset += start;
    table.strings_offset += start;
    add_command(writer, &table, sizeof table);
    add_command(writer, &groups, sizeof groups);

    SegmentCommand *segment = (SegmentCommand *)writer->commands.items;
    segment->file_offset = start;
    MachSectionHeader *header = (MachSectionHeader *)(segment + 1);
    for (uint32_t i = 0; i < count; i++, header++) {
        header->offset += macho_is_zerofill(header->flags) ? 0 : start;
        header->relocs_offset = header->reloc_count ? header->relocs_offset + start : 0;
    }
    return start;
}

static bool refuse_size(Worker *worker)
{
    return diag_error(worker, 0, "the output is too large: an object file holds less than 2 GiB");
}

bool joiner_write_object(const Joiner *joiner)
{
    const MachoLink *link = joiner->link;
    Writer writer = {joiner, link->arena};
    VEC_EACH (output, &link->outputs) {
        uint64_t end = (*output)->address + (*output)->size;
        writer.memory_size = max_u64(writer.memory_size, end);
        if (!macho_is_zerofill((*output)->flags))
            writer.contents_size = max_u64(writer.contents_size, align_up(end, COMMAND_ALIGNMENT));
    }
    // The top bit of a relocation's offset means another format.
    if (writer.contents_size > INT32_MAX)
        return refuse_size(link->worker);
    writer.contents = arena_alloc(link->arena, writer.contents_size, COMMAND_ALIGNMENT);
    uint64_t start = add_commands(&writer), size = start + writer.contents_size + writer.tables.count;
    if (size > INT32_MAX)
        return refuse_size(link->worker);
    MachHeader header = {MH_MAGIC_64,
                         link->cpu_type,
                         link->cpu_subtype,
                         MH_OBJECT,
                         writer.command_count,
                         writer.commands.count,
                         joiner->splits_at_symbols ? MH_SUBSECTIONS_VIA_SYMBOLS : 0};
    OutputFile file;
    if (!output_open(link->worker, &file, link->options->common->output, size, false))
        return false;
    output_write(&file, 0, &header, sizeof header);
    output_write(&file, sizeof header, writer.commands.items, writer.commands.count);
    output_write(&file, start, writer.contents, writer.contents_size);
    output_write(&file, start + writer.contents_size, writer.tables.items, writer.tables.count);
    return output_commit(link->worker, &file);
}
