#include "elf/synthetic/dynamic_symbols.h"

#include "elf/input/shared.h"
#include "elf/resolve/exports.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/symbol_table.h"

#define LOOK_AHEAD 8
#define SYMBOLS_PER_BUCKET 4
#define BLOOM_BITS_PER_SYMBOL 8
#define BLOOM_SHIFT 26
#define GNU_HASH_HEADER_SIZE 16

// hash * 33 + byte, for each byte. Eight steps are taken at once: pairs of bytes, then pairs of pairs.
uint32_t gnu_hash(Bytes name)
{
    const uint32_t power_2 = 33 * 33, power_4 = power_2 * power_2;
    uint32_t hash = 5381;
    size_t i = 0;
    for (; i + 8 <= name.size; i += 8) {
        uint64_t bytes = load_uint(name.data + i, 8, false);
        uint64_t pairs = (bytes & 0x00ff00ff00ff00ff) * 33 + (bytes >> 8 & 0x00ff00ff00ff00ff);
        uint64_t fours = (pairs & 0x0000ffff0000ffff) * power_2 + (pairs >> 16 & 0x0000ffff0000ffff);
        hash = hash * (power_4 * power_4) + ((uint32_t)fours * power_4 + (uint32_t)(fours >> 32));
    }
    for (; i < name.size; i++)
        hash = hash * 33 + name.data[i];
    return hash;
}

uint32_t sysv_hash(Bytes name)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < name.size; i++) {
        hash = (hash << 4) + name.data[i];
        hash ^= hash >> 24 & 0xf0;
    }
    return hash & 0x0fffffff;
}

Bytes dynamic_name(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    Bytes name = owned_symbol_name(link, file, owned);
    const uint8_t *at = file->has_versioned_names ? memchr(name.data, '@', name.size) : NULL;
    return at ? (Bytes){name.data, (size_t)(at - name.data)} : name;
}

uint32_t dynamic_string(Link *link, const char *text)
{
    DynamicSymbols *table = link->tables->dynamic_symbols;
    void **known = name_map_at(link->arena, &table->string_offsets, text, strlen(text));
    if (!*known) {
        uint32_t *offset = NEW(link->arena, uint32_t);
        *offset = table->strings.count;
        *known = offset;
        text_append(link->arena, &table->strings, text, strlen(text) + 1);
    }
    return *(uint32_t *)*known;
}

uint32_t sysv_bucket_count(const DynamicSymbols *table)
{
    return table->count / 2 | 1;
}

static unsigned sysv_entry_size(const Link *link)
{
    return link->target->has_wide_hash_table ? 8 : 4;
}

uint64_t sysv_hash_size(const Link *link, const DynamicSymbols *table)
{
    return sysv_entry_size(link) * (2 + (uint64_t)sysv_bucket_count(table) + table->count);
}

uint64_t gnu_hash_size(const Link *link, const DynamicSymbols *table)
{
    return GNU_HASH_HEADER_SIZE + (uint64_t)table->bloom_words * elf_word_size(link->form) +
           4 * ((uint64_t)table->bucket_count + table->count - table->first_hashed);
}

void allot_dynamic_symbols(Link *link)
{
    DynamicSymbols *table = link->tables->dynamic_symbols;
    const uint64_t *total = link->tables->total;
    uint64_t word = elf_word_size(link->form), hashed = total[SHARE_HASHED_SYMBOLS];
    table->count = 1 + (uint32_t)total[SHARE_DYNAMIC_SYMBOLS];
    table->first_hashed = table->count - (uint32_t)hashed;
    table->bucket_count = (uint32_t)hashed / SYMBOLS_PER_BUCKET | 1;
    table->bloom_words = (uint32_t)next_power_of_two(hashed * BLOOM_BITS_PER_SYMBOL / (8 * word));
    table->symbols = arena_alloc_array(link->arena, table->count, sizeof(DynamicSymbol), 64);
    table->hashes = NEW_ARRAY(link->arena, uint32_t, table->count);
}

void size_dynamic_symbols(Link *link)
{
    const DynamicSymbols *table = link->tables->dynamic_symbols;
    const uint64_t *total = link->tables->total;
    allot_dynamic_symbols(link);

    synthetic_use(link, SYNTHETIC_DYNSYM, (uint64_t)table->count * elf_symbol_size(link->form), NULL);
    synthetic_use(link, SYNTHETIC_DYNSTR, table->strings.count + total[SHARE_DYNAMIC_NAMES], NULL);
    if (table->defined_versions || table->needing_libraries)
        synthetic_use(link, SYNTHETIC_VERSYM, 2 * (uint64_t)table->count, NULL);
    if (link->options->gnu_hash)
        synthetic_use(link, SYNTHETIC_GNU_HASH, gnu_hash_size(link, table), NULL);
    if (link->options->sysv_hash)
        synthetic_use(link, SYNTHETIC_SYSV_HASH, sysv_hash_size(link, table), NULL);
}

static uint16_t version_of(const Link *link, const InputFile *file, const OwnedSymbol *owned, uint32_t flags)
{
    if (flags & IS_DEFINED)
        return link->exports->version_of ? link->exports->version_of[owned->id] : VER_NDX_GLOBAL;
    if (!(flags & IS_IMPORTED) || !file->shared->output_versions ||
        !shared_version_name(link, file, owned->index))
        return VER_NDX_GLOBAL;
    return file->shared
        ->output_versions[shared_symbol_version(link, file, owned->index) & (VERSION_HIDDEN - 1)];
}

static ElfSymbol dynamic_entry(const Link *link, Worker *worker, const InputFile *file,
                               const OwnedSymbol *owned, uint32_t flags)
{
    OutputSymbol symbol = describe_owned_symbol(link, file, owned);
    // An IFUNC whose address we have taken is, to everyone else too, a plain function at its PLT entry.
    if (UNLIKELY((flags & IS_IFUNC) && (flags & NEEDS_CANONICAL_PLT))) {
        const Slots *slots = &link->slots->symbols.items[link->bindings[owned->id].slots];
        symbol.entry.info = elf_symbol_info(elf_symbol_binding(&symbol.entry), STT_FUNC);
        symbol.entry.section =
            (uint16_t)min_u64(synthetic_output_index(link, plt_section_of(link, slots)), SHN_LORESERVE - 1);
        symbol.entry.value = slots->binding->address;
        symbol.entry.size = 0;
    }
    // .dynsym has no table of large indices. The loader only asks whether there is a section, but a linker
    // that copies a library's variable looks at which one it is.
    if (UNLIKELY(symbol.entry.section == SHN_XINDEX)) {
        symbol.entry.section = SHN_LORESERVE - 1;
        if (link->options->kind == OUTPUT_SHARED)
            diag_error(worker, DIAG_ORDER(file->id, owned->index),
                       "too many output sections: exported symbol %s is in section %u, and the limit is %u",
                       symbol_display_name(link, &worker->arena, owned->id), symbol.output,
                       SHN_LORESERVE - 1);
    }
    return symbol.entry;
}

void gather_dynamic_symbols(const Link *link, Worker *worker, const InputFile *file)
{
    const DynamicSymbols *table = link->tables->dynamic_symbols;
    uint64_t position = 1 + file->tally->start[SHARE_DYNAMIC_SYMBOLS];
    uint64_t name_offset = table->strings.count + file->tally->start[SHARE_DYNAMIC_NAMES];
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (i + LOOK_AHEAD < file->owned_count && file->kind == FILE_OBJECT)
            __builtin_prefetch(file_symbol_name(file, owned[LOOK_AHEAD].index));
        uint32_t flags = RELAXED(link->bindings[owned->id].flags);
        if (!is_dynamic_symbol(link, flags))
            continue;
        Bytes name = dynamic_name(link, file, owned);
        DynamicSymbol *symbol = &table->symbols[position];
        *symbol = (DynamicSymbol){dynamic_entry(link, worker, file, owned, flags), owned->id,
                                  version_of(link, file, owned, flags), is_hashed_symbol(flags)};
        symbol->entry.name = (uint32_t)name_offset;
        table->hashes[position++] = gnu_hash(name);
        name_offset += name.size + 1;
    }
}

void order_dynamic_symbols(Link *link)
{
    DynamicSymbols *table = link->tables->dynamic_symbols;
    table->order = NEW_ARRAY(link->arena, uint32_t, table->count);
    table->index_of = NEW_ARRAY(link->arena, uint32_t, link->names.limit);
    uint32_t *next_in_bucket = NEW_ARRAY(link->arena, uint32_t, table->bucket_count);
    for (uint32_t i = 1; i < table->count; i++)
        next_in_bucket[table->hashes[i] % table->bucket_count] += table->symbols[i].is_hashed;
    for (uint32_t bucket = 0, start = table->first_hashed; bucket < table->bucket_count; bucket++) {
        uint32_t size = next_in_bucket[bucket];
        next_in_bucket[bucket] = start;
        start += size;
    }
    for (uint32_t i = 1, next_import = 1; i < table->count; i++) {
        const DynamicSymbol *symbol = &table->symbols[i];
        uint32_t index =
            symbol->is_hashed ? next_in_bucket[table->hashes[i] % table->bucket_count]++ : next_import++;
        table->order[index] = i;
        table->index_of[symbol->id] = index;
    }
}

void write_dynamic_symbols(const Link *link, uint32_t first, uint32_t count, uint8_t *to)
{
    const DynamicSymbols *table = link->tables->dynamic_symbols;
    for (uint32_t i = first; i < first + count; i++, to += elf_symbol_size(link->form))
        elf_encode_symbol(link->form, &table->symbols[table->order[i]].entry, to);
}

void write_dynamic_names(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to)
{
    (void)worker, (void)share;
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (i + LOOK_AHEAD < file->owned_count && file->kind == FILE_OBJECT) {
            __builtin_prefetch(&link->bindings[owned[LOOK_AHEAD].id]);
            __builtin_prefetch(file_symbol_name(file, owned[LOOK_AHEAD].index));
        }
        if (!is_dynamic_symbol(link, RELAXED(link->bindings[owned->id].flags)))
            continue;
        Bytes name = dynamic_name(link, file, owned);
        memcpy(to, name.data, name.size);
        to[name.size] = 0;
        to += name.size + 1;
    }
}

void write_symbol_versions(const Link *link, uint8_t *to)
{
    const DynamicSymbols *table = link->tables->dynamic_symbols;
    for (size_t i = 0; i < table->count; i++)
        store_uint(to + 2 * i, table->symbols[table->order[i]].version, 2, link->form.big_endian);
}

static void put_32(const Link *link, uint8_t *words, uint64_t position, uint64_t value)
{
    store_uint(words + 4 * position, value, 4, link->form.big_endian);
}

void write_gnu_hash(const Link *link, uint8_t *to)
{
    const DynamicSymbols *table = link->tables->dynamic_symbols;
    unsigned word = elf_word_size(link->form), bits = 8 * word, bits_log2 = link->form.is_64 ? 6 : 5;
    uint8_t *bloom = to + GNU_HASH_HEADER_SIZE, *buckets = bloom + (size_t)table->bloom_words * word;
    uint8_t *chains = buckets + 4 * (size_t)table->bucket_count;
    memset(bloom, 0, (size_t)(chains - bloom));
    put_32(link, to, 0, table->bucket_count);
    put_32(link, to, 1, table->first_hashed);
    put_32(link, to, 2, table->bloom_words);
    put_32(link, to, 3, BLOOM_SHIFT);
    // Backwards, so that a bucket ends up with its first symbol. The low bit marks the end of a chain.
    for (uint32_t i = table->count, next_bucket = UINT32_MAX; i-- > table->first_hashed;) {
        uint32_t hash = table->hashes[table->order[i]], bucket = hash % table->bucket_count;
        uint8_t *filter = bloom + (size_t)(hash >> bits_log2 & (table->bloom_words - 1)) * word;
        uint64_t marks = (uint64_t)1 << (hash & (bits - 1)) | (uint64_t)1
                                                                  << (hash >> BLOOM_SHIFT & (bits - 1));
        elf_encode_word(link->form, load_uint(filter, word, link->form.big_endian) | marks, filter);
        put_32(link, buckets, bucket, i);
        put_32(link, chains, i - table->first_hashed, (hash & ~1U) | (bucket != next_bucket));
        next_bucket = bucket;
    }
}

void write_sysv_hash(const Link *link, uint8_t *to)
{
    const DynamicSymbols *table = link->tables->dynamic_symbols;
    uint32_t bucket_count = sysv_bucket_count(table);
    unsigned size = sysv_entry_size(link);
    bool big_endian = link->form.big_endian;
    uint8_t *buckets = to + 2 * (size_t)size, *chains = buckets + size * (size_t)bucket_count;
    memset(to, 0, link_synthetic(link, SYNTHETIC_SYSV_HASH)->size);
    store_uint(to, bucket_count, size, big_endian);
    store_uint(to + size, table->count, size, big_endian);
    VEC_EACH (place, &link->tables->files) {
        const InputFile *file = *place;
        for (uint32_t i = 0; i < file->owned_count; i++) {
            size_t index = table->index_of[file->owned[i].id];
            if (!index)
                continue;
            size_t bucket = sysv_hash(dynamic_name(link, file, &file->owned[i])) % bucket_count;
            store_uint(chains + size * index, load_uint(buckets + size * bucket, size, big_endian), size,
                       big_endian);
            store_uint(buckets + size * bucket, index, size, big_endian);
        }
    }
}
