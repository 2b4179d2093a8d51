#include "inspect/listing.h"

#include "inspect/origins.h"

static Cell type_cell(const Printer *printer, const char *name, uint32_t number)
{
    return text_cell("type", name ? name : arena_format(printer->arena, "0x%x", number));
}

// `words` has a name for each bit from the lowest, between spaces.
static const char *flag_names(const Printer *printer, uint32_t flags, const char *words,
                              const char *separator)
{
    TextBuffer text = {0};
    for (; *words && flags; flags >>= 1) {
        int length = (int)strcspn(words, " ");
        if (flags & 1)
            text_format(printer->arena, &text, "%s%.*s", text.count ? separator : "", length, words);
        words += length + (words[length] == ' ');
    }
    return text.items ? text.items : "";
}

static Cell access_cell(const Printer *printer, uint32_t flags)
{
    return text_cell("flags", flag_names(printer, flags, "r w x t c", ""));
}

static void list_headers(Printer *printer, const veld_file *file)
{
    static const char formats[][8] = {"unknown", "text",   "archive", "ELF",  "COFF",
                                      "PE",      "Mach-O", "bitcode", "state"};
    static const char kinds[][20] = {"other",          "object",  "executable",
                                     "shared library", "archive", "state of a link"};
    print_field(printer, text_cell("format", formats[file->format]));
    print_field(printer, text_cell("kind", kinds[file->kind]));
    print_field(printer, number_cell(printer, "size", file->size));
    if (!file->address_bits)
        return;
    print_field(printer, text_cell("architecture", file->architecture));
    print_field(printer, number_cell(printer, "machine", file->native_machine));
    print_field(printer, number_cell(printer, "address_bits", file->address_bits));
    print_field(printer, text_cell("byte_order", file->is_big_endian ? "big" : "little"));
    if (file->state) {
        print_field(printer, number_cell(printer, "output_size", file->state->output_size));
        return;
    }
    print_field(printer, address_cell(printer, "flags", file->native_flags));
    print_field(printer, address_cell(printer, "entry", file->entry));
}

static void list_segments(Printer *printer, const veld_file *file)
{
    begin_table(printer, "segments");
    for (size_t i = 0; i < file->segment_count; i++) {
        const veld_segment *segment = file->segments[i];
        Cell row[] = {type_cell(printer, segment->type_name, segment->native_type),
                      access_cell(printer, segment->flags),
                      address_cell(printer, "address", segment->address),
                      number_cell(printer, "memory_size", segment->memory_size),
                      number_cell(printer, "offset", segment->file_offset),
                      number_cell(printer, "file_size", segment->file_size),
                      number_cell(printer, "alignment", segment->alignment)};
        add_row(printer, row, COUNT_OF(row));
    }
    end_table(printer);
}

static void list_sections(Printer *printer, const veld_file *file)
{
    begin_table(printer, "sections");
    for (size_t i = 0; i < file->section_count; i++) {
        const veld_section *section = file->sections[i];
        Cell row[] = {number_cell(printer, "index", section->native_index),
                      type_cell(printer, section->type_name, section->native_type),
                      access_cell(printer, section->flags),
                      address_cell(printer, "address", section->address),
                      number_cell(printer, "offset", section->file_offset),
                      number_cell(printer, "size", section->size),
                      number_cell(printer, "alignment", section->alignment),
                      number_cell(printer, "capacity", section->capacity),
                      text_cell("name", section->name)};
        // Only a state's sections have a capacity. Otherwise the name takes its place.
        size_t count = COUNT_OF(row) - !file->state;
        row[count - 1] = row[COUNT_OF(row) - 1];
        add_row(printer, row, count);
    }
    end_table(printer);
}

static void list_symbols(Printer *printer, const veld_file *file)
{
    static const char kinds[][16] = {"other", "function", "data", "thread-local", "ifunc", "section", "file"};
    begin_table(printer, "symbols");
    for (size_t i = 0; i < file->symbol_count; i++) {
        const veld_symbol *symbol = file->symbols[i];
        Cell row[] = {
            address_cell(printer, "value", symbol->value),
            number_cell(printer, "size", symbol->size),
            text_cell("kind", kinds[symbol->kind]),
            text_cell("flags", flag_names(printer, symbol->flags,
                                          "global weak undefined common hidden protected dynamic", ",")),
            text_cell("section", symbol->section ? symbol->section->name : NULL),
            text_cell("version", symbol->version),
            symbol_cell(printer, "name", symbol->name)};
        add_row(printer, row, COUNT_OF(row));
    }
    end_table(printer);
}

static void list_relocations(Printer *printer, const veld_file *file)
{
    begin_table(printer, "relocations");
    for (size_t i = 0; i < file->relocation_count; i++) {
        const veld_relocation *relocation = file->relocations[i];
        Cell row[] = {text_cell("section", relocation->section ? relocation->section->name : NULL),
                      address_cell(printer, "offset", relocation->offset),
                      type_cell(printer, relocation->type_name, relocation->native_type),
                      signed_cell(printer, "addend", relocation->addend),
                      symbol_cell(printer, "symbol", relocation->symbol ? relocation->symbol->name : NULL)};
        add_row(printer, row, COUNT_OF(row));
    }
    end_table(printer);
}

static void list_dependencies(Printer *printer, const veld_file *file)
{
    begin_table(printer, "dependencies");
    for (size_t i = 0; i < file->dependency_count; i++)
        add_row(printer, &(Cell){"name", file->dependencies[i]}, 1);
    end_table(printer);
}

static void list_state_inputs(Printer *printer, const veld_state *state)
{
    begin_table(printer, "inputs");
    for (size_t i = 0; i < state->input_count; i++) {
        const veld_state_input *input = state->inputs[i];
        TextBuffer hash = {0};
        for (size_t j = 0; j < sizeof input->hash; j++)
            text_format(printer->arena, &hash, "%02x", input->hash[j]);
        Cell row[] = {number_cell(printer, "size", input->size), text_cell("hash", hash.items),
                      text_cell("name", state_input_name(printer->arena, input))};
        add_row(printer, row, COUNT_OF(row));
    }
    end_table(printer);
}

static void list_contributions(Printer *printer, const veld_state *state)
{
    begin_table(printer, "contributions");
    for (size_t i = 0; i < state->input_count; i++) {
        const veld_state_input *input = state->inputs[i];
        Cell name = text_cell("input", state_input_name(printer->arena, input));
        for (size_t j = 0; j < input->contribution_count; j++) {
            const veld_contribution *part = input->contributions[j];
            Cell row[] = {text_cell("section", part->section->name),
                          number_cell(printer, "offset", part->offset),
                          number_cell(printer, "size", part->size), name};
            add_row(printer, row, COUNT_OF(row));
        }
    }
    end_table(printer);
}

static void list_members(Printer *printer, const veld_file *file, unsigned parts)
{
    begin_list(printer, "members");
    for (size_t i = 0; i < file->member_count; i++) {
        const veld_file *member = file->members[i];
        begin_group(printer, NULL, arena_format(printer->arena, "%s(%s)", file->name, member->name));
        if (printer->is_json)
            print_field(printer, text_cell("name", member->name));
        list_file(printer, member, parts);
        end_group(printer);
    }
    end_list(printer);
}

void list_file(Printer *printer, const veld_file *file, unsigned parts)
{
    if (parts & LIST_HEADERS)
        list_headers(printer, file);
    if (file->kind == VELD_FILE_ARCHIVE) {
        list_members(printer, file, parts);
        return;
    }
    if (parts & LIST_DEPENDENCIES) {
        print_field(printer, text_cell("interpreter", file->interpreter));
        print_field(printer, text_cell("soname", file->soname));
        print_field(printer, text_cell("run_path", file->run_path));
        list_dependencies(printer, file);
    }
    if (parts & LIST_HEADERS)
        list_segments(printer, file);
    if (parts & LIST_SECTIONS)
        list_sections(printer, file);
    if (parts & LIST_SYMBOLS)
        list_symbols(printer, file);
    if (parts & LIST_RELOCATIONS)
        list_relocations(printer, file);
    if (file->state && (parts & LIST_DEPENDENCIES))
        list_state_inputs(printer, file->state);
    if (file->state && parts == LIST_ALL)
        list_contributions(printer, file->state);
}
