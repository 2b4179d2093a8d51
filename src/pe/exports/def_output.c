// --output-def.
#include "pe/exports/def_file.h"

#include "base/file.h"
#include "pe/coff.h"

#include <inttypes.h>

#define DIGITS "0123456789"

// In quotes, unless both veld's parser and GNU's are sure to take it as a name.
static const char *as_written(Arena *arena, const char *name)
{
    static const char plain[] = DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_@?$.";
    if (!def_is_keyword(name) && !name[strspn(name, plain)] && !strspn(name + (name[0] == '@'), DIGITS))
        return name;
    return arena_format(arena, strchr(name, '"') ? "'%s'" : "\"%s\"", name);
}

static void write_sizes(Arena *arena, TextBuffer *out, const char *keyword, DefNumber reserve,
                        DefNumber commit)
{
    if (!reserve.is_set)
        return;
    text_format(arena, out, "%s 0x%" PRIx64, keyword, reserve.value);
    if (commit.is_set)
        text_format(arena, out, ",0x%" PRIx64, commit.value);
    text_format(arena, out, "\n");
}

static void write_image_statements(Arena *arena, TextBuffer *out, const DefFile *def)
{
    if (def->image_name) {
        text_format(arena, out, "%s \"%s\"", def->is_library ? "LIBRARY" : "NAME", def->image_name);
        if (def->image_base.is_set)
            text_format(arena, out, " BASE=0x%" PRIx64, def->image_base.value);
        text_format(arena, out, "\n");
    }
    if (def->major_version.is_set)
        text_format(arena, out, "VERSION %" PRIu64 ".%" PRIu64 "\n", def->major_version.value,
                    def->minor_version.value);
    write_sizes(arena, out, "STACKSIZE", def->stack_reserve, def->stack_commit);
    write_sizes(arena, out, "HEAPSIZE", def->heap_reserve, def->heap_commit);
    VEC_EACH (section, &def->sections) {
        text_format(arena, out, "%s    \"%s\"", section == def->sections.items ? "SECTIONS\n" : "",
                    section->name);
        text_format(arena, out, "%s%s%s%s\n", section->flags & COFF_SECTION_READ ? " READ" : "",
                    section->flags & COFF_SECTION_WRITE ? " WRITE" : "",
                    section->flags & COFF_SECTION_EXECUTE ? " EXECUTE" : "",
                    section->flags & COFF_SECTION_SHARED ? " SHARED" : "");
    }
}

static void write_export(Arena *arena, TextBuffer *out, const ExportTable *table, const PeExport *export)
{
    const char *target =
        export->forward ? export->forward : c_name_of_symbol(table->has_underscores, export->symbol);
    bool is_renamed = !same_text(export->table_name, export->name) &&
                      !same_text(export->table_name, undecorated_name(arena, export->name));
    const char *name = is_renamed ? export->name : export->table_name;
    text_format(arena, out, "    %s", as_written(arena, name));
    if (!same_text(name, target))
        text_format(arena, out, " = %s", as_written(arena, target));
    text_format(arena, out, " @%u%s%s%s%s", export->ordinal, export->is_private ? " PRIVATE" : "",
                export->is_constant ? " CONSTANT" : "", export->has_no_name ? " NONAME" : "",
                export->is_data ? " DATA" : "");
    if (is_renamed)
        text_format(arena, out, " == %s", as_written(arena, export->table_name));
    text_format(arena, out, "\n");
}

bool def_file_write(Worker *worker, const ExportTable *table, const DefFile *def, const char *path)
{
    Arena *arena = &worker->arena;
    TextBuffer out = {0};
    write_image_statements(arena, &out, def);
    text_format(arena, &out, "EXPORTS\n");
    VEC_EACH (export, &table->exports)
        write_export(arena, &out, table, export);
    VEC_EACH (import, &def->imports) {
        const char *entry = import->name ? import->name : arena_format(arena, "%u", import->ordinal);
        text_format(arena, &out, "%s    %s = %s\n", import == def->imports.items ? "IMPORTS\n" : "",
                    as_written(arena, c_name_of_symbol(table->has_underscores, import->symbol)),
                    as_written(arena, arena_format(arena, "%s.%s", import->library, entry)));
    }
    return file_write_text(worker, path, &out, 1);
}
