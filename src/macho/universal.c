#include "macho/universal.h"

#include "base/diag.h"
#include "base/output_file.h"
#include "base/reader.h"
#include "macho/format.h"

// The table is big-endian.
#define TABLE_HEADER_SIZE 8
#define TABLE_ENTRY_SIZE 20
// A Java class file has the same magic, and then a version of at least 45.
#define MOST_SLICES 44

bool is_universal(Bytes bytes)
{
    uint64_t magic = bytes.size >= TABLE_HEADER_SIZE ? load_uint(bytes.data, 4, true) : 0;
    return (magic == FAT_MAGIC || magic == FAT_MAGIC_64) && load_uint(bytes.data + 4, 4, true) <= MOST_SLICES;
}

// 2 for the very processor, 1 for one that can stand in for it, and 0 for any other.
static unsigned suitability(uint32_t cpu_type, uint32_t cpu_subtype, MachoArch arch)
{
    MachoArch found = macho_arch_of_cpu(cpu_type, cpu_subtype);
    if (!found || (arch && found != arch))
        return 0;
    return found == MACHO_X86_64 && (cpu_subtype & ~CPU_SUBTYPE_MASK) == CPU_SUBTYPE_X86_64_H ? 1 : 2;
}

SliceOutcome universal_select(Worker *worker, const DarwinOptions *options, MappedFile *file, MachoArch arch,
                              uint64_t order)
{
    if (!is_universal(file->bytes))
        return SLICE_FOUND;
    Reader table = reader_over(file->bytes, true);
    unsigned word = read_uint(&table, 4) == FAT_MAGIC_64 ? 8 : 4, best = 0;
    Bytes chosen = {0};
    for (uint64_t left = read_uint(&table, 4); left; left--) {
        uint32_t cpu_type = (uint32_t)read_uint(&table, 4), cpu_subtype = (uint32_t)read_uint(&table, 4);
        uint64_t offset = read_uint(&table, word), size = read_uint(&table, word);
        reader_skip(&table, word);
        if (table.overrun || !range_fits(offset, size, file->bytes.size)) {
            diag_error(worker, order, "%s: damaged universal file: a slice lies past its end", file->path);
            return SLICE_DAMAGED;
        }
        if (suitability(cpu_type, cpu_subtype, arch) > best) {
            best = suitability(cpu_type, cpu_subtype, arch);
            chosen = (Bytes){file->bytes.data + offset, size};
        }
    }
    if (!best) {
        darwin_leave_out(worker, options, order, file->path,
                         arena_format(&worker->arena, "it is a universal file with no slice for %s",
                                      arch ? macho_arch_name(arch) : "x86_64, arm64 or arm64e"));
        return SLICE_ABSENT;
    }
    file->bytes = chosen;
    return SLICE_FOUND;
}

bool universal_write(Worker *worker, const char *path, const Bytes *slices, uint32_t count, bool executable)
{
    // A slice starts on a page of its own processor, so that it can be mapped in place.
    enum { X86_PAGE_LOG2 = 12, ARM_PAGE_LOG2 = 14 };
    uint8_t *table = arena_alloc(&worker->arena, 1 << ARM_PAGE_LOG2, 8);
    const uint8_t *zeros = arena_alloc(&worker->arena, 1 << ARM_PAGE_LOG2, 8);
    uint64_t *offsets = NEW_ARRAY(&worker->arena, uint64_t, count);
    uint64_t table_size = TABLE_HEADER_SIZE + (uint64_t)count * TABLE_ENTRY_SIZE, size = table_size;
    store_uint(table, FAT_MAGIC, 4, true);
    store_uint(table + 4, count, 4, true);
    for (size_t i = 0; i < count; i++) {
        uint32_t cpu_type = load_le32(slices[i].data + 4), cpu_subtype = load_le32(slices[i].data + 8);
        unsigned page_log2 = cpu_type == CPU_TYPE_X86_64 ? X86_PAGE_LOG2 : ARM_PAGE_LOG2;
        offsets[i] = align_up(size, (uint64_t)1 << page_log2);
        size = offsets[i] + slices[i].size;
        const uint64_t fields[] = {cpu_type, cpu_subtype, offsets[i], slices[i].size, page_log2};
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
