#include "macho/universal.h"

#include "base/diag.h"
#include "base/output_file.h"
#include "base/reader.h"
#include "macho/format.h"

// The table is big-endian.
#define TABLE_HEADER_SIZE 8
#define TABLE_ENTRY_SIZE 20

bool is_universal(Bytes bytes)
{
    uint64_t magic = bytes.size >= TABLE_HEADER_SIZE ? load_uint(bytes.data, 4, true) : 0;
    return (magic == FAT_MAGIC || magic == FAT_MAGIC_64) && load_uint(bytes.data + 4, 4, true) <= MOST_SLICES;
}

bool universal_read_table(Worker *worker, const char *path, Bytes bytes, uint64_t order, SliceTable *table)
{
    Reader reader = reader_over(bytes, true);
    unsigned word = read_uint(&reader, 4) == FAT_MAGIC_64 ? 8 : 4;
    *table = (SliceTable){.count = (uint32_t)read_uint(&reader, 4)};
    for (uint32_t i = 0; i < table->count; i++) {
        uint32_t cpu_type = (uint32_t)read_uint(&reader, 4), cpu_subtype = (uint32_t)read_uint(&reader, 4);
        uint64_t offset = read_uint(&reader, word), size = read_uint(&reader, word);
        reader_skip(&reader, word); // its alignment
        if (reader.overrun || !range_fits(offset, size, bytes.size))
            return diag_error(worker, order, "%s: damaged universal file: a slice lies past its end", path);
        table->slices[i] = (UniversalSlice){cpu_type, cpu_subtype, {bytes.data + offset, size}};
    }
    return true;
}

// 2 for the very processor, 1 for one that can stand in for it, and 0 for any other.
static unsigned suitability(const UniversalSlice *slice, MachoArch arch)
{
    MachoArch found = macho_arch_of_cpu(slice->cpu_type, slice->cpu_subtype);
    if (!found || (arch && found != arch))
        return 0;
    return found == MACHO_X86_64 && (slice->cpu_subtype & ~CPU_SUBTYPE_MASK) == CPU_SUBTYPE_X86_64_H ? 1 : 2;
}

bool universal_select(Worker *worker, const DarwinOptions *options, MappedFile *file, MachoArch arch,
                      uint64_t order)
{
    if (!is_universal(file->bytes))
        return true;
    SliceTable table;
    if (!universal_read_table(worker, file->path, file->bytes, order, &table))
        return false;
    unsigned best = 0;
    for (const UniversalSlice *slice = table.slices; slice < table.slices + table.count; slice++) {
        if (suitability(slice, arch) > best) {
            best = suitability(slice, arch);
            file->bytes = slice->bytes;
        }
    }
    if (!best)
        darwin_leave_out(worker, options, order, file->path,
                         arena_format(&worker->arena, "it is a universal file with no slice for %s",
                                      arch ? macho_arch_name(arch) : "x86_64, arm64 or arm64e"));
    return best;
}

bool universal_write(Worker *worker, const char *path, const Bytes *slices, uint32_t count, bool executable)
{
    uint8_t *table = arena_alloc(&worker->arena, TABLE_HEADER_SIZE + (size_t)count * TABLE_ENTRY_SIZE, 8);
    const uint8_t *zeros = arena_alloc(&worker->arena, macho_page_size(MACHO_ARM64), 8);
    uint64_t *offsets = NEW_ARRAY(&worker->arena, uint64_t, count);
    uint64_t table_size = TABLE_HEADER_SIZE + (uint64_t)count * TABLE_ENTRY_SIZE, size = table_size;
    store_uint(table, FAT_MAGIC, 4, true);
    store_uint(table + 4, count, 4, true);
    for (size_t i = 0; i < count; i++) {
        uint32_t cpu_type = load_le32(slices[i].data + 4), cpu_subtype = load_le32(slices[i].data + 8);
        // A slice starts on a page of its own processor, so that it can be mapped in place.
        uint64_t page_size = macho_page_size(macho_arch_of_cpu(cpu_type, cpu_subtype));
        offsets[i] = align_up(size, page_size);
        size = offsets[i] + slices[i].size;
        const uint64_t fields[] = {cpu_type, cpu_subtype, offsets[i], slices[i].size,
                                   (unsigned)__builtin_ctzll(page_size)};
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            store_uint(table + TABLE_HEADER_SIZE + i * TABLE_ENTRY_SIZE + 4 * j, fields[j], 4, true);
    }
    if (size > UINT32_MAX)
        return diag_error(worker, 0, "%s would pass the 4 GiB limit of a universal file", path);

    OutputFile output;
    if (!output_open(worker, &output, path, size, executable))
        return false;
    output_write(&output, 0, table, table_size);
    for (uint64_t i = 0, end = table_size; i < count; end = offsets[i] + slices[i].size, i++) {
        output_write(&output, end, zeros, offsets[i] - end);
        output_write(&output, offsets[i], slices[i].data, slices[i].size);
    }
    return output_commit(worker, &output);
}
