#include "elf/synthetic/android_relocs.h"

#include "base/sort.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/synthetic/internal.h"

// A run of evenly spaced records pays for a group's header from about this length on.
#define SHORTEST_EVEN_RUN 8

enum { GROUP_SHARES_INFO = 1, GROUP_SHARES_STRIDE = 2, GROUP_HAS_ADDENDS = 8 };

typedef struct {
    Link *link;
    TextBuffer bytes;
    ElfReloc previous;
} Packer;

static void put_signed(Packer *packer, uint64_t bits)
{
    for (int64_t value = (int64_t)bits;; value >>= 7) {
        bool is_last = value >= -64 && value < 64;
        VEC_PUSH(packer->link->arena, &packer->bytes, (char)((value & 0x7f) | (is_last ? 0 : 0x80)));
        if (is_last)
            return;
    }
}

static uint64_t info_of(const Link *link, const ElfReloc *reloc)
{
    return (uint64_t)reloc->symbol << (link->form.is_64 ? 32 : 8) | reloc->type;
}

static void put_group(Packer *packer, const ElfReloc *relocs, uint64_t count, unsigned flags)
{
    const Link *link = packer->link;
    if (!count)
        return;
    flags |= link->target->has_addends ? GROUP_HAS_ADDENDS : 0;
    put_signed(packer, count);
    put_signed(packer, flags);
    if (flags & GROUP_SHARES_STRIDE)
        put_signed(packer, relocs->offset - packer->previous.offset);
    if (flags & GROUP_SHARES_INFO)
        put_signed(packer, info_of(link, relocs));
    for (const ElfReloc *reloc = relocs; reloc < relocs + count; reloc++) {
        if (!(flags & GROUP_SHARES_STRIDE))
            put_signed(packer, reloc->offset - packer->previous.offset);
        if (!(flags & GROUP_SHARES_INFO))
            put_signed(packer, info_of(link, reloc));
        if (flags & GROUP_HAS_ADDENDS)
            put_signed(packer, (uint64_t)reloc->addend - (uint64_t)packer->previous.addend);
        packer->previous = *reloc;
    }
}

static void put_relative_groups(Packer *packer, const ElfReloc *relocs, uint64_t count)
{
    uint64_t written = 0;
    for (uint64_t start = 1, end; start < count; start = end) {
        uint64_t stride = relocs[start].offset - relocs[start - 1].offset;
        for (end = start + 1; end < count && relocs[end].offset - relocs[end - 1].offset == stride;)
            end++;
        if (end - start < SHORTEST_EVEN_RUN)
            continue;
        put_group(packer, relocs + written, start - written, GROUP_SHARES_INFO);
        put_group(packer, relocs + start, end - start, GROUP_SHARES_INFO | GROUP_SHARES_STRIDE);
        written = end;
    }
    put_group(packer, relocs + written, count - written, GROUP_SHARES_INFO);
}

static uint8_t *gather(const Link *link, GotRelocGroup group, Share share, uint8_t *to)
{
    uint64_t size = elf_reloc_size(link->form, link->target->has_addends);
    write_got_relocs(link, group, to);
    to += link->tables->got_relocs[group] * size;
    VEC_EACH (file, &link->tables->files) {
        write_dynamic_relocs(link, link->worker, *file, share, to);
        to += (*file)->tally->size[share] * size;
    }
    return to;
}

// The records of the plain table, in its order.
static ElfReloc *list_relocs(Link *link, uint64_t count)
{
    bool has_addends = link->target->has_addends;
    uint64_t size = elf_reloc_size(link->form, has_addends);
    uint8_t *table = NEW_ARRAY(link->arena, uint8_t, count *size);
    uint8_t *symbolic = gather(link, GOT_RELOCS_RELATIVE, SHARE_RELATIVE_RELOCS, table);
    write_got_relocs(link, GOT_RELOCS_OWN_IFUNC,
                     gather(link, GOT_RELOCS_SYMBOLIC, SHARE_SYMBOLIC_RELOCS, symbolic));
    ElfReloc *relocs = NEW_ARRAY(link->arena, ElfReloc, count);
    for (uint64_t i = 0; i < count; i++)
        relocs[i] = elf_decode_reloc(link->form, has_addends, table + i * size);
    return relocs;
}

static int compare_offsets(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const ElfReloc *)a)->offset, ((const ElfReloc *)b)->offset);
}

bool pack_android_relocs(Link *link)
{
    InputSection *section = link_synthetic(link, SYNTHETIC_RELOC_DYN);
    if (!section_is_live(section))
        return true;
    uint64_t count = eager_reloc_count(link), relative = relative_reloc_count(link);
    ElfReloc *relocs = list_relocs(link, count);
    sort_stable(link->arena, relocs, relative, sizeof *relocs, compare_offsets, NULL);

    Packer packer = {link};
    text_append(link->arena, &packer.bytes, "APS2", 4);
    put_signed(&packer, count);
    put_signed(&packer, 0);
    put_relative_groups(&packer, relocs, relative);
    put_group(&packer, relocs + relative, count - relative, 0);
    if (packer.bytes.count > section->size) {
        // The slack is for the differences that grow when the table does.
        link->android_reloc_room = align_up(packer.bytes.count + packer.bytes.count / 128 + 8, 8);
        return false;
    }
    section->data =
        memcpy(NEW_ARRAY(link->arena, uint8_t, section->size), packer.bytes.items, packer.bytes.count);
    return true;
}
