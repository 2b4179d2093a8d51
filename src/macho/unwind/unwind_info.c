// The table has a header, the encodings that all pages share, the personalities, an index of pages, the
// LSDAs, and then the pages. A page's entry is 24 bits of offset and the 8-bit number of an encoding.
#include "macho/unwind/unwind_info.h"

#include "base/sort.h"

#define TABLE_VERSION 1
#define HEADER_SIZE 28
#define INDEX_ENTRY_SIZE 12
#define LSDA_ENTRY_SIZE 8
#define COMPRESSED_PAGE 3
#define PAGE_HEADER_SIZE 12
#define PAGE_WORDS ((4096 - PAGE_HEADER_SIZE) / 4)
#define MOST_SHARED 127
#define MOST_ENCODINGS 256
#define OFFSET_BITS 24

#define HAS_LSDA 0x40000000U
#define PERSONALITY_SHIFT 28
#define X86_MODE_STACK_SIZE_IN_CODE 0x03000000U

typedef struct {
    uint32_t encoding, uses;
    uint32_t number;
    uint32_t page; // from 1: the last that lists it as its own
    bool is_shared;
} Encoding;

typedef struct {
    uint32_t start, first_word, first_lsda;
} Page;

typedef struct {
    Arena *arena;
    const UnwindEntry *entries;
    Encoding **encoding_of; // by entry
    uint32_t count, shared_count;
    VEC(Encoding *) encodings;
    VEC(Page) pages;
    IndexList words, lsdas; // of all pages, and pairs of a function and its LSDA
} Builder;

// An entry may cover the next function too, unless the unwinder needs to know where that starts.
static uint32_t join_neighbours(MachoArch arch, UnwindEntry *entries, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        UnwindEntry entry = entries[i];
        // An empty function gives way to the one at the same address.
        if (i + 1 < count && entries[i + 1].start == entry.start)
            continue;
        entry.encoding &= ~(HAS_LSDA | (uint32_t)MOST_PERSONALITIES << PERSONALITY_SHIFT);
        entry.encoding |= (entry.lsda ? HAS_LSDA : 0) | entry.personality << PERSONALITY_SHIFT;
        uint32_t mode = entry.encoding & UNWIND_MODE_MASK;
        bool needs_start = entry.lsda || mode == unwind_dwarf_mode(arch) ||
                           (arch == MACHO_X86_64 && mode == X86_MODE_STACK_SIZE_IN_CODE);
        if (!kept || needs_start || entries[kept - 1].encoding != entry.encoding)
            entries[kept++] = entry;
    }
    return kept;
}

static int compare_uses(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64((*(Encoding *const *)b)->uses, (*(Encoding *const *)a)->uses);
}

static void choose_shared_encodings(Builder *builder)
{
    Arena *arena = builder->arena;
    NameMap known = {0};
    for (uint32_t i = 0; i < builder->count; i++) {
        const uint32_t *key = &builder->entries[i].encoding;
        void **slot = name_map_at(arena, &known, key, sizeof *key);
        if (!*slot)
            *slot = NEW(arena, Encoding);
        Encoding *encoding = builder->encoding_of[i] = *slot;
        encoding->encoding = *key;
        if (++encoding->uses == 2)
            VEC_PUSH(arena, &builder->encodings, encoding);
    }
    sort_stable(arena, builder->encodings.items, builder->encodings.count, sizeof(Encoding *), compare_uses,
                NULL);
    builder->shared_count = (uint32_t)min_u64(builder->encodings.count, MOST_SHARED);
    for (uint32_t i = 0; i < builder->shared_count; i++) {
        builder->encodings.items[i]->is_shared = true;
        builder->encodings.items[i]->number = i;
    }
}

// Returns the first entry that did not fit.
static uint32_t add_page(Builder *builder, uint32_t first)
{
    Arena *arena = builder->arena;
    IndexList *words = &builder->words;
    Page page = {builder->entries[first].start, words->count, builder->lsdas.count / 2};
    VEC_PUSH(arena, &builder->pages, page);
    VEC_RESERVE(arena, words, PAGE_HEADER_SIZE / 4 + PAGE_WORDS);
    words->count += PAGE_HEADER_SIZE / 4;

    uint32_t own[MOST_ENCODINGS], own_count = 0, end = first;
    for (; end < builder->count; end++) {
        const UnwindEntry *entry = &builder->entries[end];
        Encoding *encoding = builder->encoding_of[end];
        bool is_new = !encoding->is_shared && encoding->page != builder->pages.count;
        if ((entry->start - page.start) >> OFFSET_BITS || end - first + own_count + is_new >= PAGE_WORDS ||
            builder->shared_count + own_count + is_new > MOST_ENCODINGS)
            break;
        if (is_new) {
            encoding->page = builder->pages.count;
            encoding->number = builder->shared_count + own_count;
            own[own_count++] = entry->encoding;
        }
        words->items[words->count++] = encoding->number << OFFSET_BITS | (entry->start - page.start);
        if (entry->lsda) {
            VEC_PUSH(arena, &builder->lsdas, entry->start);
            VEC_PUSH(arena, &builder->lsdas, entry->lsda);
        }
    }
    for (uint32_t i = 0; i < own_count; i++)
        words->items[words->count++] = own[i];
    // After the kind come two pairs of a 16-bit offset and count: the entries, and the page's own encodings.
    uint32_t *header = words->items + page.first_word;
    header[0] = COMPRESSED_PAGE;
    header[1] = PAGE_HEADER_SIZE | (end - first) << 16;
    header[2] = (PAGE_HEADER_SIZE + 4 * (end - first)) | own_count << 16;
    return end;
}

static uint8_t *put_words(uint8_t *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        store_le32(out + 4 * i, words[i]);
    return out + 4 * count;
}

UnwindInfo unwind_info_build(Arena *arena, MachoArch arch, UnwindEntry *entries, uint32_t count, uint32_t end,
                             uint32_t personality_count)
{
    count = join_neighbours(arch, entries, count);
    Builder builder = {arena, entries, NEW_ARRAY(arena, Encoding *, count), count};
    choose_shared_encodings(&builder);
    for (uint32_t first = 0; first < count;)
        first = add_page(&builder, first);

    uint32_t personalities = HEADER_SIZE + 4 * builder.shared_count;
    uint32_t index = personalities + 4 * personality_count;
    uint32_t lsdas = index + INDEX_ENTRY_SIZE * (builder.pages.count + 1);
    uint32_t pages = lsdas + 4 * builder.lsdas.count, size = pages + 4 * builder.words.count;
    uint8_t *bytes = arena_alloc(arena, size, 4);
    const uint32_t header[] = {TABLE_VERSION,     HEADER_SIZE, builder.shared_count,   personalities,
                               personality_count, index,       builder.pages.count + 1};
    uint8_t *out = put_words(bytes, header, COUNT_OF(header));
    for (uint32_t i = 0; i < builder.shared_count; i++)
        out = put_words(out, &builder.encodings.items[i]->encoding, 1);
    out = bytes + index;
    VEC_EACH (page, &builder.pages) {
        const uint32_t entry[] = {page->start, pages + 4 * page->first_word,
                                  lsdas + LSDA_ENTRY_SIZE * page->first_lsda};
        out = put_words(out, entry, COUNT_OF(entry));
    }
    // A last entry of the index says where the code and the LSDAs end.
    out = put_words(out, (const uint32_t[]){end, 0, pages}, INDEX_ENTRY_SIZE / 4);
    out = put_words(out, builder.lsdas.items, builder.lsdas.count);
    put_words(out, builder.words.items, builder.words.count);
    return (UnwindInfo){bytes, size, bytes + personalities};
}

uint32_t unwind_info_largest_size(uint32_t count)
{
    // A page ends when it is full, when it has no numbers left for encodings, or when offsets overflow.
    uint32_t pages =
        (uint32_t)min_u64(count, count / (MOST_ENCODINGS - MOST_SHARED) + (1 << (32 - OFFSET_BITS)) + 1);
    return HEADER_SIZE + 4 * ((uint32_t)min_u64(count, MOST_SHARED) + MOST_PERSONALITIES) + INDEX_ENTRY_SIZE +
           pages * (INDEX_ENTRY_SIZE + PAGE_HEADER_SIZE) + count * (4 + 4 + LSDA_ENTRY_SIZE);
}
