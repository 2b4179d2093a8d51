// The tables are opened by the linker's own readers, so a damaged file gets the same errors as in a link.
#include "elf/read/read.h"

#include "elf/input/crel.h"
#include "elf/input/elf_file.h"
#include "elf/input/object.h"
#include "elf/input/shared.h"
#include "elf/read/names.h"
#include "elf/target.h"

typedef struct {
    uint32_t header; // of the table's section; 0 if there is none
    const veld_symbol *symbols;
    uint32_t count;
} SymbolTable;

typedef struct {
    Worker *worker;
    Arena *arena;
    Link link; // only what the linker's readers use: the target, the form and default options
    ElfHeader header;
    InputFile input;
    veld_file *file;
    veld_section *sections; // by header index
    SymbolTable tables[2];
    VEC(const veld_symbol *) symbols;
    VEC(const veld_relocation *) relocations;
    uint64_t relocation_bytes;
} FileReader;

static bool damaged(FileReader *reader, const char *cause)
{
    return file_error(reader->worker, &reader->input, "truncated or damaged: %s", cause);
}

static bool read_segments(FileReader *reader)
{
    veld_file *file = reader->file;
    Bytes bytes = reader->input.bytes;
    size_t size = elf_segment_size(reader->link.form), count = reader->header.program_header_count;
    if (count && !range_fits(reader->header.program_headers, count * size, bytes.size))
        return damaged(reader, "the program headers lie outside the file");
    const veld_segment **list = NEW_ARRAY(reader->arena, const veld_segment *, count);
    for (size_t i = 0; i < count; i++) {
        ElfSegment from =
            elf_decode_segment(reader->link.form, bytes.data + reader->header.program_headers + i * size);
        veld_segment *segment = NEW(reader->arena, veld_segment);
        *segment = (veld_segment){.native_type = from.type,
                                  .type_name = elf_segment_type_name(from.type),
                                  .flags = (from.flags & PF_R ? VELD_SECTION_READ : 0U) |
                                           (from.flags & PF_W ? VELD_SECTION_WRITE : 0U) |
                                           (from.flags & PF_X ? VELD_SECTION_EXECUTE : 0U),
                                  .address = from.address,
                                  .memory_size = from.memory_size,
                                  .file_offset = from.offset,
                                  .file_size = from.file_size,
                                  .alignment = from.alignment};
        list[i] = segment;
        if (from.type != PT_INTERP || !from.file_size || file->interpreter)
            continue;
        if (!range_fits(from.offset, from.file_size, bytes.size))
            return damaged(reader, "the interpreter's name lies outside the file");
        file->interpreter = arena_text(reader->arena, bytes.data + from.offset, from.file_size);
    }
    file->segments = list;
    file->segment_count = count;
    return true;
}

uint32_t elf_section_flags(uint64_t flags)
{
    return (flags & SHF_ALLOC ? VELD_SECTION_READ : 0U) | (flags & SHF_WRITE ? VELD_SECTION_WRITE : 0U) |
           (flags & SHF_EXECINSTR ? VELD_SECTION_EXECUTE : 0U) |
           (flags & SHF_TLS ? VELD_SECTION_THREAD_LOCAL : 0U) |
           (flags & SHF_COMPRESSED ? VELD_SECTION_COMPRESSED : 0U);
}

static bool read_sections(FileReader *reader)
{
    const InputFile *input = &reader->input;
    const veld_section **list = NEW_ARRAY(reader->arena, const veld_section *, input->header_count);
    reader->sections = NEW_ARRAY(reader->arena, veld_section, input->header_count);
    for (uint32_t i = 1; i < input->header_count; i++) {
        const ElfSection *from = &input->headers[i];
        Bytes contents = {0};
        if (from->type != SHT_NOBITS && from->type != SHT_NULL &&
            !elf_section_bytes(reader->worker, input, i, &contents))
            return false;
        reader->sections[i] =
            (veld_section){.name = name_in_table(input->section_names, from->name),
                           .native_index = i,
                           .native_type = from->type,
                           .type_name = elf_section_type_name(reader->header.machine, from->type),
                           .flags = elf_section_flags(from->flags),
                           .native_flags = from->flags,
                           .address = from->address,
                           .size = from->size,
                           .file_offset = from->offset,
                           .alignment = from->alignment,
                           .data = contents.data};
        list[reader->file->section_count++] = &reader->sections[i];
    }
    reader->file->sections = list;
    return true;
}

static bool read_dependencies(FileReader *reader)
{
    veld_file *file = reader->file;
    if (!elf_find_section(&reader->input, SHT_DYNAMIC))
        return true;
    if (!shared_open(&reader->link, reader->worker, &reader->input, NULL))
        return false;
    const SharedLibrary *shared = reader->input.shared;
    file->soname = shared->soname;
    file->run_path = shared->run_path;
    file->dependencies = shared->needed.items;
    file->dependency_count = shared->needed.count;
    if (shared->is_executable)
        file->kind = VELD_FILE_EXECUTABLE;
    return true;
}

// ---- Symbols ----

static veld_symbol_kind symbol_kind(unsigned type)
{
    switch (type) {
    case STT_FUNC:
        return VELD_SYMBOL_FUNCTION;
    case STT_OBJECT:
    case STT_COMMON:
        return VELD_SYMBOL_DATA;
    case STT_TLS:
        return VELD_SYMBOL_THREAD_LOCAL;
    case STT_GNU_IFUNC:
        return VELD_SYMBOL_IFUNC;
    case STT_SECTION:
        return VELD_SYMBOL_SECTION;
    case STT_FILE:
        return VELD_SYMBOL_FILE;
    default:
        return VELD_SYMBOL_OTHER;
    }
}

static uint32_t symbol_flags(const FileReader *reader, const ElfSymbol *symbol)
{
    unsigned binding = elf_symbol_binding(symbol), visibility = elf_symbol_visibility(symbol);
    return (binding != STB_LOCAL ? VELD_SYMBOL_GLOBAL : 0U) | (binding == STB_WEAK ? VELD_SYMBOL_WEAK : 0U) |
           (symbol->section == SHN_UNDEF ? VELD_SYMBOL_UNDEFINED : 0U) |
           (symbol_is_common(&reader->link, symbol) ? VELD_SYMBOL_COMMON : 0U) |
           (visibility == STV_HIDDEN || visibility == STV_INTERNAL ? VELD_SYMBOL_HIDDEN : 0U) |
           (visibility == STV_PROTECTED ? VELD_SYMBOL_PROTECTED : 0U);
}

static bool open_extended_indices(FileReader *reader, InputFile *input)
{
    uint32_t header = elf_find_section(input, SHT_SYMTAB_SHNDX);
    if (!header)
        return true;
    input->extended_indices = reader->sections[header].data;
    return reader->sections[header].size / 4 >= input->symbol_count ||
           damaged(reader, "the table of extended section indices is too short");
}

static bool read_symbol_table(FileReader *reader, uint32_t type, SymbolTable *table)
{
    InputFile input = reader->input;
    bool is_dynamic = type == SHT_DYNSYM;
    table->header = elf_find_section(&input, type);
    if (!elf_read_symbols(&reader->link, reader->worker, &input, table->header) ||
        (!is_dynamic && !open_extended_indices(reader, &input)))
        return false;
    veld_symbol *symbols = NEW_ARRAY(reader->arena, veld_symbol, input.symbol_count);
    VEC_RESERVE(reader->arena, &reader->symbols, input.symbol_count);
    for (uint32_t i = 1; i < input.symbol_count; i++) {
        const ElfSymbol *from = &input.symbols[i];
        uint32_t header = symbol_header_index(&reader->link, &input, i);
        if (header >= input.header_count)
            return damaged(reader, "a symbol's section index is out of range");
        symbols[i] = (veld_symbol){
            .name = file_symbol_name(&input, i),
            .version = is_dynamic && input.shared ? shared_version_name(&reader->link, &input, i) : NULL,
            .kind = symbol_kind(elf_symbol_type(from)),
            .flags = symbol_flags(reader, from) | (is_dynamic ? VELD_SYMBOL_DYNAMIC : 0U),
            .section = header ? &reader->sections[header] : NULL,
            .value = from->value,
            .size = from->size};
        if (symbols[i].kind == VELD_SYMBOL_SECTION && header && !symbols[i].name[0])
            symbols[i].name = symbols[i].section->name;
        VEC_PUSH(reader->arena, &reader->symbols, &symbols[i]);
    }
    table->symbols = symbols;
    table->count = input.symbol_count;
    reader->file->symbols = reader->symbols.items;
    reader->file->symbol_count = reader->symbols.count;
    return true;
}

// ---- Relocations ----

static bool add_relocation(FileReader *reader, const ElfSection *header, ElfReloc from)
{
    const SymbolTable *table = &reader->tables[header->link != reader->tables[0].header];
    bool is_for_loader = (header->flags & SHF_ALLOC) && reader->header.type != ET_REL;
    if (from.symbol && (header->link != table->header || from.symbol >= table->count))
        return damaged(reader, "a relocation's symbol index is out of range");
    if (!is_for_loader && (!header->info || header->info >= reader->input.header_count))
        return damaged(reader, "a relocation section applies to no section");
    const veld_section *section = is_for_loader ? NULL : &reader->sections[header->info];
    veld_relocation *relocation = NEW(reader->arena, veld_relocation);
    *relocation = (veld_relocation){
        .section = section,
        .offset = from.offset - (section && reader->header.type != ET_REL ? section->address : 0),
        .native_type = from.type,
        .type_name = elf_relocation_name(reader->header.machine, reader->link.form, from.type),
        .symbol = from.symbol ? &table->symbols[from.symbol] : NULL,
        .addend = from.addend};
    VEC_PUSH(reader->arena, &reader->relocations, relocation);
    return true;
}

static bool read_plain_relocations(FileReader *reader, const ElfSection *header, const uint8_t *bytes)
{
    bool has_addends = header->type == SHT_RELA;
    unsigned size = elf_reloc_size(reader->link.form, has_addends);
    if (header->size % size)
        return damaged(reader, "a relocation section's size is wrong");
    for (uint64_t at = 0; at < header->size; at += size)
        if (!add_relocation(reader, header, elf_decode_reloc(reader->link.form, has_addends, bytes + at)))
            return false;
    return true;
}

// An even word is an address. An odd one is a bitmap of the words that follow those already covered.
static bool read_packed_relocations(FileReader *reader, const ElfSection *header, const uint8_t *bytes)
{
    ElfForm form = reader->link.form;
    const Target *target = target_by_machine(reader->header.machine, form);
    uint32_t type = target ? target->dynamic.relative : 0;
    uint64_t word = elf_word_size(form), next = 0;
    for (uint64_t at = 0; at + word <= header->size; at += word) {
        uint64_t entry = load_uint(bytes + at, elf_word_size(form), form.big_endian);
        uint64_t start = entry & 1 ? next : entry, bitmap = entry & 1 ? entry >> 1 : 1;
        for (uint64_t place = start; bitmap; bitmap >>= 1, place += word)
            if ((bitmap & 1) && !add_relocation(reader, header, (ElfReloc){.offset = place, .type = type}))
                return false;
        next = start + word * (entry & 1 ? 8 * word - 1 : 1);
    }
    return true;
}

// The linker's decoder turns them into a plain table, of the form that bit 2 of their first byte names.
static bool read_compact_relocations(FileReader *reader, const ElfSection *header, const uint8_t *bytes)
{
    bool has_addends = header->size && (bytes[0] & 4);
    Link link = {.form = reader->link.form, .target = &(Target){.has_addends = has_addends}};
    InputSection expanded = {0};
    if (expand_crel(&link, reader->arena, (Bytes){bytes, header->size}, &expanded))
        return damaged(reader, "a table of compact relocations is malformed");
    ElfSection plain = *header;
    plain.type = has_addends ? SHT_RELA : SHT_REL;
    plain.size = (uint64_t)expanded.reloc_count * elf_reloc_size(link.form, has_addends);
    return read_plain_relocations(reader, &plain, expanded.relocs);
}

static bool read_relocations(FileReader *reader)
{
    for (uint32_t i = 1; i < reader->input.header_count; i++) {
        const ElfSection *header = &reader->input.headers[i];
        bool (*read_table)(FileReader *, const ElfSection *, const uint8_t *) =
            header->type == SHT_RELA || header->type == SHT_REL ? read_plain_relocations
            : header->type == SHT_RELR                          ? read_packed_relocations
            : header->type == SHT_CREL                          ? read_compact_relocations
                                                                : NULL;
        if (!read_table)
            continue;
        // Tables that shared their bytes could list a vast number.
        if ((reader->relocation_bytes += header->size) > reader->file->size)
            return damaged(reader, "relocation sections overlap");
        if (!read_table(reader, header, reader->sections[i].data))
            return false;
    }
    reader->file->relocations = reader->relocations.items;
    reader->file->relocation_count = reader->relocations.count;
    return true;
}

static void describe_header(const ElfHeader *header, ElfForm form, veld_file *file)
{
    file->kind = header->type == ET_REL    ? VELD_FILE_OBJECT
                 : header->type == ET_EXEC ? VELD_FILE_EXECUTABLE
                 : header->type == ET_DYN  ? VELD_FILE_SHARED_LIBRARY
                                           : VELD_FILE_OTHER;
    file->architecture = elf_architecture_name(header->machine, form);
    file->native_machine = header->machine;
    file->native_flags = header->flags;
    file->address_bits = 8 * elf_word_size(form);
    file->is_big_endian = form.big_endian;
    file->entry = header->entry;
}

bool elf_read_file(Worker *worker, const char *archive, ReadDepth depth, veld_file *file)
{
    FileReader reader = {.worker = worker, .arena = &worker->arena, .file = file};
    // `just_symbols` has the linker's readers accept a file of any type.
    reader.input = (InputFile){
        .path = file->name, .archive = archive, .bytes = {file->data, file->size}, .just_symbols = true};
    if (!elf_peek_header(reader.input.bytes, &reader.link.form, &reader.header))
        return damaged(&reader, "no whole ELF header");
    describe_header(&reader.header, reader.link.form, file);
    if (depth == READ_HEADER)
        return true;
    reader.link.options = &(Options){0};
    reader.link.target = &(Target){.machine = reader.header.machine, .form = reader.link.form};
    if (!read_segments(&reader))
        return false;
    if (!reader.header.section_headers && reader.header.type != ET_REL) {
        diag_warning(worker, 0, "%s has no section headers, so only its segments are read", file->name);
        return true;
    }
    if (!elf_read_headers(&reader.link, worker, &reader.input, reader.header.type) ||
        !read_sections(&reader) || !read_dependencies(&reader))
        return false;
    return depth == READ_DEPENDENCIES || (read_symbol_table(&reader, SHT_SYMTAB, &reader.tables[0]) &&
                                          read_symbol_table(&reader, SHT_DYNSYM, &reader.tables[1]) &&
                                          (depth == READ_SYMBOLS || read_relocations(&reader)));
}
