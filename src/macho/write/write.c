// The file is made in blocks that fit in a core's cache, where each is also hashed for the UUID and the
// signature.
#include "base/content_hash.h"
#include "base/diag.h"
#include "base/output_file.h"
#include "base/pool.h"
#include "macho/write/image.h"

#define BLOCK_SIZE (256 * KIB)

typedef struct {
    _Alignas(64) Scratch scratch;
} WriterWorker;

typedef struct {
    const MachoLink *link;
    OutputFile file;
    TextBuffer header;
    uint64_t size; // without the signature
    // The blocks that hold the header are kept, until the UUID is known.
    uint8_t **header_blocks;
    ContentHash *hashes; // by block, and then one of the output's name
    WriterWorker *workers;
} Writer;

// Copies what lies in the block of some bytes that start at `offset`. The block's address is its file offset.
static void copy_overlap(Block block, Bytes bytes, uint64_t offset)
{
    uint64_t start = max_u64(offset, block.address),
             end = min_u64(offset + bytes.size, block.address + block.size);
    if (start < end)
        memcpy(block.bytes + (start - block.address), bytes.data + (start - offset), end - start);
}

static void fill_block(const Writer *writer, Worker *worker, Block block)
{
    const MachoLink *link = writer->link;
    const MachoImage *image = link->image;
    copy_overlap(block, (Bytes){(const uint8_t *)writer->header.items, writer->header.count}, 0);
    VEC_EACH (segment, &link->segments) {
        uint64_t start = max_u64(segment->file_offset, block.address);
        uint64_t end = min_u64(segment->file_offset + segment->file_size, block.address + block.size);
        if (start >= end || !segment->output_count)
            continue;
        Block part = {block.bytes + (start - block.address),
                      segment->address + (start - segment->file_offset), end - start};
        for (uint32_t i = 0; i < segment->output_count; i++)
            if (!macho_is_zerofill(link->outputs.items[segment->first_output + i]->flags))
                macho_write_atoms(link, worker, link->outputs.items[segment->first_output + i], part);
        if (image->chains)
            chained_fixups_apply(worker, image->chains, part.address, part.bytes, part.size);
    }
    for (unsigned i = 0; i < PIECE_COUNT; i++)
        copy_overlap(block, image->pieces[i], image->offsets[i]);
}

static Block block_at(const Writer *writer, uint32_t index, uint8_t *bytes)
{
    return (Block){bytes, index * BLOCK_SIZE, min_u64(BLOCK_SIZE, writer->size - index * BLOCK_SIZE)};
}

static void emit_block(Writer *writer, Block block)
{
    const Signature *signature = &writer->link->image->signature;
    if (signature->size)
        signature_hash(signature, block.address, block.bytes, block.size);
    output_write(&writer->file, block.address, block.bytes, block.size);
}

static void write_block(void *context, Worker *worker, uint32_t index)
{
    Writer *writer = context;
    Block block = block_at(writer, index, NULL);
    bool has_header = block.address < writer->header.count;
    size_t room = block.size + 2 * (size_t)BLOCK_MARGIN;
    uint8_t *buffer =
        has_header
            ? arena_alloc(&worker->arena, room, 64)
            : memset(scratch_get(&worker->arena, &writer->workers[worker->index].scratch, room), 0, room);
    block.bytes = buffer + BLOCK_MARGIN;
    fill_block(writer, worker, block);
    if (!writer->link->options->no_uuid)
        writer->hashes[index] = content_hash(block.bytes, block.size);
    if (has_header)
        writer->header_blocks[index] = block.bytes;
    else
        emit_block(writer, block);
}

// The name counts too, since macOS tells programs apart by their UUIDs. The bits say that it comes from a
// hash.
static ContentHash make_uuid(const Writer *writer, uint32_t block_count)
{
    const char *name = path_base_name(writer->link->options->final_output);
    writer->hashes[block_count] = content_hash(name, strlen(name));
    ContentHash uuid = content_hash(writer->hashes, (block_count + 1) * sizeof(ContentHash));
    uuid.bytes[6] = (uuid.bytes[6] & 0x0f) | 0x30;
    uuid.bytes[8] = (uuid.bytes[8] & 0x3f) | 0x80;
    return uuid;
}

bool macho_write(MachoLink *link)
{
    Worker *worker = link->worker;
    const MachoImage *image = link->image;
    uint64_t uuid_offset = 0;
    Writer writer = {link, .header = macho_make_header(link, &uuid_offset),
                     image->file_size - image->signature.size};
    uint32_t count = (uint32_t)(align_up(writer.size, BLOCK_SIZE) / BLOCK_SIZE);
    writer.header_blocks = NEW_ARRAY(link->arena, uint8_t *, count);
    writer.hashes = NEW_ARRAY(link->arena, ContentHash, count + 1);
    writer.workers = NEW_ARRAY(link->arena, WriterWorker, worker->runtime->worker_count);
    if (!output_open(worker, &writer.file, link->options->common->output, image->file_size, true))
        return false;
    parallel_for(worker, "write blocks", count, write_block, &writer);
    if (!diag_checkpoint(worker))
        return false;
    ContentHash uuid = make_uuid(&writer, count);
    for (uint32_t i = 0; i < count && writer.header_blocks[i]; i++) {
        Block block = block_at(&writer, i, writer.header_blocks[i]);
        if (uuid_offset)
            copy_overlap(block, (Bytes){uuid.bytes, sizeof uuid.bytes}, uuid_offset);
        emit_block(&writer, block);
    }
    if (image->signature.size)
        output_write(&writer.file, writer.size, image->signature.bytes, image->signature.size);
    return output_commit(worker, &writer.file);
}
