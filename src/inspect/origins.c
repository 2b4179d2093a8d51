#include "inspect/origins.h"

#include "base/name_map.h"

#include <stdlib.h>

// ---- Link maps ----

// After its heading, a map has a line for each output section, at the margin, and under that a line for each
// input section, indented by one space: NAME ADDRESS SIZE [FILE]. A long name has a line to itself.
typedef struct {
    Arena *arena;
    NameMap sections; // by name and address
    const veld_section *current;
    OriginList *origins;
    uint32_t matched;
    bool cuts_names; // a PE image may keep only the start of a section's name
} MapReader;

static const char *section_key(const MapReader *reader, const char *name, uint64_t address)
{
    return arena_format(reader->arena, reader->cuts_names ? "%llx %.8s" : "%llx %s",
                        (unsigned long long)address, name);
}

static bool take_number(char **text, uint64_t *number)
{
    char *start = *text + strspn(*text, " \t");
    if (!starts_with(start, "0x"))
        return false;
    *number = strtoull(start, text, 16);
    return true;
}

static const char *start_section(MapReader *reader, const char *name, uint64_t address, uint64_t size)
{
    const char *key = section_key(reader, name, address);
    reader->current = name_map_get(&reader->sections, key, strlen(key));
    reader->matched += reader->current != NULL;
    // Stripping or compressing changes only sections that are not loaded, and those have no address.
    if (reader->current && reader->current->size == size)
        return NULL;
    reader->current = NULL;
    return size && address ? arena_format(reader->arena, "its section %s differs", name) : NULL;
}

static const char *read_entry(MapReader *reader, const char *name, bool is_output, char *rest)
{
    uint64_t address, size;
    if (!take_number(&rest, &address) || !take_number(&rest, &size))
        return NULL;
    if (is_output)
        return start_section(reader, name, address, size);
    rest += strspn(rest, " \t");
    if (reader->current && size && *rest && !same_text(name, "*fill*"))
        VEC_PUSH(reader->arena, reader->origins,
                 (Origin){reader->current, address - reader->current->address, size, rest});
    return NULL;
}

// ld64's form has lines "[NUMBER] FILE", then "ADDRESS SIZE SEGMENT SECTION", then "ADDRESS SIZE [NUMBER]
// NAME" by rising address.
static const char *read_ld64_map(MapReader *reader, char *text, const veld_file *file)
{
    TextList inputs = {0};
    size_t section = 0;
    while (text) {
        char *line = strsep(&text, "\r\n");
        uint64_t address, size;
        if (line[0] == '[' && strstr(line, "] "))
            VEC_PUSH(reader->arena, &inputs, strstr(line, "] ") + 2);
        if (!take_number(&line, &address) || !take_number(&line, &size))
            continue;
        line += strspn(line, " \t");
        if (line[0] != '[') {
            const char *segment = strsep(&line, " \t");
            const char *fault = start_section(
                reader, arena_format(reader->arena, "%s,%s", segment, line ? line : ""), address, size);
            if (fault)
                return fault;
            continue;
        }
        while (section < file->section_count &&
               address >= file->sections[section]->address + file->sections[section]->size)
            section++;
        uint64_t number = strtoull(line + 1, NULL, 10);
        if (section < file->section_count && size && number < inputs.count)
            VEC_PUSH(reader->arena, reader->origins,
                     (Origin){file->sections[section], address - file->sections[section]->address, size,
                              inputs.items[number]});
    }
    return reader->matched ? NULL : "it is not a link map in ld64's form";
}

const char *origins_from_map(Arena *arena, Bytes map, const veld_file *file, OriginList *origins)
{
    MapReader reader = {arena, .origins = origins, .cuts_names = file->format == VELD_FORMAT_PE};
    for (size_t i = 0; i < file->section_count; i++) {
        const char *key = section_key(&reader, file->sections[i]->name, file->sections[i]->address);
        *name_map_at(arena, &reader.sections, key, strlen(key)) = (void *)file->sections[i];
    }
    if (file->format == VELD_FORMAT_MACHO)
        return read_ld64_map(&reader, arena_text(arena, map.data, map.size), file);
    char *text = strstr(arena_text(arena, map.data, map.size), "Linker script and memory map");
    if (!text)
        return "it is not a link map in GNU ld's form";
    const char *name = NULL;
    bool is_output = false;
    while (text) {
        char *line = strsep(&text, "\r\n");
        for (size_t length = strlen(line); length && strchr(" \t", line[length - 1]);)
            line[--length] = 0;
        if (!*line)
            continue;
        size_t indent = strspn(line, " \t");
        if (indent < 2) {
            is_output = !indent;
            line += indent;
            name = strsep(&line, " \t");
        }
        if (!line)
            continue;
        const char *fault = name ? read_entry(&reader, name, is_output, line) : NULL;
        if (fault)
            return fault;
        name = NULL;
    }
    return reader.matched ? NULL : "it lists none of the file's sections";
}

// ---- States ----

const char *state_input_name(Arena *arena, const veld_state_input *input)
{
    return input->member ? arena_format(arena, "%s(%s)", input->path, input->member) : input->path;
}

OriginList origins_from_state(Arena *arena, const veld_state *state, const veld_file *file,
                              FileIdentity identity)
{
    OriginList origins = {0};
    if (state->output_size != identity.size || state->output_modified_ns != identity.modified_ns)
        return origins;
    for (size_t i = 0; i < state->input_count; i++) {
        const veld_state_input *input = state->inputs[i];
        const char *name = state_input_name(arena, input);
        for (size_t j = 0; j < input->contribution_count; j++) {
            const veld_contribution *part = input->contributions[j];
            size_t position = part->section->native_index - 1;
            if (position < file->section_count &&
                same_text(file->sections[position]->name, part->section->name))
                VEC_PUSH(arena, &origins, (Origin){file->sections[position], part->offset, part->size, name});
        }
    }
    return origins;
}
