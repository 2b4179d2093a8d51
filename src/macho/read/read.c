#include "base/diag.h"
#include "macho/linkedit/export_trie.h"
#include "macho/load_commands.h"
#include "macho/read/reader.h"
#include "macho/universal.h"
#include "passes/records.h"

bool image_damaged(const ImageReader *reader, const char *cause)
{
    return diag_error(reader->worker, 0, "%s: damaged Mach-O file: %s", reader->name, cause);
}

// ---- Load commands ----

// An object's one segment has every right, so there the sections' own segment names tell.
static uint32_t section_access(const ImageReader *reader, const MachSectionHeader *header,
                               uint32_t of_segment)
{
    uint32_t type = header->flags & SECTION_TYPE;
    if ((header->flags & S_ATTR_DEBUG) || starts_with(header->segment_name, "__DWARF"))
        return 0;
    bool is_writable = reader->file->kind == VELD_FILE_OBJECT ? !starts_with(header->segment_name, "__TEXT")
                                                              : of_segment & VM_PROT_WRITE;
    return VELD_SECTION_READ | (is_writable ? VELD_SECTION_WRITE : 0U) |
           (macho_is_code(header->flags) ? VELD_SECTION_EXECUTE : 0U) |
           (type >= S_THREAD_LOCAL_REGULAR && type <= S_THREAD_LOCAL_VARIABLES ? VELD_SECTION_THREAD_LOCAL
                                                                               : 0U);
}

static bool read_section(ImageReader *reader, const SegmentCommand *segment, const MachSectionHeader *header)
{
    static const char types[] =
        "REGULAR ZEROFILL CSTRING_LITERALS 4BYTE_LITERALS 8BYTE_LITERALS LITERAL_POINTERS "
        "NON_LAZY_SYMBOL_POINTERS LAZY_SYMBOL_POINTERS SYMBOL_STUBS MOD_INIT_FUNC_POINTERS "
        "MOD_TERM_FUNC_POINTERS COALESCED GB_ZEROFILL INTERPOSING 16BYTE_LITERALS DTRACE_DOF "
        "LAZY_DYLIB_SYMBOL_POINTERS THREAD_LOCAL_REGULAR THREAD_LOCAL_ZEROFILL THREAD_LOCAL_VARIABLES "
        "THREAD_LOCAL_VARIABLE_POINTERS THREAD_LOCAL_INIT_FUNCTION_POINTERS INIT_FUNC_OFFSETS";
    // A dSYM has the headers of the program's sections, without their contents.
    bool has_data = !macho_is_zerofill(header->flags) && header->offset;
    if (header->align_log2 >= 64 ||
        (has_data && !range_fits(header->offset, header->size, reader->bytes.size)))
        return false;
    veld_section *section = NEW(reader->arena, veld_section);
    *section =
        (veld_section){.name = arena_format(reader->arena, "%.16s,%.16s", header->segment_name, header->name),
                       .native_index = reader->sections.count + 1,
                       .native_type = header->flags & SECTION_TYPE,
                       .type_name = name_of_number(reader->arena, "", types, header->flags & SECTION_TYPE),
                       .flags = section_access(reader, header, segment->protection),
                       .native_flags = header->flags,
                       .address = header->address,
                       .size = header->size,
                       .file_offset = header->offset,
                       .alignment = (uint64_t)1 << header->align_log2,
                       .data = has_data ? reader->bytes.data + header->offset : NULL};
    VEC_PUSH(reader->arena, &reader->sections, section);
    VEC_PUSH(reader->arena, &reader->headers, header);
    return true;
}

static bool read_segment(ImageReader *reader, const SegmentCommand *command)
{
    if (!range_fits(command->file_offset, command->file_size, reader->bytes.size))
        return false;
    veld_segment *segment = NEW(reader->arena, veld_segment);
    *segment = (veld_segment){
        .native_type = LC_SEGMENT_64,
        .type_name = command->name[0] ? arena_format(reader->arena, "%.16s", command->name) : "SEGMENT_64",
        .flags = (command->protection & VM_PROT_READ ? VELD_SECTION_READ : 0U) |
                 (command->protection & VM_PROT_WRITE ? VELD_SECTION_WRITE : 0U) |
                 (command->protection & VM_PROT_EXECUTE ? VELD_SECTION_EXECUTE : 0U),
        .address = command->address,
        .memory_size = command->memory_size,
        .file_offset = command->file_offset,
        .file_size = command->file_size,
        .alignment = macho_page_size(macho_arch_of_cpu(reader->file->native_machine, 0))};
    VEC_PUSH(reader->arena, &reader->segments, segment);
    if (!command->file_offset && command->file_size)
        reader->base = command->address;
    for (uint32_t i = 0; i < command->section_count; i++)
        if (!read_section(reader, command, (const MachSectionHeader *)(command + 1) + i))
            return false;
    return true;
}

static bool take_range(const ImageReader *reader, FileRange range, Bytes *bytes)
{
    if (!range_fits(range.offset, range.size, reader->bytes.size))
        return false;
    *bytes = (Bytes){reader->bytes.data + range.offset, range.size};
    return true;
}

// False if the command points outside the file.
static bool read_command(ImageReader *reader, const LoadCommand *command)
{
    veld_file *file = reader->file;
    const DyldInfoCommand *info = (const DyldInfoCommand *)command;
    switch (command->command) {
    case LC_SEGMENT_64:
        return read_segment(reader, (const SegmentCommand *)command);
    case LC_SYMTAB:
        reader->table = (const SymtabCommand *)command;
        return true;
    case LC_LOAD_DYLINKER:
        file->interpreter = command_text(command);
        return true;
    case LC_ID_DYLIB:
        file->soname = command_text(command);
        return true;
    case LC_RPATH:
        text_format(reader->arena, &reader->run_path, "%s%s", file->run_path ? ":" : "",
                    command_text(command));
        file->run_path = reader->run_path.items;
        return true;
    case LC_LOAD_DYLIB:
    case LC_LOAD_WEAK_DYLIB:
    case LC_REEXPORT_DYLIB:
    case LC_LOAD_UPWARD_DYLIB:
        VEC_PUSH(reader->arena, &reader->dependencies, command_text(command));
        return true;
    case LC_MAIN:
        file->entry = reader->base + ((const MainCommand *)command)->entry_offset;
        return true;
    case LC_DYLD_EXPORTS_TRIE:
        return take_range(reader, ((const LinkeditCommand *)command)->data, &reader->exports);
    case LC_DYLD_CHAINED_FIXUPS:
        return take_range(reader, ((const LinkeditCommand *)command)->data, &reader->chains);
    case LC_DYLD_INFO:
    case LC_DYLD_INFO_ONLY:
        return take_range(reader, info->rebases, &reader->rebases) &&
               take_range(reader, info->binds, &reader->binds) &&
               take_range(reader, info->weak_binds, &reader->weak_binds) &&
               take_range(reader, info->lazy_binds, &reader->lazy_binds) &&
               take_range(reader, info->exports, &reader->exports);
    default:
        return true;
    }
}

static bool read_commands(ImageReader *reader)
{
    CommandCursor cursor = macho_command_cursor(reader->bytes);
    for (const LoadCommand *command; (command = macho_next_command(&cursor));)
        if (!read_command(reader, command))
            return image_damaged(reader,
                                 arena_format(reader->arena,
                                              "load command %u is malformed, or points outside the file",
                                              cursor.passed - 1));
    return !cursor.is_damaged || image_damaged(reader, macho_command_damage(reader->arena, &cursor));
}

// ---- Symbols ----

static void place_symbol(veld_symbol *symbol, const veld_section *section)
{
    symbol->section = section;
    symbol->kind = section->flags & VELD_SECTION_THREAD_LOCAL ? VELD_SYMBOL_THREAD_LOCAL
                   : symbol->value < section->address         ? VELD_SYMBOL_OTHER
                   : section->flags & VELD_SECTION_EXECUTE    ? VELD_SYMBOL_FUNCTION
                                                              : VELD_SYMBOL_DATA;
}

static bool read_symbol(ImageReader *reader, const Nlist *entry, veld_symbol *symbol)
{
    unsigned type = entry->type & N_TYPE;
    bool is_common = type == N_UNDF && entry->value,
         is_undefined = type != N_SECT && type != N_ABS && !is_common;
    symbol->value = is_undefined || is_common ? 0 : entry->value;
    symbol->size = is_common ? entry->value : 0;
    symbol->kind = is_common ? VELD_SYMBOL_DATA : VELD_SYMBOL_OTHER;
    bool is_weak = !is_common && (entry->description & (is_undefined ? N_WEAK_REF : N_WEAK_DEF));
    symbol->flags = (entry->type & N_EXT ? VELD_SYMBOL_GLOBAL | (is_weak ? VELD_SYMBOL_WEAK : 0U) : 0U) |
                    (entry->type & N_PEXT ? VELD_SYMBOL_HIDDEN : 0U) |
                    (is_undefined ? VELD_SYMBOL_UNDEFINED : 0U) | (is_common ? VELD_SYMBOL_COMMON : 0U);
    if (type == N_SECT && (!entry->section || entry->section > reader->sections.count))
        return image_damaged(reader, "a symbol is in a section that does not exist");
    if (type == N_SECT)
        place_symbol(symbol, reader->sections.items[entry->section - 1]);
    VEC_PUSH(reader->arena, &reader->symbols, symbol);
    return true;
}

static bool read_symbol_table(ImageReader *reader)
{
    const SymtabCommand *table = reader->table;
    if (!symbol_table_fits(table, reader->bytes))
        return image_damaged(reader, "its symbol table lies outside the file");
    const char *strings =
        arena_text(reader->arena, reader->bytes.data + table->strings_offset, table->strings_size);
    reader->table_symbols = NEW_ARRAY(reader->arena, veld_symbol, table->symbol_count);
    for (uint32_t i = 0; i < table->symbol_count; i++) {
        const Nlist *entry = (const Nlist *)(reader->bytes.data + table->symbols_offset) + i;
        if (entry->name > table->strings_size)
            return image_damaged(reader, "a symbol's name lies outside its table");
        reader->table_symbols[i].name = strings + entry->name;
        if (!(entry->type & N_STAB) && !read_symbol(reader, entry, &reader->table_symbols[i]))
            return false;
    }
    return true;
}

static bool read_exports(ImageReader *reader)
{
    TrieExportList exports = {0};
    if (!export_trie_read(reader->arena, reader->exports, &exports))
        return image_damaged(reader, "its export trie is malformed");
    VEC_EACH (export, &exports) {
        bool is_elsewhere = export->flags & TRIE_REEXPORT;
        bool has_address = !is_elsewhere && (export->flags & TRIE_KIND_MASK) != TRIE_ABSOLUTE;
        veld_symbol *symbol = NEW(reader->arena, veld_symbol);
        *symbol = (veld_symbol){.name = export->name,
                                .flags = VELD_SYMBOL_GLOBAL | VELD_SYMBOL_DYNAMIC |
                                         (export->flags & TRIE_WEAK_DEFINITION ? VELD_SYMBOL_WEAK : 0U) |
                                         (is_elsewhere ? VELD_SYMBOL_UNDEFINED : 0U),
                                .value = is_elsewhere ? 0 : export->value + (has_address ? reader->base : 0)};
        for (uint32_t i = 0; has_address && i < min_u64(reader->sections.count, UINT8_MAX); i++)
            if (symbol->value - reader->sections.items[i]->address < reader->sections.items[i]->size)
                place_symbol(symbol, reader->sections.items[i]);
        VEC_PUSH(reader->arena, &reader->symbols, symbol);
    }
    return true;
}

// The assembler's own labels have no size.
static void measure_symbols(ImageReader *reader)
{
    PlacedSymbols placed = {0};
    VEC_EACH (symbol, &reader->symbols)
        if ((*symbol)->section && (*symbol)->value - (*symbol)->section->address < (*symbol)->section->size &&
            !starts_with((*symbol)->name, "ltmp"))
            VEC_PUSH(reader->arena, &placed, (veld_symbol *)*symbol);
    infer_symbol_sizes(reader->arena, &placed);
}

// ---- Relocations ----

static bool read_relocations(ImageReader *reader)
{
    static const char x86[] = "UNSIGNED SIGNED BRANCH GOT_LOAD GOT SUBTRACTOR SIGNED_1 SIGNED_2 SIGNED_4 TLV";
    static const char arm[] =
        "UNSIGNED SUBTRACTOR BRANCH26 PAGE21 PAGEOFF12 GOT_LOAD_PAGE21 GOT_LOAD_PAGEOFF12 "
        "POINTER_TO_GOT TLVP_LOAD_PAGE21 TLVP_LOAD_PAGEOFF12 ADDEND AUTHENTICATED_POINTER";
    bool is_arm = reader->file->native_machine == CPU_TYPE_ARM64;
    const char *names[16] = {0};
    for (uint32_t i = 0; i < COUNT_OF(names) && reader->file->architecture; i++)
        names[i] =
            name_of_number(reader->arena, is_arm ? "ARM64_RELOC_" : "X86_64_RELOC_", is_arm ? arm : x86, i);
    uint64_t total = 0;
    for (uint32_t i = 0; i < reader->headers.count; i++) {
        const MachSectionHeader *header = reader->headers.items[i];
        uint64_t size = (uint64_t)header->reloc_count * sizeof(RelocationInfo);
        total += size;
        if (total > reader->bytes.size ||
            (size && !range_fits(header->relocs_offset, size, reader->bytes.size)))
            return image_damaged(reader, "a section's relocations lie outside the file");
        int64_t addend = 0;
        for (uint32_t j = 0; j < header->reloc_count; j++) {
            const RelocationInfo *info =
                (const RelocationInfo *)(reader->bytes.data + header->relocs_offset) + j;
            if (is_arm && info->type == ARM64_RELOC_ADDEND) {
                addend = sign_extend(info->target, 24);
                continue;
            }
            if (info->is_external && (!reader->table || info->target >= reader->table->symbol_count))
                return image_damaged(reader, "a relocation's symbol does not exist");
            veld_relocation *relocation = NEW(reader->arena, veld_relocation);
            *relocation = (veld_relocation){reader->sections.items[i],
                                            info->offset,
                                            info->type,
                                            names[info->type],
                                            info->is_external ? &reader->table_symbols[info->target] : NULL,
                                            addend};
            VEC_PUSH(reader->arena, &reader->relocations, relocation);
            addend = 0;
        }
    }
    return true;
}

// ---- Files ----

bool is_macho_file(Bytes bytes)
{
    if (bytes.size < 8)
        return false;
    uint64_t little = load_le32(bytes.data), big = load_uint(bytes.data, 4, true);
    return little == MH_MAGIC_64 || little == MH_MAGIC || big == MH_MAGIC_64 || big == MH_MAGIC ||
           is_universal(bytes);
}

static void describe_header(const MachHeader *header, veld_file *file)
{
    MachoArch arch = macho_arch_of_cpu(header->cpu_type, header->cpu_subtype);
    uint32_t type = header->file_type;
    file->kind = type == MH_OBJECT                                                ? VELD_FILE_OBJECT
                 : type == MH_EXECUTE                                             ? VELD_FILE_EXECUTABLE
                 : type == MH_DYLIB || type == MH_BUNDLE || type == MH_DYLIB_STUB ? VELD_FILE_SHARED_LIBRARY
                                                                                  : VELD_FILE_OTHER;
    file->architecture = arch == MACHO_ARM64 ? "aarch64" : arch ? macho_arch_name(arch) : NULL;
    file->native_machine = header->cpu_type;
    file->native_flags = header->flags;
    file->address_bits = 64;
}

bool macho_read_file(Worker *worker, const char *archive, ReadDepth depth, veld_file *file)
{
    ImageReader reader = {worker,
                          &worker->arena,
                          archive ? arena_format(&worker->arena, "%s(%s)", archive, file->name) : file->name,
                          {file->data, file->size},
                          file};
    const MachHeader *header = file->data;
    if (load_le32(file->data) != MH_MAGIC_64)
        return archive ||
               diag_error(worker, 0, "%s: unsupported format: only 64-bit little-endian Mach-O is read",
                          file->name);
    if (file->size < sizeof *header)
        return image_damaged(&reader, "its header is truncated");
    describe_header(header, file);
    if (depth >= READ_DEPENDENCIES && !read_commands(&reader))
        return false;
    if (depth >= READ_SYMBOLS && ((reader.table && !read_symbol_table(&reader)) || !read_exports(&reader)))
        return false;
    measure_symbols(&reader);
    if (depth == READ_EVERYTHING && (!read_relocations(&reader) || !read_loader_fixups(&reader)))
        return false;
    file->dependencies = reader.dependencies.items;
    file->dependency_count = reader.dependencies.count;
    file->segments = reader.segments.items;
    file->segment_count = reader.segments.count;
    file->sections = reader.sections.items;
    file->section_count = reader.sections.count;
    file->symbols = reader.symbols.items;
    file->symbol_count = reader.symbols.count;
    file->relocations = reader.relocations.items;
    file->relocation_count = reader.relocations.count;
    return true;
}

bool macho_read_slices(Worker *worker, const veld_file *file, veld_file **slices, uint32_t *count)
{
    SliceTable table;
    if (!universal_read_table(worker, file->name, (Bytes){file->data, file->size}, 0, &table))
        return false;
    *count = table.count;
    *slices = NEW_ARRAY(&worker->arena, veld_file, table.count);
    for (uint32_t i = 0; i < table.count; i++) {
        const UniversalSlice *slice = &table.slices[i];
        MachoArch arch = macho_arch_of_cpu(slice->cpu_type, slice->cpu_subtype);
        (*slices)[i] = (veld_file){.name = arch ? macho_arch_name(arch)
                                                : arena_format(&worker->arena, "cpu %u", slice->cpu_type),
                                   .data = slice->bytes.data,
                                   .size = slice->bytes.size};
    }
    return true;
}
