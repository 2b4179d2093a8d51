#include "macho/input/object.h"

#include "base/diag.h"
#include "base/reader.h"

#define MOST_SECTIONS 255
#define LARGEST_ALIGN_LOG2 28

static const MachHeader *object_header(Bytes bytes)
{
    const MachHeader *header = (const MachHeader *)bytes.data;
    return bytes.size >= sizeof *header && header->magic == MH_MAGIC_64 && header->file_type == MH_OBJECT
               ? header
               : NULL;
}

static const void *find_command(Bytes bytes, uint32_t kind)
{
    CommandCursor cursor = object_header(bytes) ? macho_command_cursor(bytes) : (CommandCursor){0};
    const LoadCommand *command;
    while ((command = macho_next_command(&cursor)) && command->command != kind) {
    }
    return command;
}

// An object for both macOS and Mac Catalyst has two commands; the `preferred` platform's counts.
static ObjectTarget read_target(Bytes bytes, uint32_t preferred)
{
    const MachHeader *header = object_header(bytes);
    ObjectTarget target = {macho_arch_of_cpu(header->cpu_type, header->cpu_subtype)};
    CommandCursor cursor = macho_command_cursor(bytes);
    for (const LoadCommand *command; (command = macho_next_command(&cursor));) {
        BuildVersion build = macho_build_version(command, target.arch);
        if (build.platform && (!target.build.platform || build.platform == preferred))
            target.build = build;
    }
    return target;
}

bool macho_peek_target(Bytes bytes, ObjectTarget *target)
{
    if (!object_header(bytes))
        return false;
    *target = read_target(bytes, 0);
    return true;
}

bool macho_peek_objc(Bytes bytes)
{
    const SegmentCommand *segment = find_command(bytes, LC_SEGMENT_64);
    for (uint32_t i = 0; segment && i < segment->section_count; i++) {
        const char *name = ((const MachSectionHeader *)(segment + 1))[i].name;
        if (starts_with(name, "__objc_classlist") || starts_with(name, "__objc_catlist") ||
            starts_with(name, "__swift"))
            return true;
    }
    return false;
}

// A name that starts within this many bytes of a string table also ends there.
static uint32_t terminated_size(const char *strings, uint32_t size)
{
    while (size && strings[size - 1])
        size--;
    return size;
}

TextList macho_peek_data_names(Arena *arena, Bytes bytes)
{
    TextList names = {0};
    const SegmentCommand *segment = find_command(bytes, LC_SEGMENT_64);
    const SymtabCommand *table = find_command(bytes, LC_SYMTAB);
    if (!segment || !table || !symbol_table_fits(table, bytes))
        return names;
    const char *strings = (const char *)bytes.data + table->strings_offset;
    uint32_t strings_size = terminated_size(strings, table->strings_size);
    const Nlist *entry = (const Nlist *)(bytes.data + table->symbols_offset);
    for (uint32_t i = 0; i < table->symbol_count; i++, entry++)
        if (nlist_is_global(entry) && nlist_is(entry, N_SECT) && entry->name < strings_size &&
            entry->section && entry->section <= segment->section_count &&
            !macho_is_code(((const MachSectionHeader *)(segment + 1))[entry->section - 1].flags))
            VEC_PUSH(arena, &names, strings + entry->name);
    return names;
}

bool macho_damaged(Worker *worker, const MachoFile *file, const char *cause)
{
    return diag_error(worker, DIAG_ORDER(file->number, 0), "%s: damaged object file: %s", file->name, cause);
}

static SectionRole role_of(const MachoSection *section)
{
    if (section_is(section, "__LD", "__compact_unwind") || section_is(section, "__TEXT", "__eh_frame"))
        return ROLE_UNWIND;
    if ((section->flags & S_ATTR_DEBUG) || same_text(section->segment_name, "__DWARF") ||
        same_text(section->segment_name, "__LLVM") || same_text(section->segment_name, "__LD") ||
        same_text(section->name, "__llvm_addrsig") || same_text(section->name, "__objc_imageinfo"))
        return ROLE_IGNORED;
    switch (section->flags & SECTION_TYPE) {
    case S_CSTRING_LITERALS:
    case S_4BYTE_LITERALS:
    case S_8BYTE_LITERALS:
    case S_16BYTE_LITERALS:
        return section->header->reloc_count ? ROLE_PLAIN : ROLE_LITERALS;
    default:
        return ROLE_PLAIN;
    }
}

static bool is_linkable(uint32_t type)
{
    return type <= S_THREAD_LOCAL_INIT_FUNCTION_POINTERS && type != S_NON_LAZY_SYMBOL_POINTERS &&
           type != S_LAZY_SYMBOL_POINTERS && type != S_SYMBOL_STUBS && type != S_LAZY_DYLIB_SYMBOL_POINTERS &&
           type != S_THREAD_LOCAL_VARIABLE_POINTERS;
}

static bool read_section(Worker *worker, MachoFile *file, const MachSectionHeader *header,
                         MachoSection *section)
{
    *section = (MachoSection){.align_log2 = (uint8_t)header->align_log2,
                              .flags = header->flags,
                              .file = file,
                              .header = header,
                              .address = header->address,
                              .size = header->size};
    memcpy(section->segment_name, header->segment_name, strnlen(header->segment_name, MACHO_NAME_SIZE));
    memcpy(section->name, header->name, strnlen(header->name, MACHO_NAME_SIZE));
    section->role = (uint8_t)role_of(section);
    bool is_zeros = macho_is_zerofill(header->flags);
    if (!is_zeros && !range_fits(header->offset, header->size, file->bytes.size))
        return macho_damaged(worker, file, "a section lies outside the file");
    if (header->reloc_count &&
        (is_zeros || !range_fits(header->relocs_offset,
                                 (uint64_t)header->reloc_count * sizeof(RelocationInfo), file->bytes.size)))
        return macho_damaged(worker, file, "a section's relocations lie outside the file");
    if (is_zeros && (section->role != ROLE_PLAIN || macho_is_code(header->flags)))
        return macho_damaged(worker, file, "a section that must have contents has none");
    section->data = is_zeros ? NULL : file->bytes.data + header->offset;
    const char *problem = section->role == ROLE_IGNORED                ? NULL
                          : header->align_log2 > LARGEST_ALIGN_LOG2    ? "alignment"
                          : header->size > UINT32_MAX                  ? "size (4 GiB or more)"
                          : !is_linkable(header->flags & SECTION_TYPE) ? "type"
                                                                       : NULL;
    return !problem ||
           diag_error(worker, DIAG_ORDER(file->number, 0), "%s: section %s,%s has an unsupported %s",
                      file->name, section->segment_name, section->name, problem);
}

static bool read_sections(Worker *worker, MachoFile *file, const SegmentCommand *segment)
{
    if (file->sections || segment->section_count > MOST_SECTIONS)
        return macho_damaged(worker, file, "it has more than one segment, or more than 255 sections");
    file->section_count = segment->section_count;
    file->sections = NEW_ARRAY(&worker->arena, MachoSection, file->section_count);
    for (uint32_t i = 0; i < file->section_count; i++)
        if (!read_section(worker, file, (const MachSectionHeader *)(segment + 1) + i, &file->sections[i]))
            return false;
    return true;
}

static bool read_symbols(Worker *worker, MachoFile *file, const SymtabCommand *table)
{
    if (!symbol_table_fits(table, file->bytes))
        return macho_damaged(worker, file, "its symbol table lies outside the file");
    file->nlists = (const Nlist *)(file->bytes.data + table->symbols_offset);
    file->symbol_count = table->symbol_count;
    file->strings = (const char *)file->bytes.data + table->strings_offset;
    file->strings_size = terminated_size(file->strings, table->strings_size);
    return true;
}

static const char *symbol_problem(const MachoFile *file, const Nlist *entry)
{
    if (entry->name >= file->strings_size || (nlist_is(entry, N_INDR) && entry->value >= file->strings_size))
        return "a symbol's name lies outside its table";
    if (entry->type & N_STAB)
        return NULL;
    if (nlist_is(entry, N_SECT)) {
        if (!entry->section || entry->section > file->section_count)
            return "a symbol is in a section that does not exist";
        const MachoSection *section = &file->sections[entry->section - 1];
        return entry->value - section->address > section->size ? "a symbol lies outside its section" : NULL;
    }
    bool is_known = nlist_is(entry, N_ABS) ||
                    (nlist_is_global(entry) && (nlist_is(entry, N_UNDF) || nlist_is(entry, N_INDR)));
    return is_known ? NULL : "a symbol is of an unknown type";
}

static bool read_linker_option(Worker *worker, MachoFile *file, const LinkerOptionCommand *command)
{
    Reader reader =
        reader_over((Bytes){(const uint8_t *)(command + 1), command->size - sizeof *command}, false);
    TextList words = {0};
    for (uint32_t i = 0; i < command->count && !reader.overrun; i++)
        VEC_PUSH(&worker->arena, &words, read_text(&reader));
    VEC_PUSH(&worker->arena, &file->linker_options, words);
    return !reader.overrun || macho_damaged(worker, file, "a linker option is truncated");
}

static bool read_command(Worker *worker, MachoFile *file, const LoadCommand *command)
{
    switch (command->command) {
    case LC_SEGMENT_64:
        return read_sections(worker, file, (const SegmentCommand *)command);
    case LC_SYMTAB:
        return read_symbols(worker, file, (const SymtabCommand *)command);
    case LC_LINKER_OPTION:
        return read_linker_option(worker, file, (const LinkerOptionCommand *)command);
    case LC_DATA_IN_CODE: {
        FileRange range = ((const LinkeditCommand *)command)->data;
        if (!range_fits(range.offset, range.size, file->bytes.size))
            return macho_damaged(worker, file, "its table of data in code lies outside the file");
        file->data_in_code = (Bytes){file->bytes.data + range.offset, range.size};
        return true;
    }
    default:
        return true;
    }
}

static bool refuse_format(Worker *worker, const MachoFile *file)
{
    Bytes bytes = file->bytes;
    uint32_t magic = bytes.size >= 4 ? load_le32(bytes.data) : 0;
    const char *cause = !bytes.size                          ? "the file is empty"
                        : magic == MH_MAGIC                  ? "32-bit Mach-O is unsupported"
                        : bytes_start_with(bytes, "\177ELF") ? "an ELF file cannot be part of a Mach-O link"
                        : magic != MH_MAGIC_64 ? "not a Mach-O object file, archive or dynamic library"
                        : bytes.size < sizeof(MachHeader) ? "damaged object file: its header is truncated"
                                                          : "this kind of Mach-O file cannot be linked";
    return diag_error(worker, DIAG_ORDER(file->number, 0), "%s: %s", file->name, cause);
}

bool macho_leave_out(const MachoLink *link, Worker *worker, const MachoFile *file, MachoArch arch)
{
    darwin_leave_out(worker, link->options, DIAG_ORDER(file->number, 0), file->name,
                     arena_format(&worker->arena, "it is for %s, and the link is for %s",
                                  arch ? macho_arch_name(arch) : "another processor",
                                  macho_arch_name(link->target.arch)));
    return false;
}

static bool check_target(const MachoLink *link, Worker *worker, const MachoFile *file)
{
    ObjectTarget target = read_target(file->bytes, link->target.platform);
    if (target.arch != link->target.arch)
        return macho_leave_out(link, worker, file, target.arch);
    return apple_check_object(worker, &link->target, file->name, target.build.platform,
                              target.build.min_version, DIAG_ORDER(file->number, 0));
}

bool macho_read_object(const MachoLink *link, Worker *worker, MachoFile *file)
{
    const MachHeader *header = object_header(file->bytes);
    if (!header)
        return refuse_format(worker, file);
    if (!check_target(link, worker, file))
        return false;
    file->splits_at_symbols = header->flags & MH_SUBSECTIONS_VIA_SYMBOLS;
    CommandCursor cursor = macho_command_cursor(file->bytes);
    for (const LoadCommand *command; (command = macho_next_command(&cursor));)
        if (!read_command(worker, file, command))
            return false;
    if (cursor.is_damaged)
        return macho_damaged(worker, file, macho_command_damage(&worker->arena, &cursor));
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const char *problem = symbol_problem(file, &file->nlists[i]);
        if (problem)
            return macho_damaged(worker, file, problem);
    }
    return true;
}
