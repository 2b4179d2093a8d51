#include "elf/report/stats.h"

#include "elf/select/merge.h"
#include "elf/synthetic/tally.h"

static void print_count(const Link *link, const char *name, uint64_t count)
{
    text_format(link->arena, &link->worker->runtime->printed, "%-28s %12llu\n", name,
                (unsigned long long)count);
}

void print_stats(const Link *link)
{
    uint64_t members = 0, bytes = 0, headers = 0, live = 0, symbols = 0, groups = 0, pieces = 0;
    uint64_t loaded_relocs = 0, other_relocs = 0;
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        members += file->archive != NULL;
        bytes += file->bytes.size;
        headers += file->header_count;
        symbols += file->symbol_count;
        groups += file->groups.count;
        for (const InputSection *section = file->sections;
             section && section < file->sections + file->section_count; section++) {
            live += section_is_live(section);
            *(section->flags & SHF_ALLOC ? &loaded_relocs : &other_relocs) +=
                section_is_live(section) ? section->reloc_count : 0;
        }
    }
    for (uint32_t i = 0; link->merger && i < link->merger->set.input_count; i++)
        pieces += link->merger->set.inputs[i].piece_count;

    print_count(link, "object files", link->objects.count - 1);
    print_count(link, "archive members among them", members);
    print_count(link, "shared libraries", link->libraries.count);
    print_count(link, "object bytes", bytes);
    print_count(link, "input section headers", headers);
    print_count(link, "live input sections", live);
    print_count(link, "section groups", groups);
    print_count(link, "input symbols", symbols);
    print_count(link, "distinct global names", link->names.reserved);
    print_count(link, "loaded relocations", loaded_relocs);
    print_count(link, "other relocations", other_relocs);
    print_count(link, "mergeable pieces", pieces);
    print_count(link, "distinct pieces", link->merger ? link->merger->set.table.reserved : 0);
    print_count(link, "output sections", link->outputs.count);
    print_count(link, "output bytes", link->contents_end);
    print_count(link, "threads", link->worker->runtime->worker_count);
}
