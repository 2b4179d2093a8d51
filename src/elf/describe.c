// Names of files, sections and symbols.
#include "elf/link.h"

#include "diagnose/report.h"

#include <inttypes.h>

const char *file_display_name(Arena *arena, const InputFile *file)
{
    return file->archive ? arena_format(arena, "%s(%s)", file->archive, file->path) : file->path;
}

bool file_error(Worker *worker, const InputFile *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(&worker->arena, format, arguments);
    va_end(arguments);
    return diag_error(worker, DIAG_ORDER(file->id, 0), "%s: %s", file_display_name(&worker->arena, file),
                      cause);
}

static bool is_large_common(const Link *link, const InputSection *section)
{
    return link->files[section->file]->symbols[section->index].section == SHN_X86_64_LCOMMON;
}

ElfSection section_header(const Link *link, const InputSection *section)
{
    if (section->kind != SECTION_COMMON)
        return link->files[section->file]->headers[section->index];
    return (ElfSection){.type = SHT_NOBITS,
                        .flags = section->flags | (is_large_common(link, section) ? SHF_X86_64_LARGE : 0),
                        .size = section->size,
                        .alignment = (uint64_t)1 << section->alignment_log2};
}

const char *section_name(const Link *link, const InputSection *section)
{
    if (section->kind == SECTION_COMMON)
        return section->flags & SHF_TLS         ? ".tcommon"
               : is_large_common(link, section) ? "LARGE_COMMON"
                                                : "COMMON";
    const InputFile *file = link->files[section->file];
    return name_in_table(file->section_names, file->headers[section->index].name);
}

const char *section_location(const Link *link, Arena *arena, const InputSection *section, uint64_t offset)
{
    return arena_format(arena, "%s:(%s+0x%" PRIx64 ")", file_display_name(arena, link->files[section->file]),
                        section_name(link, section), offset);
}

const char *display_name(const Link *link, Arena *arena, const char *name)
{
    return styled_name(arena, (NameStyle){link->options->demangle}, name);
}

const char *symbol_display_name(const Link *link, Arena *arena, SymbolId id)
{
    const Symbol *symbol = link_symbol(link, id);
    return display_name(link, arena, arena_text(arena, symbol->name, symbol->length));
}
