// The file is written in blocks. Each is put together in a buffer that stays in cache, and is added to the
// checksum and hashed for the build ID before it leaves.
#include "pe/write/write.h"

#include "base/bisect.h"
#include "base/output_file.h"
#include "base/pool.h"
#include "base/sort.h"
#include "options/build_id.h"
#include "pe/arch/target.h"
#include "pe/arch/thunks.h"
#include "pe/layout/groups.h"
#include "pe/synthetic/exporting.h"
#include "pe/synthetic/tables.h"
#include "pe/write/relocate.h"

#define BLOCK_SIZE (256 * KIB)
#define LOOK_AHEAD 4

// A run of an output section's members, with the padding after each.
typedef struct {
    const PeOutput *output;
    uint32_t first, end;  // members
    uint32_t start, size; // bytes, from the start of the output section
} Block;

typedef VEC(Block) BlockList;

typedef struct {
    const PeLink *link;
    OutputFile file;
    PeSymbolTable symbols;
    BlockList blocks;
    Scratch *buffers; // by worker
    Digest *digests;  // by block, and then one for the headers; null unless a build ID is hashed
    uint8_t *unwind_table;
    _Atomic uint64_t checksum;
} Writer;

static uint64_t fold_to_16_bits(uint64_t sum)
{
    while (sum >> 16)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    return sum;
}

// The checksum adds 16-bit words, and each carry too. Wider words and any order give the same sum.
static uint64_t sum_of_words(const uint8_t *bytes, size_t size)
{
    typedef uint64_t Lanes __attribute__((vector_size(16), aligned(1), may_alias));
    Lanes whole = {0}, high = {0};
    size_t done = 0;
    for (; done + 2 * sizeof(Lanes) <= size; done += 2 * sizeof(Lanes)) {
        Lanes first = *(const Lanes *)(bytes + done), second = *(const Lanes *)(bytes + done + sizeof(Lanes));
        whole += first + second;
        high += (first >> 32) + (second >> 32);
    }
    Lanes low = whole - (high << 32);
    uint64_t sum = low[0] + low[1] + high[0] + high[1];
    for (; done < size; done++)
        sum += (uint64_t)bytes[done] << done % 2 * 8;
    return fold_to_16_bits(sum);
}

static void emit(Writer *writer, uint64_t offset, const void *bytes, size_t size)
{
    if (!size)
        return;
    atomic_fetch_add_explicit(&writer->checksum, sum_of_words(bytes, size) << offset % 2 * 8,
                              memory_order_relaxed);
    output_write(&writer->file, offset, bytes, size);
}

// Members are in address order, so the ends of blocks are found without a look at most of them.
static void plan_blocks(Arena *arena, const PeOutput *output, uint32_t size, BlockList *blocks)
{
    const PeSectionList *members = &output->members;
    for (uint32_t first = 0, start = 0; first < members->count;) {
        uint32_t end = first + 1;
        BISECT(end, members->count, members->items[end]->rva - output->rva - start < BLOCK_SIZE);
        uint32_t next = end < members->count ? members->items[end]->rva - output->rva : size;
        VEC_PUSH(arena, blocks, (Block){output, first, end, start, next - start});
        first = end;
        start = next;
    }
}

static void fill_block(const PeLink *link, Worker *worker, const Block *block, uint8_t *to)
{
    const PeOutput *output = block->output;
    PeSection *const *members = output->members.items;
    int padding = output->flags & COFF_SECTION_CODE ? link->target->code_padding : 0;
    uint64_t done = 0;
    for (uint32_t i = block->first; i < block->end; i++) {
        if (i + 2 * LOOK_AHEAD < block->end) {
            __builtin_prefetch(members[i + 2 * LOOK_AHEAD]);
            __builtin_prefetch(&members[i + 2 * LOOK_AHEAD]->rva);
            __builtin_prefetch(members[i + LOOK_AHEAD]->bytes);
            __builtin_prefetch(members[i + LOOK_AHEAD]->relocs);
        }
        uint64_t start = members[i]->rva - output->rva - block->start;
        memset(to + done, padding, start - done);
        pe_write_section(link, worker, members[i], to + start);
        done = start + pe_extent(link, members[i]);
    }
    uint64_t end = min_u64(block->size, output->size - block->start);
    memset(to + done, padding, end - done);
    memset(to + end, 0, block->size - end);
}

static void write_block(Writer *writer, Worker *worker, uint32_t index)
{
    const Block *block = &writer->blocks.items[index];
    const PeOutput *output = block->output;
    const uint8_t *bytes = output->contents ? output->contents + block->start : NULL;
    if (!bytes) {
        uint8_t *buffer = scratch_get(&worker->arena, &writer->buffers[worker->index], block->size);
        fill_block(writer->link, worker, block, buffer);
        bytes = buffer;
    }
    if (writer->digests)
        writer->digests[index] = build_id_digest(writer->link->options->build_id, bytes, block->size);
    emit(writer, (uint64_t)output->offset + block->start, bytes, block->size);
}

static void write_symbols(Writer *writer, Worker *worker, const PeSymbolRun *run)
{
    size_t size = run->symbols.count * sizeof(CoffSymbol);
    uint8_t *buffer = scratch_get(&worker->arena, &writer->buffers[worker->index], size + run->strings_size);
    pe_write_symbols(&writer->symbols, run, buffer, buffer + size);
    emit(writer, run->symbols_offset, buffer, size);
    emit(writer, run->strings_offset, buffer + size, run->strings_size);
}

static void write_part(void *context, Worker *worker, uint32_t index)
{
    Writer *writer = context;
    if (index < writer->blocks.count)
        write_block(writer, worker, index);
    else
        write_symbols(writer, worker, &writer->symbols.runs[index - writer->blocks.count]);
}

static void fill_unwind_block(void *context, Worker *worker, uint32_t index)
{
    const Writer *writer = context;
    const Block *block = &writer->blocks.items[index];
    fill_block(writer->link, worker, block, writer->unwind_table + block->start);
}

// Windows searches .pdata by halves.
static void sort_unwind_table(PeLink *link, PeOutput *output)
{
    Arena *arena = link->arena;
    size_t entry_size = link->target->unwind_entry_size, count = output->size / entry_size;
    if (output->size % entry_size)
        diag_error(link->worker, 0, "damaged: .pdata is not made of whole entries");
    Writer writer = {link, .unwind_table = arena_alloc(arena, output->file_size, 4)};
    plan_blocks(arena, output, output->file_size, &writer.blocks);
    parallel_for(link->worker, "relocate .pdata", writer.blocks.count, fill_unwind_block, &writer);
    uint64_t *keys = NEW_ARRAY(arena, uint64_t, 2 * count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)load_le32(writer.unwind_table + i * entry_size) << 32 | i;
    sort_by_high_half(keys, keys + count, count);
    uint8_t *sorted = arena_alloc(arena, output->file_size, 4);
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + i * entry_size, writer.unwind_table + (uint32_t)keys[i] * entry_size, entry_size);
    output->contents = sorted;
}

// Where the file's alignment is less than that of flat sections, there are gaps between them.
static void write_gaps(PeLink *link, Writer *writer)
{
    uint64_t end = link->image.headers_size;
    VEC_EACH (output, &link->outputs) {
        if (output->offset > end)
            emit(writer, end, arena_alloc(link->arena, output->offset - end, 1), output->offset - end);
        end = max_u64(end, (uint64_t)output->offset + output->file_size);
    }
}

// The ID and the checksum were zeros when their blocks were hashed and added up.
static void write_headers(PeLink *link, Writer *writer)
{
    uint32_t size = link->image.headers_size;
    uint8_t *headers = arena_alloc(link->arena, size, 8);
    pe_write_headers(link, &writer->symbols, headers);
    emit(writer, 0, headers, size);
    if (writer->digests) {
        const PeSection *section = link->tables->build_id;
        const PeOutput *output = &link->outputs.items[section->output - 1];
        writer->digests[writer->blocks.count] = build_id_digest(link->options->build_id, headers, size);
        Digest id = build_id_digest(link->options->build_id, writer->digests,
                                    (writer->blocks.count + 1ULL) * sizeof(Digest));
        emit(writer, output->offset + section->rva - output->rva + PE_BUILD_ID_OFFSET, id.bytes,
             PE_BUILD_ID_SIZE);
    }
    uint8_t checksum[4];
    store_le32(checksum, fold_to_16_bits(writer->checksum) + writer->file.size);
    output_write(&writer->file, PE_CHECKSUM_OFFSET, checksum, sizeof checksum);
}

bool pe_write_image(PeLink *link)
{
    Worker *worker = link->worker;
    Writer writer = {link, .buffers = NEW_ARRAY(link->arena, Scratch, worker->runtime->worker_count)};
    uint64_t size = pe_plan_symbol_table(link, &writer.symbols);
    if (size > UINT32_MAX)
        return diag_error(worker, 0, "the output would be over 4 GiB, which the format cannot hold");
    VEC_EACH (output, &link->outputs) {
        if (output->first_group == PE_GROUP_PDATA && link->target->unwind_entry_size)
            sort_unwind_table(link, output);
        if (output->file_size)
            plan_blocks(link->arena, output, output->file_size, &writer.blocks);
    }
    if (build_id_digest_size(link->options->build_id))
        writer.digests = NEW_ARRAY(link->arena, Digest, writer.blocks.count + 1ULL);
    if (!diag_checkpoint(worker) || !output_open(worker, &writer.file, link->image.path, size, true))
        return false;
    parallel_for(worker, "write", writer.blocks.count + writer.symbols.run_count, write_part, &writer);
    if (writer.symbols.strings_size)
        emit(&writer, pe_strings_offset(&writer.symbols), writer.symbols.first_strings.items,
             writer.symbols.first_strings.count);
    write_gaps(link, &writer);
    write_headers(link, &writer);
    return diag_checkpoint(worker) && pe_write_export_files(link) && output_commit(worker, &writer.file);
}
