// The loader's tables. Exports and imports become dynamic symbols: one without a name is called #ORDINAL, an
// import's version is its DLL, and a forwarder's is where it leads.
#include "base/bisect.h"
#include "base/reader.h"
#include "pe/read/reader.h"

enum {
    DIRECTORY_CERTIFICATES = 4,
    BLOCK_HEADER_SIZE = 8,
    DYNAMIC = VELD_SYMBOL_GLOBAL | VELD_SYMBOL_DYNAMIC
};

// The format has sections in the order of their addresses.
static const veld_section *section_at(const PeReader *reader, uint64_t rva)
{
    uint32_t index = 0;
    BISECT(index, reader->section_count, reader->headers[index].rva <= rva);
    return index ? &reader->sections[index - 1] : NULL;
}

// From the address to the end of its section's bytes. Empty if it has none.
static Reader reader_at(const PeReader *reader, uint64_t rva)
{
    const veld_section *section = section_at(reader, rva);
    Bytes bytes = {reader->bytes.data, min_u64(reader->headers_size, reader->bytes.size)};
    if (section)
        bytes = (Bytes){section->data, section->data ? section->size : 0};
    Reader rest = reader_over(bytes, false);
    uint64_t offset = rva - (section ? section->address - reader->base : 0);
    if (offset)
        reader_skip(&rest, offset);
    return rest;
}

// These give null unless it is all in the file.
static const void *record_at(const PeReader *reader, uint64_t rva, uint64_t size)
{
    Reader rest = reader_at(reader, rva);
    return size ? reader_skip(&rest, size) : reader->bytes.data;
}

static const char *text_at(const PeReader *reader, uint64_t rva)
{
    Reader rest = reader_at(reader, rva);
    const char *text = read_text(&rest);
    return rest.overrun ? NULL : text;
}

static void list_directories(PeReader *reader)
{
    const veld_segment **list = NEW_ARRAY(reader->arena, const veld_segment *, PE_DIRECTORY_COUNT);
    reader->file->segments = list;
    for (uint32_t i = 0; i < PE_DIRECTORY_COUNT; i++) {
        PeDirectory directory = reader->directories[i];
        if (!directory.size)
            continue;
        veld_segment *segment = NEW(reader->arena, veld_segment);
        list[reader->file->segment_count++] = segment;
        // Certificates are not loaded, and have an offset in the file for an address.
        *segment = (veld_segment){i, pe_directory_name(reader->arena, i), .file_offset = directory.rva,
                                  .file_size = directory.size, .alignment = 1};
        if (i == DIRECTORY_CERTIFICATES)
            continue;
        const veld_section *section = section_at(reader, directory.rva);
        const uint8_t *bytes = record_at(reader, directory.rva, directory.size);
        segment->flags = section ? section->flags : VELD_SECTION_READ;
        segment->address = reader->base + directory.rva;
        segment->memory_size = directory.size;
        segment->file_offset = bytes ? (uint64_t)(bytes - reader->bytes.data) : 0;
        segment->file_size = bytes ? directory.size : 0;
    }
}

static bool add_export(PeReader *reader, const char *name, uint32_t rva)
{
    PeDirectory directory = reader->directories[PE_DIRECTORY_EXPORTS];
    veld_symbol symbol = {name, .flags = DYNAMIC};
    if (rva - directory.rva < directory.size) {
        symbol.version = text_at(reader, rva);
    } else {
        symbol.section = section_at(reader, rva);
        symbol.value = reader->base + rva;
        symbol.kind = symbol.section && (symbol.section->flags & VELD_SECTION_EXECUTE) ? VELD_SYMBOL_FUNCTION
                                                                                       : VELD_SYMBOL_DATA;
    }
    pe_read_add_symbol(reader, symbol);
    return symbol.version || symbol.kind;
}

static bool read_exports(PeReader *reader, ReadDepth depth)
{
    const PeExportDirectory *table =
        record_at(reader, reader->directories[PE_DIRECTORY_EXPORTS].rva, sizeof *table);
    reader->file->soname = table ? text_at(reader, table->image_name) : NULL;
    if (!reader->file->soname || depth < READ_SYMBOLS)
        return reader->file->soname;
    const uint8_t *slots = record_at(reader, table->slots, 4 * (uint64_t)table->slot_count);
    const uint8_t *names = record_at(reader, table->names, 4 * (uint64_t)table->name_count);
    const uint8_t *name_slots = record_at(reader, table->name_slots, 2 * (uint64_t)table->name_count);
    if (!slots || !names || !name_slots)
        return false;
    bool *is_named = NEW_ARRAY(reader->arena, bool, table->slot_count);
    for (size_t i = 0; i < table->name_count; i++) {
        const char *name = text_at(reader, load_le32(names + 4 * i));
        size_t slot = load_uint(name_slots + 2 * i, 2, false);
        if (!name || slot >= table->slot_count || !add_export(reader, name, load_le32(slots + 4 * slot)))
            return false;
        is_named[slot] = true;
    }
    for (size_t slot = 0; slot < table->slot_count; slot++) {
        uint32_t rva = load_le32(slots + 4 * slot);
        if (rva && !is_named[slot] &&
            !add_export(reader, arena_format(reader->arena, "#%zu", table->first_ordinal + slot), rva))
            return false;
    }
    return true;
}

// An import's value is the address of its slot.
static bool read_library(PeReader *reader, ReadDepth depth, uint32_t name_rva, uint32_t lookups_rva,
                         uint32_t slots_rva)
{
    const char *library = text_at(reader, name_rva);
    if (!library)
        return false;
    VEC_PUSH(reader->arena, &reader->dependencies, library);
    unsigned word = reader->file->address_bits / 8;
    Reader lookups = reader_at(reader, lookups_rva ? lookups_rva : slots_rva);
    for (uint64_t slot = reader->base + slots_rva, entry;
         depth >= READ_SYMBOLS && (entry = read_uint(&lookups, word)); slot += word) {
        const char *name = entry >> (8 * word - 1) ? arena_format(reader->arena, "#%u", (uint16_t)entry)
                                                   : text_at(reader, entry + 2);
        // Libraries that shared one list could otherwise have more imports than the file has bytes.
        if (!name || reader->symbols.count > reader->bytes.size)
            return false;
        pe_read_add_symbol(
            reader, (veld_symbol){name, library, .flags = DYNAMIC | VELD_SYMBOL_UNDEFINED, .value = slot});
    }
    return !lookups.overrun;
}

static bool read_imports(PeReader *reader, ReadDepth depth)
{
    Reader rest = reader_at(reader, reader->directories[PE_DIRECTORY_IMPORTS].rva);
    const PeImportDescriptor *next;
    while ((next = (const PeImportDescriptor *)reader_skip(&rest, sizeof *next)) && next->library_name)
        if (!read_library(reader, depth, next->library_name, next->lookups, next->addresses))
            return false;
    return next;
}

static bool read_delayed_imports(PeReader *reader, ReadDepth depth)
{
    Reader rest = reader_at(reader, reader->directories[PE_DIRECTORY_DELAY_IMPORTS].rva);
    const PeDelayDescriptor *next;
    while ((next = (const PeDelayDescriptor *)reader_skip(&rest, sizeof *next)) && next->library_name)
        if (!read_library(reader, depth, next->library_name, next->lookups, next->addresses))
            return false;
    return true;
}

static bool read_base_relocations(PeReader *reader)
{
    PeDirectory directory = reader->directories[PE_DIRECTORY_BASE_RELOCS];
    Bytes bytes = {record_at(reader, directory.rva, directory.size), directory.size};
    if (!bytes.data)
        return false;
    for (Reader rest = reader_over(bytes, false); rest.left;) {
        uint64_t page = reader->base + read_uint(&rest, 4), size = read_uint(&rest, 4) - BLOCK_HEADER_SIZE;
        const uint8_t *entries = reader_skip(&rest, size);
        if (rest.overrun)
            return false;
        for (uint64_t i = 0; i + 2 <= size; i += 2) {
            uint32_t entry = (uint32_t)load_uint(entries + i, 2, false), type = entry >> 12;
            if (type != PE_BASE_PADDING)
                pe_read_add_relocation(reader,
                                       (veld_relocation){NULL, page + (entry & 0xfff), type,
                                                         pe_base_relocation_name(reader->arena, type)});
        }
    }
    return true;
}

bool pe_read_directories(PeReader *reader, ReadDepth depth)
{
    const PeDirectory *directories = reader->directories;
    list_directories(reader);
    if (directories[PE_DIRECTORY_EXPORTS].size && !read_exports(reader, depth))
        return pe_read_fault(reader, "its export table points outside it");
    if ((directories[PE_DIRECTORY_IMPORTS].size && !read_imports(reader, depth)) ||
        (directories[PE_DIRECTORY_DELAY_IMPORTS].size && !read_delayed_imports(reader, depth)))
        return pe_read_fault(reader, "its import table points outside it");
    return depth < READ_EVERYTHING || read_base_relocations(reader) ||
           pe_read_fault(reader, "its base relocations run past their end");
}
