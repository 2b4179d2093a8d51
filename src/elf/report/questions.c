#include "elf/report/questions.h"

#include "elf/lto/lto.h"
#include "elf/report/extraction.h"
#include "elf/resolve/symbols.h"
#include "script/glob.h"

static bool list_names_symbol(const Link *link, const TextList *names, SymbolId id)
{
    VEC_EACH (name, names)
        if (symbol_find(link, *name) == id)
            return true;
    return false;
}

static bool list_matches_symbol(const Link *link, const TextList *patterns, SymbolId id)
{
    VEC_EACH (pattern, patterns) {
        Glob glob = glob_compile(link->arena, *pattern, strlen(*pattern));
        if (glob_match(&glob, link_symbol(link, id)->name, link_symbol(link, id)->length))
            return true;
    }
    return false;
}

const char *option_naming_symbol(const Link *link, SymbolId id)
{
    const Options *options = link->options;
    return symbol_find(link, entry_symbol_name(link)) == id           ? "--entry"
           : list_names_symbol(link, &options->undefined, id)         ? "--undefined"
           : list_names_symbol(link, &options->require_defined, id)   ? "--require-defined"
           : list_matches_symbol(link, &options->undefined_globs, id) ? "--undefined-glob"
           : options->init && symbol_find(link, options->init) == id  ? "-init"
           : options->fini && symbol_find(link, options->fini) == id  ? "-fini"
                                                                      : NULL;
}

static void trace_files(Link *link)
{
    for (FileId id = 0; id < link->file_count; id++)
        if (link->files[id] && link->files[id]->kind != FILE_INTERNAL)
            text_format(link->arena, &link->worker->runtime->printed, "%s\n",
                        file_display_name(link->arena, link->files[id]));
}

bool answer_about_symbols(Link *link)
{
    const Options *options = link->options;
    if (options->warn_common)
        warn_of_common_symbols(link);
    // After LTO, only the first pass knows the files that the user named.
    Link *resolved = link->used_lto ? lto_first_pass(link) : link;
    if (options->trace_files)
        trace_files(resolved);
    if (options->traced_symbols.count)
        trace_symbols(resolved);
    if (options->warn_backrefs)
        warn_of_backward_references(resolved);
    return (!options->why_extract_file || write_why_extract(resolved)) &&
           (!options->archive_stats_file || write_archive_stats(resolved));
}

void answer_about_sections(Link *link)
{
    if (link->options->why_live.count)
        print_why_live(link);
    if (link->options->print_dependencies)
        print_dependencies(link);
}
