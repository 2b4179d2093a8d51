// Headers, sections, the symbol table and objects' relocations. An image's other tables are in directories.c.
#include "base/diag.h"
#include "base/reader.h"
#include "passes/records.h"
#include "pe/read/reader.h"

bool pe_read_fault(const PeReader *reader, const char *cause)
{
    const char *name = reader->file->name;
    return diag_error(reader->worker, 0, "%s: damaged %s file: %s",
                      reader->archive ? arena_format(reader->arena, "%s(%s)", reader->archive, name) : name,
                      reader->file->format == VELD_FORMAT_PE ? "PE" : "COFF", cause);
}

veld_symbol *pe_read_add_symbol(PeReader *reader, veld_symbol symbol)
{
    veld_symbol *added = NEW(reader->arena, veld_symbol);
    *added = symbol;
    VEC_PUSH(reader->arena, &reader->symbols, added);
    return added;
}

void pe_read_add_relocation(PeReader *reader, veld_relocation relocation)
{
    veld_relocation *added = NEW(reader->arena, veld_relocation);
    *added = relocation;
    VEC_PUSH(reader->arena, &reader->relocations, added);
}

// Null if they are not all in the file.
static const void *bytes_at(const PeReader *reader, uint64_t offset, uint64_t size)
{
    return range_fits(offset, size, reader->bytes.size) ? reader->bytes.data + offset : NULL;
}

// --- Headers ---

static void set_machine(veld_file *file, uint16_t machine)
{
    static const struct {
        uint16_t machine;
        uint8_t bits;
        char name[9];
    } machines[] = {{COFF_MACHINE_I386, 32, "i386"},       {COFF_MACHINE_AMD64, 64, "x86_64"},
                    {COFF_MACHINE_ARM64, 64, "aarch64"},   {COFF_MACHINE_ARMNT, 32, "arm"},
                    {COFF_MACHINE_ARM64EC, 64, "arm64ec"}, {COFF_MACHINE_ARM64X, 64, "arm64x"}};
    file->native_machine = machine;
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i].machine == machine) {
            file->architecture = machines[i].name;
            file->address_bits = machines[i].bits;
        }
    }
}

static bool read_optional_header(PeReader *reader, uint64_t offset, uint32_t size)
{
    const PeOptionalHeader *header = bytes_at(reader, offset, size);
    if (!header || size < sizeof *header || (header->magic != PE_MAGIC_32 && header->magic != PE_MAGIC_64))
        return pe_read_fault(reader, "it has no whole optional header");
    bool is_64 = header->magic == PE_MAGIC_64;
    veld_file *file = reader->file;
    reader->base = is_64 ? header->base_64 : header->base_32;
    reader->section_alignment = header->section_alignment;
    reader->headers_size = header->headers_size;
    file->address_bits = is_64 ? 64 : 32;
    file->entry = header->entry ? reader->base + header->entry : 0;
    file->kind = file->native_flags & COFF_FILE_DLL ? VELD_FILE_SHARED_LIBRARY : VELD_FILE_EXECUTABLE;

    Reader rest = reader_over((Bytes){(const uint8_t *)header, size}, false);
    reader_skip(&rest, pe_directories_offset(is_64) - 4);
    uint64_t count = min_u64(read_uint(&rest, 4), PE_DIRECTORY_COUNT);
    const uint8_t *directories = reader_skip(&rest, count * sizeof(PeDirectory));
    if (rest.overrun)
        return pe_read_fault(reader, "its data directories run past the optional header");
    memcpy(reader->directories, directories, count * sizeof(PeDirectory));
    return true;
}

static bool read_headers(PeReader *reader)
{
    veld_file *file = reader->file;
    bool is_image = file->format == VELD_FORMAT_PE;
    uint64_t offset = is_image ? (uint64_t)load_le32(reader->bytes.data + PE_SIGNATURE_POINTER) + 4 : 0;
    const CoffHeader *header = bytes_at(reader, offset, sizeof *header);
    if (!header)
        return pe_read_fault(reader, "it has no whole header");
    file->kind = VELD_FILE_OBJECT;
    if (!is_image && !header->machine) {
        const CoffBigHeader *big = bytes_at(reader, 0, sizeof *big);
        if (!big || memcmp(big->class_id, COFF_BIG_CLASS, sizeof big->class_id) != 0)
            return pe_read_fault(reader, "its header is not a big object's; it may be for Microsoft's /GL");
        set_machine(file, big->machine);
        reader->section_count = big->section_count;
        reader->symbols_offset = big->symbols_offset;
        reader->symbol_count = big->symbol_count;
        reader->symbol_size = sizeof(CoffBigSymbol);
        offset = sizeof *big;
    } else {
        set_machine(file, header->machine);
        file->native_flags = header->flags;
        reader->section_count = header->section_count;
        reader->symbols_offset = header->symbols_offset;
        reader->symbol_count = header->symbols_offset ? header->symbol_count : 0;
        reader->symbol_size = sizeof(CoffSymbol);
        offset += sizeof *header;
        if (is_image && !read_optional_header(reader, offset, header->optional_header_size))
            return false;
        offset += header->optional_header_size;
    }
    reader->headers = bytes_at(reader, offset, (uint64_t)reader->section_count * sizeof(CoffSection));
    return reader->headers || pe_read_fault(reader, "its section headers run past its end");
}

static bool find_strings(PeReader *reader)
{
    uint64_t offset = reader->symbols_offset + (uint64_t)reader->symbol_count * reader->symbol_size;
    if (!reader->symbols_offset && !reader->symbol_count)
        return true;
    const uint8_t *start = bytes_at(reader, offset, 4);
    if (!start || !bytes_at(reader, offset, load_le32(start)))
        return pe_read_fault(reader, "its symbol table runs past its end");
    reader->strings = (Bytes){start, load_le32(start)};
    return true;
}

// Null if it is not within the string table.
static const char *string_at(const PeReader *reader, uint64_t offset)
{
    Bytes strings = reader->strings;
    return offset < strings.size && memchr(strings.data + offset, 0, strings.size - offset)
               ? (const char *)strings.data + offset
               : NULL;
}

static const char *padded_text(const PeReader *reader, const char *text, size_t size)
{
    return arena_text(reader->arena, text, strnlen(text, size));
}

// --- Sections ---

static const char *section_name(const PeReader *reader, const CoffSection *header)
{
    return header->name[0] == '/' && reader->strings.size
               ? string_at(reader, coff_long_name_offset(header->name))
               : padded_text(reader, header->name, COFF_NAME_SIZE);
}

static uint32_t section_flags(const char *name, uint32_t native)
{
    if ((native & (COFF_SECTION_REMOVE | COFF_SECTION_INFO)) || starts_with(name, ".debug") ||
        starts_with(name, ".stab"))
        return 0;
    return VELD_SECTION_READ | (native & COFF_SECTION_WRITE ? VELD_SECTION_WRITE : 0U) |
           (native & COFF_SECTION_EXECUTE ? VELD_SECTION_EXECUTE : 0U) |
           (same_text(name, ".tls") || starts_with(name, ".tls$") ? VELD_SECTION_THREAD_LOCAL : 0U);
}

static bool read_section(PeReader *reader, uint32_t index, veld_section *section)
{
    const CoffSection *header = &reader->headers[index];
    const char *name = section_name(reader, header);
    if (!name)
        return pe_read_fault(reader, "a section's name is outside the string table");
    uint32_t type =
        header->flags & (COFF_SECTION_CODE | COFF_SECTION_DATA | COFF_SECTION_ZEROS | COFF_SECTION_INFO);
    uint32_t alignment = (header->flags & COFF_SECTION_ALIGNMENT) >> COFF_ALIGNMENT_SHIFT;
    *section = (veld_section){.name = name,
                              .native_index = index + 1,
                              .native_type = type,
                              .type_name = type & COFF_SECTION_CODE    ? "CODE"
                                           : type & COFF_SECTION_ZEROS ? "BSS"
                                           : type & COFF_SECTION_INFO  ? "INFO"
                                                                       : "DATA",
                              .flags = section_flags(name, header->flags),
                              .native_flags = header->flags,
                              .size = header->size,
                              .file_offset = header->offset,
                              .alignment = alignment ? (uint64_t)1 << (alignment - 1) : 16};
    bool has_bytes = header->offset && header->size;
    if (reader->file->format == VELD_FORMAT_PE) {
        section->address = reader->base + header->rva;
        section->alignment = reader->section_alignment;
        // The size in the file is rounded up.
        if (header->virtual_size)
            section->size = has_bytes ? min_u64(header->size, header->virtual_size) : header->virtual_size;
    }
    section->data = has_bytes ? bytes_at(reader, header->offset, section->size) : NULL;
    return section->data || !has_bytes ||
           pe_read_fault(reader, arena_format(reader->arena, "section %s runs past its end", name));
}

static bool read_sections(PeReader *reader)
{
    uint32_t count = reader->section_count;
    reader->sections = NEW_ARRAY(reader->arena, veld_section, 2 * (size_t)count);
    for (uint32_t i = 0; i < reader->section_count; i++) {
        veld_section *section = &reader->sections[i];
        if (!read_section(reader, i, section))
            return false;
        // A record's bytes are all in the file or none are, so zeros that follow them get a record of their
        // own.
        if (reader->file->format == VELD_FORMAT_PE && reader->headers[i].virtual_size > section->size) {
            veld_section *zeros = &reader->sections[count++];
            *zeros = (veld_section){section->name,
                                    count,
                                    COFF_SECTION_ZEROS,
                                    "BSS",
                                    section->flags,
                                    section->native_flags,
                                    section->address + section->size,
                                    reader->headers[i].virtual_size - section->size,
                                    .alignment = 1};
        }
    }
    const veld_section **list = NEW_ARRAY(reader->arena, const veld_section *, count);
    for (uint32_t i = 0; i < count; i++)
        list[i] = &reader->sections[i];
    reader->file->sections = list;
    reader->file->section_count = count;
    return true;
}

// --- Symbols ---

static const uint8_t *raw_record(const PeReader *reader, uint32_t index)
{
    return reader->bytes.data + reader->symbols_offset + (size_t)index * reader->symbol_size;
}

static PeRecord record_at(const PeReader *reader, uint32_t index)
{
    return coff_record(raw_record(reader, index), reader->symbol_size);
}

static const char *symbol_name(const PeReader *reader, uint32_t index, const PeRecord *record)
{
    bool is_file = record->storage_class == COFF_CLASS_FILE && record->aux_count;
    const char *field = (const char *)raw_record(reader, index + is_file);
    if (load_le32(field) || !load_le32(field + 4))
        return padded_text(reader, field,
                           is_file ? (size_t)record->aux_count * reader->symbol_size : COFF_NAME_SIZE);
    return string_at(reader, load_le32(field + 4));
}

static veld_symbol_kind symbol_kind(const veld_symbol *symbol, const PeRecord *record)
{
    const veld_section *section = symbol->section;
    if (record->storage_class == COFF_CLASS_FILE)
        return VELD_SYMBOL_FILE;
    if (record->type == COFF_TYPE_FUNCTION)
        return VELD_SYMBOL_FUNCTION;
    if (!section)
        return symbol->flags & VELD_SYMBOL_COMMON ? VELD_SYMBOL_DATA : VELD_SYMBOL_OTHER;
    if (!(symbol->flags & VELD_SYMBOL_GLOBAL) && (record->aux_count || symbol->name[0] == '.'))
        return VELD_SYMBOL_SECTION;
    if (section->flags & VELD_SECTION_EXECUTE)
        return VELD_SYMBOL_OTHER;
    return VELD_SYMBOL_DATA;
}

static bool read_symbol(PeReader *reader, uint32_t index, const PeRecord *record)
{
    veld_symbol symbol = {symbol_name(reader, index, record), .value = record->value};
    if (!symbol.name || record->section > (int64_t)reader->section_count)
        return pe_read_fault(reader, "a symbol's name or section does not exist");
    if (record->storage_class == COFF_CLASS_EXTERNAL || record->storage_class == COFF_CLASS_WEAK)
        symbol.flags =
            VELD_SYMBOL_GLOBAL | (record->storage_class == COFF_CLASS_WEAK ? VELD_SYMBOL_WEAK : 0U);
    if (record->section > 0) {
        symbol.section = &reader->sections[record->section - 1];
        symbol.value += symbol.section->address;
    } else if (record->section == COFF_UNDEFINED) {
        symbol.flags |= record->value ? VELD_SYMBOL_COMMON : VELD_SYMBOL_UNDEFINED;
        symbol.size = record->value;
        symbol.value = 0;
    }
    symbol.kind = symbol_kind(&symbol, record);
    reader->by_index[index] = pe_read_add_symbol(reader, symbol);
    return true;
}

// A weak definition is a weak external that falls back on a symbol with another name.
static void place_weak_symbol(PeReader *reader, uint32_t index)
{
    veld_symbol *symbol = reader->by_index[index];
    if (!symbol || !(symbol->flags & VELD_SYMBOL_WEAK) || symbol->section ||
        !record_at(reader, index).aux_count)
        return;
    uint32_t fallback = ((const CoffWeakAux *)raw_record(reader, index + 1))->fallback;
    const veld_symbol *target = fallback < reader->symbol_count ? reader->by_index[fallback] : NULL;
    if (target && target->section)
        *symbol = (veld_symbol){symbol->name,
                                NULL,
                                symbol->kind ? symbol->kind : target->kind,
                                VELD_SYMBOL_GLOBAL | VELD_SYMBOL_WEAK,
                                target->section,
                                target->value};
}

static void infer_sizes(PeReader *reader)
{
    PlacedSymbols placed = {0};
    VEC_EACH (symbol, &reader->symbols)
        if ((*symbol)->section)
            VEC_PUSH(reader->arena, &placed, *symbol);
    infer_symbol_sizes(reader->arena, &placed);
}

static bool read_symbols(PeReader *reader)
{
    reader->by_index = NEW_ARRAY(reader->arena, veld_symbol *, reader->symbol_count);
    for (uint32_t i = 0; i < reader->symbol_count; i++) {
        PeRecord record = record_at(reader, i);
        if (record.aux_count >= reader->symbol_count - i)
            return pe_read_fault(reader, "a symbol's auxiliary records run past the symbol table");
        if (!read_symbol(reader, i, &record))
            return false;
        i += record.aux_count;
    }
    for (uint32_t i = 0; i < reader->symbol_count; i++)
        place_weak_symbol(reader, i);
    return true;
}

// --- Objects ---

static bool read_relocations(PeReader *reader, uint32_t index)
{
    const CoffSection *header = &reader->headers[index];
    const CoffReloc *relocs = bytes_at(reader, header->relocs_offset, sizeof *relocs);
    bool has_many = (header->flags & COFF_SECTION_MANY_RELOCS) && header->reloc_count == UINT16_MAX;
    uint32_t count = has_many && relocs ? relocs->offset : header->reloc_count;
    if (!count)
        return true;
    if (!relocs || !bytes_at(reader, header->relocs_offset, (uint64_t)count * sizeof *relocs) ||
        (uint64_t)reader->relocations.count + count > reader->bytes.size / sizeof *relocs)
        return pe_read_fault(reader, "its relocations run past its end");
    for (const CoffReloc *reloc = relocs + has_many; reloc < relocs + count; reloc++) {
        if (reloc->symbol >= reader->symbol_count || !reader->by_index[reloc->symbol])
            return pe_read_fault(reader, "a relocation's symbol does not exist");
        pe_read_add_relocation(
            reader,
            (veld_relocation){&reader->sections[index], reloc->offset, reloc->type,
                              coff_relocation_name(reader->arena, reader->file->native_machine, reloc->type),
                              reader->by_index[reloc->symbol]});
    }
    return true;
}

// A member of a short import library defines its symbols with no section, and their version is the DLL.
static bool read_short_import(PeReader *reader, const CoffImportHeader *header)
{
    reader->file->kind = VELD_FILE_OBJECT;
    set_machine(reader->file, header->machine);
    Reader names = reader_over(reader->bytes, false);
    reader_skip(&names, sizeof *header);
    const char *name = read_text(&names), *library = read_text(&names);
    if (names.overrun)
        return pe_read_fault(reader, "an import's names run past its end");
    VEC_PUSH(reader->arena, &reader->dependencies, library);
    unsigned type = header->types & 3;
    pe_read_add_symbol(reader, (veld_symbol){arena_format(reader->arena, "__imp_%s", name), library,
                                             VELD_SYMBOL_DATA, VELD_SYMBOL_GLOBAL});
    if (type != COFF_IMPORT_DATA)
        pe_read_add_symbol(reader,
                           (veld_symbol){name, library,
                                         type == COFF_IMPORT_CODE ? VELD_SYMBOL_FUNCTION : VELD_SYMBOL_DATA,
                                         VELD_SYMBOL_GLOBAL});
    return true;
}

static bool read_parts(PeReader *reader, ReadDepth depth)
{
    bool is_image = reader->file->format == VELD_FORMAT_PE;
    const CoffImportHeader *import = bytes_at(reader, 0, sizeof *import);
    if (!is_image && import && !import->zero && !import->version)
        return read_short_import(reader, import);
    if (!read_headers(reader))
        return false;
    if (depth == READ_HEADER)
        return true;
    if (!find_strings(reader) || !read_sections(reader) || (depth >= READ_SYMBOLS && !read_symbols(reader)) ||
        (is_image && !pe_read_directories(reader, depth)))
        return false;
    infer_sizes(reader);
    for (uint32_t i = 0; !is_image && depth == READ_EVERYTHING && i < reader->section_count; i++)
        if (!read_relocations(reader, i))
            return false;
    return true;
}

bool pe_read_file(Worker *worker, const char *archive, ReadDepth depth, veld_file *file)
{
    PeReader reader = {worker, &worker->arena, archive, file, {file->data, file->size}};
    if (!read_parts(&reader, depth))
        return false;
    file->symbols = (const veld_symbol *const *)reader.symbols.items;
    file->symbol_count = reader.symbols.count;
    file->relocations = reader.relocations.items;
    file->relocation_count = reader.relocations.count;
    file->dependencies = reader.dependencies.items;
    file->dependency_count = reader.dependencies.count;
    return true;
}
