#include "elf/write/section.h"

#include "elf/arch/thunks.h"
#include "elf/input/contents.h"
#include "elf/select/frames.h"
#include "elf/select/merge.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "script/glob.h"

// What a reference from this section, which is not loaded, gets if its target is not in the output.
static uint64_t dead_reference_value(const Link *link, Worker *worker, const InputSection *section)
{
    const char *name = section_name(link, section);
    const NamedValueList *overrides = &link->options->dead_reloc_values;
    for (uint32_t i = overrides->count; i--;) {
        Glob glob = glob_compile(&worker->arena, overrides->items[i].name, strlen(overrides->items[i].name));
        if (glob_match(&glob, name, strlen(name)))
            return overrides->items[i].value;
    }
    // A pair of zeros would end these lists early. In a name index, 0 is a real unit's offset.
    if (same_text(name, ".debug_ranges") || same_text(name, ".debug_loc"))
        return 1;
    return same_text(name, ".debug_names") ? UINT64_MAX : 0;
}

static void reverse_words(uint8_t *bytes, uint64_t size, unsigned word)
{
    for (uint8_t *low = bytes, *high = bytes + size - word; low < high; low += word, high -= word) {
        uint64_t kept = load_uint(low, word, false);
        memcpy(low, high, word);
        store_uint(high, kept, word, false);
    }
}

static void write_regular(const Link *link, Worker *worker, InputSection *section, uint8_t *to)
{
    const uint8_t *input = section->data;
    if (LIKELY(!(section->traits & TRAIT_COMPRESSED)))
        memcpy(to, input, section->size);
    else if (section_inflate(link, worker, section, to))
        input = to;
    else
        return;

    if (section->reloc_count) {
        RelocRun run = {link->files[section->file],
                        section,
                        section_relocs(link, worker, section, input, section->size),
                        section->reloc_count,
                        input,
                        0,
                        section->size,
                        to,
                        section_address(link, section)};
        if (section->flags & SHF_ALLOC)
            link->target->relocs->apply(link, worker, &run);
        else
            link->target->relocs->apply_unloaded(link, worker, &run,
                                                 dead_reference_value(link, worker, section));
    }
    if (UNLIKELY(link->has_detours))
        write_detours(link, section, to);
    if (UNLIKELY(!(section->flags & SHF_EXECINSTR) && is_reversed_array(link, section)))
        reverse_words(to, section->size, elf_word_size(link->form));
    if (section->has_dynamic_relocs && UNLIKELY(leaves_addends_out(link)))
        clear_relocated_words(link, worker, section, to);
}

void write_section(const Link *link, Worker *worker, InputSection *section, uint8_t *to)
{
    switch ((SectionKind)section->kind) {
    case SECTION_REGULAR:
        write_regular(link, worker, section, to);
        break;
    case SECTION_NOBITS:
    case SECTION_COMMON:
        memset(to, 0, section->size);
        break;
    case SECTION_MERGE:
        merge_write(merge_input_of(link, section), to);
        break;
    case SECTION_EH_FRAME:
        frames_write(link, worker, section, to);
        break;
    case SECTION_SYNTHETIC:
        memcpy(to, section->data, section->size);
        break;
    }
}
