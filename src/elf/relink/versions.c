// .gnu.version_r in a patched output. It is small, so it is read and written whole when it changes.
// While no version is defined or needed, it and .gnu.version are empty sections of no special type.
#include "elf/relink/relink.h"

#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"

static void read_needs(Relink *relink)
{
    if (relink->has_read_needs)
        return;
    relink->has_read_needs = true;
    const StoredOutput *table = &synthetic_space(relink, SYNTHETIC_VERNEED)->stored;
    for (uint64_t at = table->file_offset;
         at < table->file_offset + table->size && !relink->output.overrun;) {
        Elf64_Verneed library;
        patch_read(&relink->output, at, &library, sizeof library);
        at += sizeof library;
        for (uint32_t i = 0; i < library.vn_cnt; i++, at += sizeof(Elf64_Vernaux)) {
            NeededVersion need = {library.vn_file};
            patch_read(&relink->output, at, &need.entry, sizeof need.entry);
            VEC_PUSH(relink->arena, &relink->needs, need);
        }
    }
}

static bool is_from(Relink *relink, const NeededVersion *need, FileId library)
{
    return has_dynamic_string(relink, need->soname,
                              state_text(&relink->state, stored_file(&relink->state, library)->name));
}

static uint16_t unused_index(const Relink *relink)
{
    bool *is_used = NEW_ARRAY(relink->arena, bool, relink->needs.count + 1);
    uint32_t first = (uint32_t)max_u64(relink->state.header.defined_versions, VER_NDX_GLOBAL) + 1, unused = 0;
    VEC_EACH (need, &relink->needs)
        if (need->entry.vna_other - first < relink->needs.count)
            is_used[need->entry.vna_other - first] = true;
    while (is_used[unused])
        unused++;
    return (uint16_t)(first + unused);
}

uint16_t need_version(Relink *relink, const Subject *subject)
{
    const char *version = import_version(relink, subject);
    if (!version)
        return VER_NDX_GLOBAL;
    read_needs(relink);
    FileId library = symbol_of(relink, subject)->library;
    NeededVersion added = {0};
    uint32_t place = relink->needs.count;
    VEC_EACH (need, &relink->needs) {
        if (!is_from(relink, need, library))
            continue;
        if (has_dynamic_string(relink, need->entry.vna_name, version))
            return need->entry.vna_other;
        added.soname = need->soname;
        place = (uint32_t)(need - relink->needs.items) + 1;
    }
    Space *strings = synthetic_space(relink, SYNTHETIC_DYNSTR);
    if (!added.soname)
        added.soname = add_string(relink, strings,
                                  state_text(&relink->state, stored_file(&relink->state, library)->name));
    added.entry = (Elf64_Vernaux){.vna_hash = sysv_hash((Bytes){(const uint8_t *)version, strlen(version)}),
                                  .vna_other = unused_index(relink),
                                  .vna_name = add_string(relink, strings, version)};
    if (added.entry.vna_other >= VERSION_HIDDEN - 1)
        give_up(relink, "there are too many symbol versions");
    VEC_PUSH(relink->arena, &relink->needs, added);
    NeededVersion *needs = relink->needs.items;
    memmove(needs + place + 1, needs + place, (relink->needs.count - 1 - place) * sizeof *needs);
    needs[place] = added;
    return added.entry.vna_other;
}

void drop_versions(Relink *relink, FileId library)
{
    read_needs(relink);
    uint32_t kept = 0;
    VEC_EACH (need, &relink->needs)
        if (!is_from(relink, need, library))
            relink->needs.items[kept++] = *need;
    relink->needs.count = kept;
}

// Returns how many libraries there are.
static uint32_t encode_needs(Relink *relink, TextBuffer *out)
{
    uint32_t libraries = 0;
    const NeededVersion *needs = relink->needs.items;
    for (uint32_t first = 0, end; first < relink->needs.count; first = end, libraries++) {
        for (end = first; end < relink->needs.count && needs[end].soname == needs[first].soname;)
            end++;
        uint32_t size = (end - first + 1) * (uint32_t)sizeof(Elf64_Vernaux);
        Elf64_Verneed library = {VER_NEED_CURRENT, (uint16_t)(end - first), needs[first].soname,
                                 sizeof library, end < relink->needs.count ? size : 0};
        text_append(relink->arena, out, &library, sizeof library);
        for (uint32_t i = first; i < end; i++) {
            Elf64_Vernaux entry = needs[i].entry;
            entry.vna_next = i + 1 < end ? sizeof entry : 0;
            text_append(relink->arena, out, &entry, sizeof entry);
        }
    }
    return libraries;
}

static void announce_table(Relink *relink, SyntheticKind kind, uint32_t type, int64_t tag, bool is_used)
{
    const Space *space = synthetic_space(relink, kind);
    set_section_field(relink, space->index, offsetof(ElfSection, type), is_used ? type : SHT_PROGBITS);
    put_dynamic_tag(relink, tag, is_used ? space->stored.address : 0);
}

bool write_versions(Relink *relink)
{
    if (!relink->has_read_needs)
        return synthetic_space(relink, SYNTHETIC_VERSYM)->stored.size != 0;
    Space *table = synthetic_space(relink, SYNTHETIC_VERNEED);
    TextBuffer bytes = {0};
    uint32_t libraries = encode_needs(relink, &bytes);
    if (space_resize(relink, table, bytes.count))
        patch_write(&relink->output, table->stored.file_offset, bytes.items, bytes.count);
    set_section_field(relink, table->index, offsetof(ElfSection, info), libraries);
    announce_table(relink, SYNTHETIC_VERNEED, SHT_GNU_verneed, DT_VERNEED, libraries);
    put_dynamic_tag(relink, DT_VERNEEDNUM, libraries);
    bool has_versions = libraries || relink->state.header.defined_versions;
    announce_table(relink, SYNTHETIC_VERSYM, SHT_GNU_versym, DT_VERSYM, has_versions);
    return has_versions;
}
