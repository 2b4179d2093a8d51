#include "pe/input/object.h"

#include "passes/archive_index.h"
#include "pe/arch/target.h"
#include "pe/resources/resources.h"

#define MEMBERS_TO_SAMPLE 4

static bool is_big_object(Bytes bytes)
{
    const CoffBigHeader *header = (const CoffBigHeader *)bytes.data;
    return bytes.size >= sizeof *header && !header->zero && header->all_ones == UINT16_MAX &&
           header->version >= 2 && memcmp(header->class_id, COFF_BIG_CLASS, sizeof header->class_id) == 0;
}

PeIdentity pe_identify(Bytes bytes)
{
    if (is_archive(bytes))
        return (PeIdentity){PE_CONTENT_ARCHIVE};
    if (is_bitcode(bytes))
        return (PeIdentity){PE_CONTENT_BITCODE};
    if (is_res_file(bytes))
        return (PeIdentity){PE_CONTENT_RESOURCES};
    if (bytes.size < sizeof(CoffHeader))
        return (PeIdentity){PE_CONTENT_UNKNOWN};
    if (is_pe_image(bytes)) {
        uint32_t start = load_le32(bytes.data + PE_SIGNATURE_POINTER);
        if (range_fits(start, 4 + sizeof(CoffHeader), bytes.size))
            return (PeIdentity){PE_CONTENT_IMAGE, ((const CoffHeader *)(bytes.data + start + 4))->machine};
    }
    const CoffImportHeader *import = (const CoffImportHeader *)bytes.data;
    if (!import->zero && import->all_ones == UINT16_MAX)
        return (PeIdentity){is_big_object(bytes) ? PE_CONTENT_OBJECT
                            : import->version    ? PE_CONTENT_UNKNOWN
                                                 : PE_CONTENT_IMPORT,
                            import->machine};
    const CoffHeader *header = (const CoffHeader *)bytes.data;
    bool is_object = coff_is_known_machine(header->machine) ||
                     (!header->machine && header->section_count && !header->optional_header_size);
    return is_object ? (PeIdentity){PE_CONTENT_OBJECT, header->machine} : (PeIdentity){PE_CONTENT_UNKNOWN};
}

static uint16_t archive_machine(Worker *worker, const Archive *archive)
{
    uint64_t offset = archive->first_member;
    ArchiveMember member;
    for (int i = 0; i < MEMBERS_TO_SAMPLE && offset < archive->file.bytes.size; i++, offset = member.next) {
        if (!archive_load_member(worker, archive, offset, 0, &member))
            break;
        if (pe_identify(member.bytes).machine)
            return pe_identify(member.bytes).machine;
    }
    return COFF_MACHINE_NONE;
}

uint16_t pe_machine_of(Worker *worker, const MappedFile *file)
{
    Archive archive;
    if (!is_archive(file->bytes))
        return pe_identify(file->bytes).machine;
    return archive_open(worker, file, 0, &archive) ? archive_machine(worker, &archive) : COFF_MACHINE_NONE;
}

bool pe_file_error(Worker *worker, const PeFile *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&worker->arena, format, arguments);
    va_end(arguments);
    return diag_error(worker, DIAG_ORDER(file->id, 0), "%s: %s", pe_file_name(&worker->arena, file), text);
}

bool pe_check_machine(const PeLink *link, Worker *worker, const PeFile *file, uint16_t machine)
{
    if (!machine || (link->target && machine == link->target->machine))
        return true;
    if (machine == COFF_MACHINE_ARM64EC || machine == COFF_MACHINE_ARM64X)
        return pe_file_error(worker, file, "%s is not supported; build for plain ARM64",
                             machine == COFF_MACHINE_ARM64X ? "ARM64X" : "ARM64EC");
    const PeTarget *other = pe_target_by_machine(machine);
    if (!other || !link->target)
        return pe_file_error(worker, file, "unsupported COFF machine 0x%x", machine);
    return pe_file_error(worker, file, "is for %s, which is incompatible with %s", other->emulation,
                         link->target->emulation);
}

// The string table follows the symbols, and counts its own length field.
static bool find_strings(Worker *worker, PeFile *file, uint64_t start)
{
    if (!range_fits(start, 4, file->bytes.size))
        return true;
    uint32_t size = load_le32(file->bytes.data + start);
    if (size <= 4)
        return true;
    if (!range_fits(start, size, file->bytes.size) || file->bytes.data[start + size - 1])
        return pe_file_error(worker, file, "damaged: the string table is truncated");
    file->strings = (Bytes){file->bytes.data + start, size};
    return true;
}

bool pe_open_object(const PeLink *link, Worker *worker, PeFile *file)
{
    Bytes bytes = file->bytes;
    uint64_t headers, symbols;
    if (!pe_check_machine(link, worker, file, pe_identify(bytes).machine))
        return false;
    if (is_big_object(bytes)) {
        const CoffBigHeader *header = (const CoffBigHeader *)bytes.data;
        headers = sizeof *header;
        symbols = header->symbols_offset;
        file->section_count = header->section_count;
        file->symbol_count = header->symbol_count;
        file->symbol_size = sizeof(CoffBigSymbol);
    } else {
        const CoffHeader *header = (const CoffHeader *)bytes.data;
        headers = sizeof *header + header->optional_header_size;
        symbols = header->symbols_offset;
        file->section_count = header->section_count;
        file->symbol_count = header->symbol_count;
        file->symbol_size = sizeof(CoffSymbol);
    }
    uint64_t symbols_size = (uint64_t)file->symbol_count * file->symbol_size;
    if (!range_fits(headers, (uint64_t)file->section_count * sizeof(CoffSection), bytes.size))
        return pe_file_error(worker, file, "damaged: the section table is truncated");
    if (!range_fits(symbols, symbols_size, bytes.size))
        return pe_file_error(worker, file, "damaged: the symbol table is truncated");
    file->headers = (const CoffSection *)(bytes.data + headers);
    file->symbols = bytes.data + symbols;
    return !symbols || find_strings(worker, file, symbols + symbols_size);
}

const char *pe_section_name(Arena *arena, const PeFile *file, uint32_t number)
{
    const char *field = pe_section_header(file, number)->name;
    if (field[0] != '/')
        return field[COFF_NAME_SIZE - 1] ? arena_text(arena, field, COFF_NAME_SIZE) : field;
    uint64_t offset = coff_long_name_offset(field);
    return offset < file->strings.size ? (const char *)file->strings.data + offset : "";
}

Bytes pe_section_contents(const PeFile *file, uint32_t number)
{
    const CoffSection *header = pe_section_header(file, number);
    if (!header->offset || !range_fits(header->offset, header->size, file->bytes.size))
        return (Bytes){0};
    return (Bytes){file->bytes.data + header->offset, header->size};
}

bool pe_read_relocs(const PeFile *file, uint32_t number, PeSection *section)
{
    const CoffSection *header = pe_section_header(file, number);
    uint64_t start = header->relocs_offset, count = header->reloc_count;
    if (UNLIKELY((header->flags & COFF_SECTION_MANY_RELOCS) && count == UINT16_MAX)) {
        if (!range_fits(start, sizeof(CoffReloc), file->bytes.size))
            return false;
        count = (uint32_t)(load_le32(file->bytes.data + start) - 1);
        start += sizeof(CoffReloc);
    }
    if (count && !range_fits(start, count * sizeof(CoffReloc), file->bytes.size))
        return false;
    section->relocs = (const CoffReloc *)(file->bytes.data + (count ? start : 0));
    section->reloc_count = (uint32_t)count;
    return true;
}

uint32_t pe_find_section(Arena *arena, const PeFile *file, const char *name)
{
    bool is_short = strlen(name) <= COFF_NAME_SIZE;
    for (uint32_t number = 1; number <= file->section_count; number++)
        if (is_short ? strncmp(pe_section_header(file, number)->name, name, COFF_NAME_SIZE) == 0
                     : same_text(pe_section_name(arena, file, number), name))
            return number;
    return 0;
}
