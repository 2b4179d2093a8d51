#include "elf/input/headerless.h"

#include "base/reader.h"
#include "elf/input/shared.h"
#include "elf/target.h"

enum { DYNAMIC = 1, NAMES, SYMBOLS, VERSIONS, DEFINITIONS, NEEDS, GNU_HASH, SYSV_HASH, HEADER_COUNT };

static const struct {
    uint32_t tag, type;
} tables[HEADER_COUNT] = {
    [NAMES] = {DT_STRTAB, SHT_STRTAB},        [SYMBOLS] = {DT_SYMTAB, SHT_DYNSYM},
    [VERSIONS] = {DT_VERSYM, SHT_GNU_versym}, [DEFINITIONS] = {DT_VERDEF, SHT_GNU_verdef},
    [NEEDS] = {DT_VERNEED, SHT_GNU_verneed},  [GNU_HASH] = {DT_GNU_HASH, SHT_GNU_HASH},
    [SYSV_HASH] = {DT_HASH, SHT_HASH},
};

// Most tables' sizes are not recorded, so one is taken to run to the end of its segment.
static ElfSection table_at(const InputFile *file, uint32_t type, uint64_t address)
{
    VEC_EACH (segment, &file->shared->segments) {
        uint64_t skipped = address - segment->address;
        if (segment->type == PT_LOAD && skipped < segment->file_size)
            return (ElfSection){0, type, .offset = segment->offset + skipped,
                                .size = segment->file_size - skipped, .link = NAMES};
    }
    return (ElfSection){0};
}

static Reader contents_of(const Link *link, const InputFile *file, const ElfSection *header)
{
    Reader reader = reader_over(file->bytes, link->form.big_endian);
    reader_skip(&reader, header->offset);
    reader.left = min_u64(reader.left, header->size);
    return reader;
}

// The last symbol ends the chain that starts last. Returns 0 if the table is damaged.
static uint64_t count_by_gnu_hash(const Link *link, Reader reader)
{
    uint64_t buckets = read_uint(&reader, 4), first = read_uint(&reader, 4), last = 0;
    reader_skip(&reader, read_uint(&reader, 4) * elf_word_size(link->form) + 4);
    while (buckets-- && !reader.overrun)
        last = max_u64(last, read_uint(&reader, 4));
    if (last < first)
        return reader.overrun ? 0 : first;
    reader_skip(&reader, 4 * (last - first));
    while (!(read_uint(&reader, 4) & 1) && !reader.overrun)
        last++;
    return reader.overrun ? 0 : last + 1;
}

static uint64_t count_symbols(const Link *link, const InputFile *file, const ElfSection *headers)
{
    if (headers[GNU_HASH].type)
        return count_by_gnu_hash(link, contents_of(link, file, &headers[GNU_HASH]));
    Reader reader = contents_of(link, file, &headers[SYSV_HASH]);
    unsigned entry_size = link->target->has_wide_hash_table ? 8 : 4;
    reader_skip(&reader, entry_size);
    return read_uint(&reader, entry_size);
}

bool headers_from_segments(const Link *link, Worker *worker, InputFile *file)
{
    ElfSection *headers = NEW_ARRAY(&worker->arena, ElfSection, HEADER_COUNT);
    VEC_EACH (segment, &file->shared->segments)
        if (segment->type == PT_DYNAMIC)
            headers[DYNAMIC] = (ElfSection){0, SHT_DYNAMIC, .offset = segment->offset,
                                            .size = segment->file_size, .link = NAMES};
    unsigned word = elf_word_size(link->form);
    uint64_t names_size = 0;
    for (Reader entries = contents_of(link, file, &headers[DYNAMIC]);;) {
        uint64_t tag = read_uint(&entries, word), value = read_uint(&entries, word);
        if (tag == DT_NULL)
            break;
        names_size = tag == DT_STRSZ ? value : names_size;
        for (size_t i = NAMES; i < HEADER_COUNT; i++)
            if (tables[i].tag == tag)
                headers[i] = table_at(file, tables[i].type, value);
    }
    headers[NAMES].size = names_size;
    headers[SYMBOLS].size = count_symbols(link, file, headers) * elf_symbol_size(link->form);
    file->headers = headers;
    file->header_count = HEADER_COUNT;
    file->shared->is_headerless = true;
    return (headers[NAMES].type && headers[SYMBOLS].type && headers[SYMBOLS].size) ||
           file_error(worker, file,
                      "has no section headers, and its dynamic segment gives no whole symbol table");
}
