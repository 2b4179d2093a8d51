#include "macho/report/map.h"

#include "base/pool.h"
#include "base/sort.h"
#include "macho/report/extents.h"

typedef struct {
    uint64_t address;
    uint32_t size, file; // the file's number in the map
    const char *name;
} Line;

typedef VEC(Line) Lines;

typedef struct {
    Lines live, dead;
} FileLines;

typedef struct {
    MachoLink *link;
    FileLines *files;
} Mapper;

// One line, whatever the text holds.
static const char *escaped(Arena *arena, const char *prefix, const char *text)
{
    if (!prefix[0] && !strpbrk(text, "\n\r"))
        return text;
    TextBuffer line = {0};
    text_format(arena, &line, "%s", prefix);
    for (; *text; text++) {
        const char *escape = *text == '\n' ? "\\n" : *text == '\r' ? "\\r" : *text == '"' ? "\\\"" : NULL;
        text_append(arena, &line, escape ? escape : text, escape ? 2 : 1);
    }
    return line.items;
}

static const char *describe_atom(Arena *arena, const Atom *atom)
{
    const MachoSection *section = atom->section;
    if ((section->flags & SECTION_TYPE) == S_CSTRING_LITERALS && atom->data && !atom->data[atom->size - 1])
        return escaped(arena, "literal string: ", (const char *)atom->data);
    if (section->role == ROLE_LITERALS)
        return arena_format(arena, "%u-byte-literal", atom->size);
    return section->role == ROLE_UNWIND ? "CFI" : "anon";
}

static void list_file(void *context, Worker *worker, uint32_t index)
{
    const Mapper *mapper = context;
    Arena *arena = &worker->arena;
    const MachoFile *file = mapper->link->files.items[index];
    FileLines *lines = &mapper->files[index];
    SizedSymbols symbols = macho_sized_symbols(arena, file);
    VEC_EACH (sized, &symbols) {
        const MachoSymbol *symbol = sized->symbol;
        Line line = {0, sized->size, index + 1, escaped(arena, "", symbol->name)};
        if (symbol_is_kept(symbol)) {
            line.address = macho_symbol_address(symbol);
            line.size = atom_is_live(symbol->atom) ? line.size : 0;
            VEC_PUSH(arena, &lines->live, line);
        } else if (!symbol->atom->replacement) {
            VEC_PUSH(arena, &lines->dead, line);
        }
    }
    for (const MachoSection *section = file->sections; section < file->sections + file->section_count;
         section++)
        for (uint32_t i = 0; i < section->atom_count; i++) {
            const Atom *atom = &section->atoms[i];
            if (atom_is_live(atom) && atom->size && !(atom_flags(atom) & ATOM_NAMED))
                VEC_PUSH(arena, &lines->live,
                         (Line){atom->address, atom->size, index + 1, describe_atom(arena, atom)});
        }
}

static void add_made(Arena *arena, Lines *lines, const Atom *atom, const char *format, const char *name)
{
    if (atom && atom_is_live(atom))
        VEC_PUSH(arena, lines, (Line){atom->address, atom->size, 0, escaped(arena, format, name)});
}

static void list_linker_atoms(MachoLink *link, Lines *lines)
{
    Arena *arena = link->arena;
    VEC_EACH (symbol, &link->internal_symbols)
        if ((*symbol)->atom && (*symbol)->atom->section->file == link->internal && (*symbol)->atom->size)
            add_made(arena, lines, (*symbol)->atom, "", (*symbol)->name);
    VEC_EACH (linkage, &link->linkages) {
        if (!linkage->symbol)
            continue;
        const char *name = linkage->symbol->name;
        add_made(arena, lines, linkage->stub, "", arena_format(arena, "%s.stub", name));
        add_made(arena, lines, linkage->got, "non-lazy-pointer: ", name);
        add_made(arena, lines, linkage->auth_got, "non-lazy-pointer: ", name);
    }
    const MachoOutput *unwind = macho_find_output(link, "__TEXT", "__unwind_info");
    if (unwind)
        VEC_PUSH(arena, lines, (Line){unwind->address, (uint32_t)unwind->size, 0, "compact unwind info"});
}

static int compare_lines(const void *left, const void *right, const void *context)
{
    (void)context;
    return compare_u64(((const Line *)left)->address, ((const Line *)right)->address);
}

static void write_heading(MachoLink *link, TextBuffer *text)
{
    Arena *arena = link->arena;
    text_format(arena, text, "# Path: %s\n# Arch: %s\n# Object files:\n[  0] linker synthesized\n",
                escaped(arena, "", link->options->common->output), macho_arch_name(link->target.arch));
    uint32_t number = 0;
    VEC_EACH (file, &link->files)
        text_format(arena, text, "[%3u] %s\n", ++number, escaped(arena, "", (*file)->name));
    VEC_EACH (dylib, &link->dylibs)
        if ((*dylib)->ordinal)
            text_format(arena, text, "[%3u] %s\n", ++number, escaped(arena, "", (*dylib)->path));
    text_format(arena, text, "# Sections:\n# Address\tSize    \tSegment\tSection\n");
    VEC_EACH (output, &link->outputs)
        text_format(arena, text, "0x%08llX\t0x%08llX\t%s\t%s\n", (unsigned long long)(*output)->address,
                    (unsigned long long)(*output)->size, (*output)->segment_name, (*output)->name);
}

bool macho_write_map(MachoLink *link)
{
    if (!link->options->map_file)
        return true;
    Arena *arena = link->arena;
    Mapper mapper = {link, NEW_ARRAY(arena, FileLines, link->files.count)};
    parallel_for(link->worker, "list the map", link->files.count, list_file, &mapper);
    Lines lines = {0};
    for (uint32_t i = 0; i < link->files.count; i++)
        VEC_EACH (line, &mapper.files[i].live)
            VEC_PUSH(arena, &lines, *line);
    list_linker_atoms(link, &lines);
    sort_stable(arena, lines.items, lines.count, sizeof(Line), compare_lines, NULL);

    TextBuffer text = {0};
    write_heading(link, &text);
    text_format(arena, &text, "# Symbols:\n# Address\tSize    \tFile  Name\n");
    VEC_EACH (line, &lines)
        text_format(arena, &text, "0x%08llX\t0x%08X\t[%3u] %s\n", (unsigned long long)line->address,
                    line->size, line->file, line->name);
    if (link->options->dead_strip) {
        text_format(arena, &text, "\n# Dead Stripped Symbols:\n#        \tSize    \tFile  Name\n");
        for (uint32_t i = 0; i < link->files.count; i++)
            VEC_EACH (line, &mapper.files[i].dead)
                text_format(arena, &text, "<<dead>> \t0x%08X\t[%3u] %s\n", line->size, line->file,
                            line->name);
    }
    return file_write_text(link->worker, link->options->map_file, &text, 1);
}
