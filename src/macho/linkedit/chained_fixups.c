// Chained fixups. Each pointer holds its target and the distance to the next in its page, and __LINKEDIT
// holds only where each page's chain starts, and the imports.
#include "base/bisect.h"
#include "base/diag.h"
#include "macho/format.h"
#include "macho/linkedit/fixups.h"
#include "macho/linkedit/stream.h"

#define HEADER_SIZE 32
#define SEGMENT_HEADER_SIZE 22
#define LARGEST_NARROW_ORDINAL 0xf0 // higher bytes are read as negative
#define BIT(n) ((uint64_t)1 << (n))
#define TOP_BYTE_SHIFT 56

// An addend that does not fit in the pointer goes in an import of its own.
typedef struct {
    int64_t addend;
    uint64_t import;
} ImportKey;

typedef struct {
    ImportKey key;
    uint32_t number;
} ExtraImport;

struct ChainedFixups {
    FixupTable table;
    unsigned format;
    bool is_arm64e;
    uint64_t page_size, stride;
    VEC(ExtraImport *) extras;
    NameMap extras_by_key;
};

static bool holds_addend(const ChainedFixups *chains, const Fixup *fixup)
{
    if (fixup->signing.is_signed)
        return !fixup->addend;
    return chains->is_arm64e ? fixup->addend == sign_extend((uint64_t)fixup->addend, 19)
                             : (uint64_t)fixup->addend <= UINT8_MAX;
}

static bool check_places(Worker *worker, const ChainedFixups *chains)
{
    for (uint32_t i = 0; i < chains->table.fixup_count; i++) {
        const Fixup *fixup = &chains->table.fixups[i];
        const char *problem = (fixup->address & (chains->page_size - 1)) + 8 > chains->page_size
                                  ? "crosses a page boundary"
                              : i && fixup->address - fixup[-1].address < 8 ? "overlaps another"
                                                                            : NULL;
        if (problem)
            return diag_error(worker, 0, "the pointer at 0x%llx %s, so dyld's chains cannot hold it%s",
                              (unsigned long long)fixup->address, problem,
                              chains->is_arm64e ? "" : "\n>>> hint: link with -no_fixup_chains");
    }
    return true;
}

static void add_extra_imports(Arena *arena, ChainedFixups *chains)
{
    for (uint32_t i = 0; i < chains->table.fixup_count; i++) {
        const Fixup *fixup = &chains->table.fixups[i];
        ImportKey key = {fixup->addend, fixup->import};
        if (fixup->import == FIXUP_REBASE || holds_addend(chains, fixup) ||
            name_map_get(&chains->extras_by_key, &key, sizeof key))
            continue;
        ExtraImport *extra = NEW(arena, ExtraImport);
        *extra = (ExtraImport){key, chains->table.import_count + chains->extras.count};
        *name_map_at(arena, &chains->extras_by_key, &extra->key, sizeof key) = extra;
        VEC_PUSH(arena, &chains->extras, extra);
    }
}

// Appends zeros at the next multiple of `alignment`. The result is good until the stream grows.
static uint8_t *extend(Arena *arena, TextBuffer *out, size_t size, size_t alignment)
{
    size_t start = align_up(out->count, alignment);
    VEC_RESERVE(arena, out, start + size - out->count);
    out->count = (uint32_t)(start + size);
    return (uint8_t *)out->items + start;
}

static bool write_starts(Worker *worker, const ChainedFixups *chains, TextBuffer *out)
{
    const FixupTable *table = &chains->table;
    store_le32(extend(&worker->arena, out, 4 + 4 * (size_t)table->segment_count, 8), table->segment_count);
    for (size_t i = 0, first = 0, end = 0; i < table->segment_count; i++, first = end) {
        const FixupSegment *segment = &table->segments[i];
        while (end < table->fixup_count && table->fixups[end].address - segment->address < segment->size)
            end++;
        if (end == first)
            continue;
        uint64_t pages = (table->fixups[end - 1].address - segment->address) / chains->page_size + 1;
        if (pages > UINT16_MAX)
            return diag_error(worker, 0, "a segment has pointers past the %u pages that dyld's chains cover",
                              UINT16_MAX);
        uint64_t size = SEGMENT_HEADER_SIZE + 2 * pages;
        uint8_t *starts = extend(&worker->arena, out, size, 8), *image = (uint8_t *)out->items + HEADER_SIZE;
        store_le32(image + 4 + 4 * i, (uint64_t)(starts - image));
        store_le32(starts, size);
        store_uint(starts + 4, chains->page_size, 2, false);
        store_uint(starts + 6, chains->format, 2, false);
        store_uint(starts + 8, segment->address - table->image_base, 8, false);
        store_uint(starts + 20, pages, 2, false);
        memset(starts + SEGMENT_HEADER_SIZE, NO_CHAIN & 0xff, 2 * pages);
        unsigned page_log2 = (unsigned)__builtin_ctzll(chains->page_size);
        for (size_t j = end; j-- > first;) {
            uint64_t offset = table->fixups[j].address - segment->address;
            store_uint(starts + SEGMENT_HEADER_SIZE + 2 * (offset >> page_log2),
                       offset & (chains->page_size - 1), 2, false);
        }
    }
    return true;
}

static unsigned choose_import_format(const ChainedFixups *chains, uint64_t names_size)
{
    bool is_wide = names_size >= BIT(23);
    for (uint32_t i = 0; i < chains->table.import_count; i++)
        is_wide |= chains->table.imports[i].ordinal > LARGEST_NARROW_ORDINAL;
    VEC_EACH (extra, &chains->extras)
        is_wide |= (*extra)->key.addend != (int32_t)(*extra)->key.addend;
    return is_wide ? IMPORTS_WIDE : chains->extras.count ? IMPORTS_WITH_ADDEND : IMPORTS_PLAIN;
}

static void write_imports(Arena *arena, const ChainedFixups *chains, TextBuffer *out)
{
    const FixupTable *table = &chains->table;
    TextBuffer names = {0};
    uint32_t *name_offsets = NEW_ARRAY(arena, uint32_t, table->import_count);
    stream_byte(arena, &names, 0);
    for (uint32_t i = 0; i < table->import_count; i++) {
        name_offsets[i] = names.count;
        stream_text(arena, &names, table->imports[i].name);
    }
    unsigned format = choose_import_format(chains, names.count);
    size_t count = table->import_count + chains->extras.count, size = (size_t)2 << format;
    uint8_t *entry = extend(arena, out, count * size, format == IMPORTS_WIDE ? 8 : 4);
    uint8_t *header = (uint8_t *)out->items;
    store_le32(header + 4, HEADER_SIZE);
    store_le32(header + 8, (uint64_t)(entry - header));
    store_le32(header + 12, out->count);
    store_le32(header + 16, count);
    store_le32(header + 20, format);
    for (size_t i = 0; i < count; i++, entry += size) {
        ImportKey key =
            i < table->import_count ? (ImportKey){0, i} : chains->extras.items[i - table->import_count]->key;
        const FixupImport *import = &table->imports[key.import];
        bool searches = import->coalesces && import->ordinal != ORDINAL_FLAT_LOOKUP;
        uint64_t ordinal = (uint64_t)(searches ? ORDINAL_WEAK_LOOKUP : import->ordinal);
        uint64_t name = name_offsets[key.import], is_weak = import->is_weak_import;
        if (format == IMPORTS_WIDE)
            store_uint(entry, (ordinal & 0xffff) | is_weak << 16 | name << 32, 8, false);
        else
            store_le32(entry, (ordinal & 0xff) | is_weak << 8 | name << 9);
        if (format != IMPORTS_PLAIN)
            store_uint(entry + size / 2, (uint64_t)key.addend, (unsigned)size / 2, false);
    }
    text_append(arena, out, names.items, names.count);
}

ChainedFixups *chained_fixups_build(Worker *worker, const FixupTable *table, Bytes *contents)
{
    Arena *arena = &worker->arena;
    ChainedFixups *chains = NEW(arena, ChainedFixups);
    bool is_arm64e = table->target.arch == MACHO_ARM64E;
    bool has_offsets = apple_target_is_at_least(&table->target, APPLE_VERSION(12, 0), APPLE_VERSION(15, 0));
    *chains = (ChainedFixups){*table,
                              is_arm64e ? (has_offsets ? POINTERS_ARM64E_USERLAND24 : POINTERS_ARM64E)
                                        : (has_offsets ? POINTERS_64_OFFSET : POINTERS_64),
                              is_arm64e, .page_size = macho_page_size(table->target.arch),
                              .stride = chained_fixups_stride(table->target.arch)};
    add_extra_imports(arena, chains);
    uint64_t most_imports = chains->format == POINTERS_ARM64E ? BIT(16) : BIT(24);
    if ((uint64_t)table->import_count + chains->extras.count > most_imports) {
        diag_error(worker, 0, "more than %llu imports, which dyld's chains cannot hold",
                   (unsigned long long)most_imports);
        return NULL;
    }
    TextBuffer out = {0};
    extend(arena, &out, HEADER_SIZE, 8);
    if (!check_places(worker, chains) || !write_starts(worker, chains, &out))
        return NULL;
    write_imports(arena, chains, &out);
    *contents = stream_finish(arena, &out);
    return chains;
}

static uint64_t encode_signing(PointerSigning signing)
{
    return (uint64_t)signing.diversity << 32 | (uint64_t)signing.uses_address << 48 |
           (uint64_t)signing.key << 49 | BIT(63);
}

static uint64_t encode_bind(const ChainedFixups *chains, const Fixup *fixup)
{
    uint64_t number = fixup->import, addend = (uint64_t)fixup->addend;
    if (!holds_addend(chains, fixup)) {
        ImportKey key = {fixup->addend, fixup->import};
        number = ((const ExtraImport *)name_map_get(&chains->extras_by_key, &key, sizeof key))->number;
        addend = 0;
    }
    if (!chains->is_arm64e)
        return number | addend << 24 | BIT(63);
    return number | BIT(62) |
           (fixup->signing.is_signed ? encode_signing(fixup->signing) : (addend & (BIT(19) - 1)) << 32);
}

// A pointer may have a tag in its top byte, unless it is signed.
static uint64_t encode_rebase(Worker *worker, const ChainedFixups *chains, const Fixup *fixup, uint64_t value)
{
    bool is_signed = fixup->signing.is_signed;
    bool is_offset = is_signed || (chains->format != POINTERS_64 && chains->format != POINTERS_ARM64E);
    unsigned bits = is_signed ? 32 : chains->is_arm64e ? 43 : 36;
    uint64_t tag = is_signed ? 0 : value >> TOP_BYTE_SHIFT;
    uint64_t target = value - (tag << TOP_BYTE_SHIFT) - (is_offset ? chains->table.image_base : 0);
    if (target >> bits)
        diag_error(worker, fixup->address,
                   "the pointer at 0x%llx points to 0x%llx, too far outside the image for dyld's chains",
                   (unsigned long long)fixup->address, (unsigned long long)value);
    return target | (is_signed ? encode_signing(fixup->signing) : tag << bits);
}

void chained_fixups_apply(Worker *worker, const ChainedFixups *chains, uint64_t address, uint8_t *bytes,
                          uint64_t size)
{
    const Fixup *fixups = chains->table.fixups;
    uint32_t count = chains->table.fixup_count, first = 0;
    BISECT(first, count, fixups[first].address < address);
    unsigned stride_log2 = (unsigned)__builtin_ctzll(chains->stride);
    for (uint32_t i = first; i < count && fixups[i].address - address < size; i++) {
        const Fixup *fixup = &fixups[i];
        uint8_t *field = bytes + (fixup->address - address);
        bool has_next = i + 1 < count && (fixup[1].address ^ fixup->address) < chains->page_size;
        uint64_t next = has_next ? (fixup[1].address - fixup->address) >> stride_log2 : 0;
        uint64_t link = fixup->import == FIXUP_REBASE
                            ? encode_rebase(worker, chains, fixup, load_uint(field, 8, false))
                            : encode_bind(chains, fixup);
        store_uint(field, link | next << 51, 8, false);
    }
}
