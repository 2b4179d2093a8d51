#include "elf/relink/room.h"

#include "elf/layout/layout.h"
#include "elf/relink/fillers.h"
#include "elf/select/scan.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"
#include "elf/target.h"

// A percentage of next to nothing would not hold one new function, so sections count as at least this
// large. Every thread pays for the room in a thread-local section, and debug data comes in larger lumps.
#define SMALLEST_SIZE (64 * KIB)
#define SMALLEST_THREAD_LOCAL_SIZE (2 * KIB)
#define SMALLEST_DEBUG_SIZE (512 * KIB)
#define SMALLEST_SYMBOLS_SIZE (2 * MIB) // one object, such as Rust's library, may have most of the symbols
#define THREAD_LOCAL_ALIGNMENT 64

uint64_t room_after(const Link *link, const OutputSection *output, uint64_t size)
{
    // Segments cover these exactly, and they never grow.
    bool is_loaded_note = output->type == SHT_NOTE && (output->flags & SHF_ALLOC);
    if (is_loaded_note || same_text(output->name, ".interp") || same_text(output->name, ".shstrtab"))
        return 0;
    uint64_t smallest = output->flags & SHF_TLS               ? SMALLEST_THREAD_LOCAL_SIZE
                        : starts_with(output->name, ".debug") ? SMALLEST_DEBUG_SIZE
                        : same_text(output->name, ".symtab") || same_text(output->name, ".strtab")
                            ? SMALLEST_SYMBOLS_SIZE
                            : SMALLEST_SIZE;
    uint64_t room = max_u64(size, smallest) * link->options->incremental_reserve / 100;
    return align_up(max_u64(room, output->alignment), sizeof(uint64_t));
}

#define WRITABLE (SHF_ALLOC | SHF_WRITE)

static const struct {
    char name[20];
    uint32_t type, flags;
} placeholders[] = {
    {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    {".rodata", SHT_PROGBITS, SHF_ALLOC},
    {".gcc_except_table", SHT_PROGBITS, SHF_ALLOC},
    {".tdata", SHT_PROGBITS, WRITABLE | SHF_TLS},
    {".tbss", SHT_NOBITS, WRITABLE | SHF_TLS},
    {".data.rel.ro", SHT_PROGBITS, WRITABLE},
    {".data", SHT_PROGBITS, WRITABLE},
    {".bss", SHT_NOBITS, WRITABLE},
    {".tm_clone_table", SHT_PROGBITS, WRITABLE}, // the start-up files each mark an end of it
    // These only beside other debug data.
    {".debug_ranges", SHT_PROGBITS, 0},
    {".debug_loc", SHT_PROGBITS, 0},
    {".debug_rnglists", SHT_PROGBITS, 0},
    {".debug_loclists", SHT_PROGBITS, 0},
};

void add_placeholder_sections(Link *link)
{
    InputFile *file = link->internal;
    size_t count = file->section_count, room = count + COUNT_OF(placeholders);
    ElfSection *headers = NEW_ARRAY(link->arena, ElfSection, room + 1);
    memcpy(headers, file->headers, (count + 1) * sizeof *headers);
    file->headers = headers;
    file->sections =
        memcpy(NEW_ARRAY(link->arena, InputSection, room), file->sections, count * sizeof *file->sections);
    TextBuffer names = {0};
    text_append(link->arena, &names, file->section_names.data, file->section_names.size);
    bool has_debug_data = layout_has_matched(link, ".debug_info");
    for (size_t i = 0; i < COUNT_OF(placeholders) && (placeholders[i].flags || has_debug_data); i++) {
        uint32_t flags = placeholders[i].flags, alignment = flags & SHF_TLS ? THREAD_LOCAL_ALIGNMENT : 1;
        InputSection *section = &file->sections[file->section_count++];
        headers[file->section_count] =
            (ElfSection){names.count, placeholders[i].type, flags, .alignment = alignment};
        text_append(link->arena, &names, placeholders[i].name, strlen(placeholders[i].name) + 1);
        *section = (InputSection){.file = file->id,
                                  .index = file->section_count,
                                  .detail = SYNTHETIC_COUNT,
                                  .flags = (uint16_t)flags,
                                  .alignment_log2 = (uint8_t)__builtin_ctz(alignment),
                                  .kind = SECTION_SYNTHETIC,
                                  .state = SECTION_LIVE};
        layout_match(link, file, placeholders[i].name, flags, section);
    }
    file->section_names = (Bytes){(const uint8_t *)names.items, names.count};
}

// Sizing a table later replaces this.
static void keep_empty(Link *link, SyntheticKind kind)
{
    link_synthetic(link, kind)->state = SECTION_LIVE;
    link_synthetic(link, kind)->data = (const uint8_t *)"";
}

void keep_empty_tables(Link *link)
{
    link->scanner->needs_got_base = true;
    keep_empty(link, SYNTHETIC_GOT);
    synthetic_use(link, SYNTHETIC_GOT_PLT, link->target->got.plt_header_words * sizeof(uint64_t), NULL);
    keep_empty(link, SYNTHETIC_PLT_GOT);
    keep_empty(link, link->is_dynamic ? SYNTHETIC_RELOC_PLT : SYNTHETIC_RELOC_IPLT);
    if (!link->is_dynamic)
        return;
    keep_empty(link, SYNTHETIC_RELOC_DYN);
    keep_empty(link, SYNTHETIC_PLT_SEC);
    synthetic_use(link, SYNTHETIC_PLT, link->target->plt->header_size, NULL);
}

// The loader and other linkers do not expect these to be empty, so until they are used they have no type.
void keep_empty_version_tables(Link *link)
{
    static const SyntheticKind kinds[] = {SYNTHETIC_VERSYM, SYNTHETIC_VERNEED};
    for (size_t i = 0; link->is_dynamic && i < COUNT_OF(kinds); i++) {
        if (synthetic_is_live(link, kinds[i]))
            continue;
        keep_empty(link, kinds[i]);
        ((ElfSection *)link->internal->headers)[link_synthetic(link, kinds[i])->index].type = SHT_PROGBITS;
    }
}

Placing placing_by_name(const char *name)
{
    static const char unordered[][20] = {
        ".text",      ".rodata",        ".gcc_except_table", ".tdata", ".tbss", ".data.rel.ro",
        ".data",      ".bss",           ".lrodata",          ".ldata", ".lbss", ".comment",
        ".debug_str", ".debug_line_str"};
    for (size_t i = 0; i < COUNT_OF(unordered); i++)
        if (same_text(name, unordered[i]))
            return PLACING_FREE;
    return filler_by_name(name) ? PLACING_TOGETHER : PLACING_ORDERED;
}

uint64_t trailer_size(const char *name)
{
    return same_text(name, ".eh_frame") ? sizeof(uint32_t) : 0;
}
