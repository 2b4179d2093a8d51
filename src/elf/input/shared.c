#include "elf/input/shared.h"

#include "base/reader.h"
#include "elf/input/elf_file.h"
#include "elf/input/headerless.h"

typedef struct {
    const Link *link;
    Worker *worker;
    InputFile *file;
    Bytes table, names;
} TableReader;

// Opens the section of this type with its string table. `table` is empty if there is none.
static bool open_table(TableReader *reader, uint32_t type)
{
    uint32_t index = elf_find_section(reader->file, type);
    reader->table = (Bytes){reader->file->bytes.data, 0};
    return !index || (elf_section_bytes(reader->worker, reader->file, index, &reader->table) &&
                      elf_string_table(reader->worker, reader->file, reader->file->headers[index].link,
                                       &reader->names));
}

static Reader record_at(const TableReader *reader, uint64_t offset)
{
    Reader record = reader_over(reader->table, reader->link->form.big_endian);
    reader_skip(&record, offset);
    return record;
}

static bool read_dynamic_section(TableReader *reader)
{
    SharedLibrary *shared = reader->file->shared;
    unsigned word = elf_word_size(reader->link->form);
    if (!open_table(reader, SHT_DYNAMIC))
        return false;
    for (Reader entries = record_at(reader, 0);;) {
        uint64_t tag = read_uint(&entries, word), value = read_uint(&entries, word);
        if (tag == DT_NULL || entries.overrun)
            return true;
        if (tag == DT_SONAME && *name_in_table(reader->names, value))
            shared->soname = name_in_table(reader->names, value);
        else if (tag == DT_NEEDED)
            VEC_PUSH(&reader->worker->arena, &shared->needed, name_in_table(reader->names, value));
        else if (tag == DT_RUNPATH || (tag == DT_RPATH && !shared->run_path))
            shared->run_path = name_in_table(reader->names, value);
        else if (tag == DT_AUDIT && *name_in_table(reader->names, value))
            shared->audit = name_in_table(reader->names, value);
        else if (tag == DT_FLAGS_1 && (value & DF_1_PIE))
            shared->is_executable = true;
        if (shared->is_executable && !reader->file->just_symbols)
            return file_error(reader->worker, reader->file, "an executable cannot be an input to a link");
    }
}

static void name_version(TableReader *reader, uint64_t index, uint64_t name)
{
    TextList *names = &reader->file->shared->version_names;
    index &= VERSION_HIDDEN - 1;
    while (names->count <= index)
        VEC_PUSH(&reader->worker->arena, names, NULL);
    names->items[index] = name_in_table(reader->names, name);
}

static bool read_version_definitions(TableReader *reader)
{
    if (!open_table(reader, SHT_GNU_verdef))
        return false;
    for (uint64_t offset = 0, next = reader->table.size; next; offset += next) {
        Reader record = record_at(reader, offset + offsetof(Elf64_Verdef, vd_ndx));
        uint64_t index = read_uint(&record, 2);
        reader_skip(&record, 6);
        Reader first_name = record_at(reader, offset + read_uint(&record, 4));
        next = read_uint(&record, 4);
        name_version(reader, index, read_uint(&first_name, 4));
        if (record.overrun || first_name.overrun)
            return file_error(reader->worker, reader->file, "damaged: a version definition is out of range");
    }
    return true;
}

static bool read_version_needs(TableReader *reader)
{
    if (!open_table(reader, SHT_GNU_verneed))
        return false;
    // Well-formed records do not overlap, which bounds the walk.
    uint64_t records_left = reader->table.size / sizeof(Elf64_Vernaux);
    for (uint64_t offset = 0, next = reader->table.size; next; offset += next) {
        Reader need = record_at(reader, offset + offsetof(Elf64_Verneed, vn_aux));
        uint64_t step = read_uint(&need, 4);
        next = read_uint(&need, 4);
        for (uint64_t at = offset + step; step && !need.overrun; at += step) {
            Reader version = record_at(reader, at + offsetof(Elf64_Vernaux, vna_other));
            uint64_t index = read_uint(&version, 2);
            name_version(reader, index, read_uint(&version, 4));
            step = read_uint(&version, 4);
            need.overrun = version.overrun || !records_left--;
        }
        if (need.overrun)
            return file_error(reader->worker, reader->file, "damaged: a version requirement is out of range");
    }
    return true;
}

static bool read_symbol_versions(TableReader *reader)
{
    InputFile *file = reader->file;
    uint32_t index = elf_find_section(file, SHT_GNU_versym);
    Bytes versions;
    if (!index)
        return true;
    if (!elf_section_bytes(reader->worker, file, index, &versions))
        return false;
    if (versions.size / 2 < file->symbol_count && file->symbol_count > 1)
        return file_error(reader->worker, file, "damaged: .gnu.version is shorter than .dynsym");
    file->shared->symbol_versions = versions.data;
    return read_version_definitions(reader) && read_version_needs(reader);
}

static bool read_segments(const Link *link, Worker *worker, InputFile *file)
{
    ElfHeader header = elf_decode_header(link->form, file->bytes.data);
    size_t size = elf_segment_size(link->form);
    if (!range_fits(header.program_headers, header.program_header_count * size, file->bytes.size))
        return file_error(worker, file, "truncated or damaged: the program headers lie outside the file");
    for (size_t i = 0; i < header.program_header_count; i++)
        VEC_PUSH(&worker->arena, &file->shared->segments,
                 elf_decode_segment(link->form, file->bytes.data + header.program_headers + i * size));
    return true;
}

bool shared_open(const Link *link, Worker *worker, InputFile *file, const char *default_soname)
{
    file->shared = NEW(&worker->arena, SharedLibrary);
    file->shared->soname = default_soname;
    file->shared->is_needed = !file->state.as_needed;
    TableReader reader = {link, worker, file};
    return elf_read_headers(link, worker, file, ET_DYN) && read_segments(link, worker, file) &&
           (file->headers || headers_from_segments(link, worker, file)) &&
           elf_read_symbols(link, worker, file, elf_find_section(file, SHT_DYNSYM)) &&
           read_dynamic_section(&reader) && read_symbol_versions(&reader);
}

const char *shared_version_name(const Link *link, const InputFile *file, uint32_t index)
{
    const TextList *names = &file->shared->version_names;
    uint32_t version = shared_symbol_version(link, file, index) & (VERSION_HIDDEN - 1);
    return version > VER_NDX_GLOBAL && version < names->count ? names->items[version] : NULL;
}

bool shared_address_is_read_only(const InputFile *file, uint64_t address)
{
    VEC_EACH (segment, &file->shared->segments)
        if ((segment->type == PT_GNU_RELRO || (segment->type == PT_LOAD && !(segment->flags & PF_W))) &&
            address - segment->address < segment->memory_size)
            return true;
    return false;
}
