#include "elf/relink/prepare.h"

#include "base/output_file.h"
#include "base/trace.h"
#include "elf/arch/thunks.h"
#include "elf/input/inputs.h"
#include "elf/layout/layout.h"
#include "elf/relink/incremental.h"
#include "elf/relink/obstacles.h"
#include "elf/relink/paths.h"
#include "elf/relink/room.h"
#include "elf/resolve/symbols.h"
#include "elf/select/scan.h"
#include "elf/synthetic/synthetic.h"
#include "elf/synthetic/tally.h"

#include <errno.h>
#include <unistd.h>

#define FEWEST_SPARE_RECORDS 2048
#define LEAST_SPARE_HEAP (256 * KIB)

// ---- During the link ----

void prepare_after_inputs(Link *link)
{
    link->preparation->obstacle = obstacle_in_inputs(link);
    if (link->preparation->obstacle)
        link->preparation = NULL;
    else
        link->room_after = room_after;
}

void prepare_before_binding(Link *link)
{
    add_placeholder_sections(link);
    // An edit may define a name that only these mention, and it must then be exported.
    VEC_EACH (library, &link->inputs->dependencies)
        for (uint32_t i = (*library)->first_global; i < (*library)->symbol_count; i++)
            symbol_declare(link, file_symbol_name(*library, i), 0);
}

bool prepare_size_tables(Link *link)
{
    link->preparation->has_reserves = true;
    keep_empty_tables(link);
    if (!size_synthetic_sections(link))
        return false;
    keep_empty_version_tables(link);
    return true;
}

// ---- After it ----

uint64_t spare_records(uint64_t count)
{
    return max_u64(count / 4, FEWEST_SPARE_RECORDS);
}

void *builder_table(Builder *builder, StateTable table, uint64_t count, uint64_t spare)
{
    builder->header.tables[table] = (TableExtent){0, count, count + spare};
    return builder->tables[table] =
               arena_alloc_array(builder->link->arena, count, state_record_size(table), 64);
}

Blob builder_blob(Builder *builder, const void *bytes, size_t size)
{
    size_t capacity = align_up(size, 8);
    if (builder->heap.count + capacity > INT32_MAX) {
        builder->obstacle = "the state would be too large";
        return (Blob){0};
    }
    VEC_RESERVE(builder->link->arena, &builder->heap, capacity);
    Blob blob = {builder->heap.count, (uint32_t)size, (uint32_t)capacity};
    if (size)
        memcpy(builder->heap.items + blob.offset, bytes, size);
    builder->heap.count += blob.capacity;
    return blob;
}

Blob builder_text(Builder *builder, const char *text)
{
    return builder_blob(builder, text, strlen(text) + 1);
}

static uint64_t code_span(const Link *link)
{
    uint64_t start = UINT64_MAX, end = 0;
    VEC_EACH (output, &link->outputs) {
        if (is_loaded_code(*output)) {
            start = min_u64(start, (*output)->address);
            end = max_u64(end,
                          (*output)->address + (*output)->size + room_after(link, *output, (*output)->size));
        }
    }
    return end > start ? end - start : 0;
}

static const char *obstacle_in_link(const Link *link)
{
    if (link->scanner->has_text_relocations)
        return "the output has text relocations";
    if (link->got_relaxation != link->preparation->got_relaxation)
        return "the output is too large to reach everything directly";
    if (link->target->thunks && code_span(link) >= link->target->thunks->safe_span)
        return "the code is too large for branches to reach everywhere";
    if (link->target->variant_call_flag && has_variant_call(link))
        return "an imported function has a calling convention of its own";
    if (link->outputs.count >= SHN_LORESERVE)
        return "the output has too many sections";
    return obstacle_in_bounds(link);
}

static int write_tables(Builder *builder, int descriptor)
{
    StateHeader *header = &builder->header;
    uint64_t heap_size = builder->heap.count, end = STATE_HEADER_SIZE;
    builder->tables[TABLE_HEAP] = builder->heap.items;
    header->tables[TABLE_HEAP] =
        (TableExtent){0, heap_size, heap_size + max_u64(heap_size / 2, LEAST_SPARE_HEAP)};
    // Spare room reads as zeros and takes no space on the disk.
    int error = ftruncate(descriptor, 0) == 0 ? state_unseal(descriptor) : errno;
    for (StateTable table = 0; table < TABLE_COUNT && !error; table++) {
        TableExtent *extent = &header->tables[table];
        extent->offset = end;
        end = align_up(end + extent->capacity * state_record_size(table), 64);
        error = write_fully(descriptor, extent->offset, builder->tables[table],
                            extent->count * state_record_size(table));
    }
    if (!error && ftruncate(descriptor, (off_t)end) != 0)
        return errno;
    return error ? error : state_seal(descriptor, header);
}

const char *save_state(Link *link, int descriptor)
{
    const Options *options = link->options;
    Builder builder = {link, state_new_header(), .obstacle = obstacle_in_link(link)};
    StateHeader *header = &builder.header;
    header->fingerprint = options_fingerprint(options);
    header->keeps_image = link->preparation->keeps_image;
    if (!hash_lists(link->worker, options, &header->lists_hash))
        return "a version script or symbol list is not a plain file at the path given";
    if (path_identity(options->output, &header->output) != 0 || header->output.size != link->contents_end)
        return "the output is not a regular file";
    MappedFile output;
    if (link->preparation->hashes_output && file_open(link->worker, options->output, &output) == 0)
        header->output_hash = content_hash(output.bytes.data, output.bytes.size);
    builder_table(&builder, TABLE_LAG, patch_page_count(header->output.size), 0);

    static const struct {
        char name[20];
        void (*run)(Builder *builder);
    } steps[] = {{"record files", prepare_files},
                 {"record symbols", prepare_symbols},
                 {"record layout", prepare_layout},
                 {"record paths", prepare_paths}};
    for (size_t i = 0; i < COUNT_OF(steps) && !builder.obstacle; i++) {
        trace_phase(link->worker, steps[i].name);
        steps[i].run(&builder);
    }
    if (builder.obstacle)
        return builder.obstacle;
    trace_phase(link->worker, "save state");
    int error = write_tables(&builder, descriptor);
    return error ? arena_format(link->arena, "cannot write the state: %s", describe_errno(link->arena, error))
                 : NULL;
}
