// What describes a patched output as a whole: section and program headers, .dynamic, and the build ID.
#include "elf/relink/relink.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/notes.h"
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

void set_section_field(Relink *relink, uint32_t index, size_t field, uint64_t value)
{
    patch_store(&relink->output, section_header_offset(relink, index) + field, value, 4);
}

TagList *dynamic_tags(Relink *relink)
{
    const OutputSection *table =
        relink->link->outputs.items[synthetic_output_index(relink->link, SYNTHETIC_DYNAMIC)];
    for (uint64_t at = relink->tags.count ? table->size : 0; at < table->size; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn tag;
        patch_read(&relink->output, table->file_offset + at, &tag, sizeof tag);
        if (tag.d_tag == DT_NULL)
            break;
        VEC_PUSH(relink->arena, &relink->tags, tag);
    }
    return &relink->tags;
}

static Elf64_Dyn *find_tag(Relink *relink, int64_t wanted)
{
    const TagList *tags = dynamic_tags(relink);
    VEC_EACH (tag, tags)
        if (tag->d_tag == wanted)
            return tag;
    return NULL;
}

void put_dynamic_tag(Relink *relink, int64_t tag, uint64_t value)
{
    Elf64_Dyn *found = find_tag(relink, tag), *end = relink->tags.items + relink->tags.count;
    if (found && value) {
        found->d_un.d_val = value;
    } else if (found) {
        memmove(found, found + 1, (size_t)(end - found - 1) * sizeof *found);
        relink->tags.count--;
    } else if (value) {
        VEC_PUSH(relink->arena, &relink->tags, (Elf64_Dyn){tag, {value}});
    }
}

static void change_tag(Relink *relink, int64_t tag, uint64_t value)
{
    Elf64_Dyn *found = find_tag(relink, tag);
    if (found)
        found->d_un.d_val = value;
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
            change_tag(relink, tags[i].tag, size);
    // The relative relocations are no longer the first.
    if (space->index == synthetic_output_index(relink->link, SYNTHETIC_RELOC_DYN))
        put_dynamic_tag(relink, DT_RELACOUNT, 0);
    if (space->index == synthetic_output_index(relink->link, SYNTHETIC_EH_FRAME_HDR))
        resize_segment(relink, PT_GNU_EH_FRAME, size);
}

static void write_tags(Relink *relink)
{
    Space *table = synthetic_space(relink, SYNTHETIC_DYNAMIC);
    TagList *tags = dynamic_tags(relink);
    VEC_PUSH(relink->arena, tags, (Elf64_Dyn){DT_NULL, {0}});
    uint64_t size = tags->count * sizeof(Elf64_Dyn);
    if (!space_resize(relink, table, size))
        return;
    patch_write(&relink->output, table->stored.file_offset, tags->items, size);
    patch_store(&relink->output, section_header_offset(relink, table->index) + offsetof(ElfSection, size),
                size, 8);
    resize_segment(relink, PT_DYNAMIC, size);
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
        change_tag(relink, DT_INIT, init->address);
    if (fini)
        change_tag(relink, DT_FINI, fini->address);
    if (link->is_dynamic)
        write_tags(relink);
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
    uint64_t offset = section_file_offset(link, link_synthetic(link, SYNTHETIC_BUILD_ID)) + BUILD_ID_OFFSET;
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
