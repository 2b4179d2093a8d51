// The tables of __LINKEDIT. Each encoder is one task, and runs beside those that fill the symbol table.
#include "base/diag.h"
#include "base/pool.h"
#include "base/sort.h"
#include "macho/linkedit/export_trie.h"
#include "macho/linkedit/function_starts.h"
#include "macho/resolve/resolve.h"
#include "macho/synthetic/synthetic.h"
#include "macho/write/image.h"

typedef struct {
    const MachoLink *link;
    MachoImage *image;
    SymbolTable *symbols;
    FixupTable fixups;
} Encoder;

static void encode_fixups(const Encoder *encoder, Worker *worker)
{
    MachoImage *image = encoder->image;
    if (encoder->link->uses_chained_fixups) {
        image->chains = chained_fixups_build(worker, &encoder->fixups, &image->pieces[PIECE_CHAINS]);
        return;
    }
    DyldInfo info = dyld_info_build(&worker->arena, &encoder->fixups, &image->overriding);
    image->pieces[PIECE_REBASES] = info.rebases;
    image->pieces[PIECE_BINDS] = info.binds;
    image->pieces[PIECE_WEAK_BINDS] = info.weak_binds;
    image->pieces[PIECE_LAZY_BINDS] =
        macho_encode_lazy_binds(encoder->link, &worker->arena, &encoder->fixups);
}

static TrieExport describe_export(const MachoLink *link, MachoSymbol *symbol)
{
    uint32_t flags = symbol_flags(symbol);
    TrieExport export = {symbol->name, symbol->name_size};
    if (symbol->kind == MACHO_IMPORTED) {
        const MachoSymbol *import = symbol_behind(link, symbol);
        export.flags = TRIE_REEXPORT;
        export.value = (uint64_t)link->dylibs.items[import->dylib - 1]->ordinal;
        export.imported_name = import == symbol ? NULL : import->name;
    } else {
        export.flags = !symbol->atom ? TRIE_ABSOLUTE : flags & SYM_THREAD_LOCAL ? TRIE_THREAD_LOCAL : 0;
        export.value = macho_symbol_address(symbol) - (symbol->atom ? link->image_base : 0);
    }
    export.flags |= flags & SYM_WEAK ? TRIE_WEAK_DEFINITION : 0;
    return export;
}

static void encode_exports(const Encoder *encoder, Worker *worker)
{
    const MachoSymbolList *symbols = &encoder->image->exports;
    TrieExport *exports = NEW_ARRAY(&worker->arena, TrieExport, symbols->count);
    for (uint32_t i = 0; i < symbols->count; i++)
        exports[i] = describe_export(encoder->link, symbols->items[i]);
    encoder->image->pieces[PIECE_EXPORTS] = export_trie_build(&worker->arena, exports, symbols->count);
}

static int compare_addresses(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void encode_function_starts(const Encoder *encoder, Worker *worker)
{
    const MachoLink *link = encoder->link;
    if (link->options->no_function_starts)
        return;
    Arena *arena = &worker->arena;
    AddressList starts = {0}, *inner = &encoder->image->inner_functions;
    sort_stable(arena, inner->items, inner->count, sizeof(uint64_t), compare_addresses, NULL);
    uint32_t next = 0;
    VEC_EACH (output, &link->outputs) {
        if (!((*output)->flags & S_ATTR_PURE_INSTRUCTIONS) || same_text((*output)->name, "__objc_stubs"))
            continue;
        VEC_RESERVE(arena, &starts, (*output)->atoms.count);
        VEC_EACH (place, &(*output)->atoms) {
            const Atom *atom = *place;
            if (!atom->size || !((atom_flags(atom) & ATOM_NAMED) || atom->section->header))
                continue;
            VEC_PUSH(arena, &starts, atom->address);
            for (; next < inner->count && inner->items[next] < atom->address + atom->size; next++)
                VEC_PUSH(arena, &starts, max_u64(inner->items[next], atom->address));
        }
    }
    encoder->image->pieces[PIECE_FUNCTION_STARTS] =
        function_starts_build(arena, link->image_base, starts.items, starts.count);
}

static int compare_data_ranges(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const DataInCode *)a)->offset, ((const DataInCode *)b)->offset);
}

// In an object an entry's offset is an address.
static void encode_data_in_code(const Encoder *encoder, Worker *worker)
{
    const MachoLink *link = encoder->link;
    if (link->options->no_data_in_code)
        return;
    VEC(DataInCode) ranges = {0};
    VEC_EACH (file, &link->files) {
        for (size_t i = 0; i < (*file)->data_in_code.size / sizeof(DataInCode); i++) {
            DataInCode range = ((const DataInCode *)(*file)->data_in_code.data)[i];
            uint32_t offset;
            const Atom *atom = macho_atom_at(*file, range.offset, &offset);
            if (atom && atom_is_live(atom))
                VEC_PUSH(&worker->arena, &ranges,
                         (DataInCode){(uint32_t)(atom->address - link->image_base) + offset, range.length,
                                      range.kind});
        }
    }
    sort_stable(&worker->arena, ranges.items, ranges.count, sizeof(DataInCode), compare_data_ranges, NULL);
    encoder->image->pieces[PIECE_DATA_IN_CODE] =
        (Bytes){(const uint8_t *)ranges.items, ranges.count * sizeof(DataInCode)};
}

enum { TASK_EXPORTS, TASK_FIXUPS, TASK_FUNCTION_STARTS, TASK_DATA_IN_CODE, FIRST_SYMBOL_TASK };

static void encode(void *context, Worker *worker, uint32_t index)
{
    const Encoder *encoder = context;
    if (index == TASK_EXPORTS)
        encode_exports(encoder, worker);
    else if (index == TASK_FIXUPS)
        encode_fixups(encoder, worker);
    else if (index == TASK_FUNCTION_STARTS)
        encode_function_starts(encoder, worker);
    else if (index == TASK_DATA_IN_CODE)
        encode_data_in_code(encoder, worker);
    else
        macho_fill_symbols(encoder->symbols, index - FIRST_SYMBOL_TASK);
}

static bool place_pieces(MachoLink *link)
{
    const DarwinOptions *options = link->options;
    MachoImage *image = link->image;
    MachoSegment *segment = VEC_LAST(&link->segments);
    uint64_t end = segment->file_offset;
    for (unsigned i = 0; i < PIECE_COUNT; i++) {
        // dyld refuses an image in which any of them is misaligned, even the strings.
        image->offsets[i] = align_up(end, MACHO_POINTER_SIZE);
        end = image->offsets[i] + image->pieces[i].size;
    }
    if (end > UINT32_MAX - SIGNATURE_ALIGNMENT)
        return diag_error(link->worker, 0, "the output would be 4 GiB or more, which Mach-O cannot describe");
    if (darwin_uses_signature(options, &link->target)) {
        end = align_up(end, SIGNATURE_ALIGNMENT);
        image->signature =
            signature_new(link->arena, path_base_name(options->final_output), end,
                          macho_find_segment(link, "__TEXT")->file_size, options->kind == DARWIN_EXECUTABLE);
    }
    image->file_size = end + image->signature.size;
    segment->file_size = image->file_size - segment->file_offset;
    segment->memory_size = align_up(segment->file_size, link->page_size);
    return true;
}

bool macho_build_linkedit(MachoLink *link)
{
    Encoder encoder = {link, link->image, macho_size_symbol_table(link), macho_collect_fixups(link)};
    if (link->worker->runtime->error_count)
        return false;
    parallel_for(link->worker, "encode tables", FIRST_SYMBOL_TASK + link->files.count + 1, encode, &encoder);
    macho_list_indirect_symbols(link);
    return place_pieces(link);
}
