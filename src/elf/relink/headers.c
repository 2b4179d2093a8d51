// What describes a patched output as a whole: section and program headers, .dynamic, and the build ID.
#include "elf/relink/relink.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/build_id.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"

static ElfHeader read_header(Relink *relink)
{
    ElfHeader header;
    patch_read(&relink->output, 0, &header, sizeof header);
    return header;
}

static uint64_t section_header_offset(Relink *relink, uint32_t index)
{
    return read_header(relink).section_headers + index * sizeof(ElfSection);
}

void set_section_info(Relink *relink, uint32_t index, uint64_t info)
{
    patch_store(&relink->output, section_header_offset(relink, index) + offsetof(ElfSection, info), info, 4);
}

void set_dynamic_tag(Relink *relink, uint64_t tag, uint64_t value)
{
    const OutputSection *table =
        relink->link->outputs.items[synthetic_output_index(relink->link, SYNTHETIC_DYNAMIC)];
    for (uint64_t at = table->file_offset; at < table->file_offset + table->size && !relink->output.overrun;
         at += sizeof(Elf64_Dyn))
        if (patch_load(&relink->output, at, 8) == tag)
            patch_store(&relink->output, at + offsetof(Elf64_Dyn, d_un), value, 8);
}

static void resize_segment(Relink *relink, uint32_t type, uint64_t size)
{
    ElfHeader header = read_header(relink);
    for (uint64_t i = 0; i < header.program_header_count; i++) {
        uint64_t at = header.program_headers + i * sizeof(ElfSegment);
        if (patch_load(&relink->output, at, 4) == type) {
            patch_store(&relink->output, at + offsetof(ElfSegment, file_size), size, 8);
            patch_store(&relink->output, at + offsetof(ElfSegment, memory_size), size, 8);
        }
    }
}

static void announce_size(Relink *relink, const Space *space)
{
    static const struct {
        char name[16];
        uint32_t tag;
    } tags[] = {{".rela.dyn", DT_RELASZ},
                {".rela.plt", DT_PLTRELSZ},
                {".dynstr", DT_STRSZ},
                {".init_array", DT_INIT_ARRAYSZ},
                {".fini_array", DT_FINI_ARRAYSZ},
                {".preinit_array", DT_PREINIT_ARRAYSZ}};
    uint64_t size = space_end(space) + space->trailer;
    patch_store(&relink->output, section_header_offset(relink, space->index) + offsetof(ElfSection, size),
                size, 8);
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (same_text(space->name, tags[i].name))
            set_dynamic_tag(relink, tags[i].tag, size);
    // The relative relocations are no longer the first.
    if (space->index == synthetic_output_index(relink->link, SYNTHETIC_RELOC_DYN))
        set_dynamic_tag(relink, DT_RELACOUNT, 0);
    if (space->index == synthetic_output_index(relink->link, SYNTHETIC_EH_FRAME_HDR))
        resize_segment(relink, PT_GNU_EH_FRAME, size);
}

static const Binding *binding_named(const Link *link, const char *name)
{
    const Binding *binding = &link->bindings[symbol_find(link, name)];
    return binding->flags & IS_DEFINED ? binding : NULL;
}

void update_headers(Relink *relink)
{
    const Link *link = relink->link;
    const Options *options = link->options;
    for (uint32_t i = 1; i < link->outputs.count; i++)
        if (relink->spaces[i].is_open)
            announce_size(relink, &relink->spaces[i]);
    const Binding *entry = binding_named(link, entry_symbol_name(link));
    const Binding *init = binding_named(link, options->init ? options->init : "_init"),
                  *fini = binding_named(link, options->fini ? options->fini : "_fini");
    if (entry)
        patch_store(&relink->output, offsetof(ElfHeader, entry), entry->address, 8);
    if (init)
        set_dynamic_tag(relink, DT_INIT, init->address);
    if (fini)
        set_dynamic_tag(relink, DT_FINI, fini->address);
    if (link->tables->uses_gnu_symbols)
        patch_store(&relink->output, EI_OSABI, ELFOSABI_GNU, 1);
}

// A hash of the old ID and of the pages that changed, so the rest of the file is not read.
void update_build_id(Relink *relink)
{
    const Link *link = relink->link;
    BuildIdKind kind = link->options->build_id;
    size_t size = build_id_digest_size(kind);
    if (!size || !synthetic_is_live(link, SYNTHETIC_BUILD_ID))
        return;
    const InputSection *note = link_synthetic(link, SYNTHETIC_BUILD_ID);
    uint64_t offset = link->outputs.items[note->output]->file_offset + note->offset + BUILD_ID_OFFSET;
    Digest id = {{0}};
    patch_read(&relink->output, offset, id.bytes, size);
    TextBuffer summary = {0};
    for (PatchRun run = {0}; patch_next_run(&relink->output, &run);) {
        ContentHash hash = content_hash(relink->output.bytes + run.offset, run.size);
        text_append(relink->arena, &summary, &run, sizeof run);
        text_append(relink->arena, &summary, &hash, sizeof hash);
    }
    if (!summary.count)
        return;
    text_append(relink->arena, &summary, &id, sizeof id);
    id = build_id_digest(kind, summary.items, summary.count);
    patch_write(&relink->output, offset, id.bytes, size);
}
