// The checks and the defaults that need the whole command line.
#include "base/diag.h"
#include "base/elf_abi.h"
#include "base/file.h"
#include "options/parser.h"

static void replace_sysroot_prefix(Parser *parser, const char **path)
{
    size_t prefix = **path == '='                                     ? 1
                    : **path == '$' && starts_with(*path, "$SYSROOT") ? strlen("$SYSROOT")
                                                                      : 0;
    if (!prefix)
        return;
    const char *sysroot = parser->options->sysroot, *rest = *path + prefix;
    *path = sysroot ? path_join(parser->arena, sysroot, rest + strspn(rest, "/")) : rest;
}

// --sysroot counts wherever it stands, so this waits for the end.
static void replace_sysroot_prefixes(Parser *parser)
{
    Options *options = parser->options;
    if (options->sysroot && !options->sysroot[0])
        options->sysroot = NULL;
    VEC_EACH (path, &options->library_paths)
        replace_sysroot_prefix(parser, path);
    VEC_EACH (path, &options->rpath_links)
        replace_sysroot_prefix(parser, path);
    VEC_EACH (input, &options->inputs)
        if (input->kind == INPUT_PATH || input->kind == INPUT_SCRIPT)
            replace_sysroot_prefix(parser, &input->name);
    if (options->default_script)
        replace_sysroot_prefix(parser, &options->default_script);
}

static const char *map_file_path(Arena *arena, const char *given, const char *output)
{
    const char *percent = strchr(given, '%');
    if (percent)
        return arena_format(arena, "%.*s%s%s", (int)(percent - given), given, output,
                            percent[1] ? percent + 1 : ".map");
    if (!same_text(given, "-") && is_directory(given))
        return path_join(arena, given, arena_format(arena, "%s.map", path_base_name(output)));
    return given;
}

static void settle_symbol_table(Parser *parser)
{
    Options *options = parser->options;
    const char *keeper = parser->relocatable ? "-r" : options->emit_relocs ? "--emit-relocs" : NULL;
    if (keeper && (options->retain_symbols_file || !options->section_headers))
        diag_error(parser->worker, parser->words.count, "%s cannot be used with %s", keeper,
                   options->section_headers ? "--retain-symbols-file" : "-z nosectionheader");
    else if (!options->section_headers)
        options->strip = STRIP_ALL;
    else if (options->retain_symbols_file && options->strip == STRIP_ALL)
        options->strip = STRIP_DEBUG;
}

// These only speed up other debuggers' searches. --gdb-index uses up GCC's own lists of names.
static void discard_unused_by_gdb(Arena *arena, Options *options)
{
    static const char names[][20] = {".debug_aranges", ".debug_pubnames", ".debug_pubtypes",
                                     ".debug_gnu_pubnames", ".debug_gnu_pubtypes"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!options->gdb_index || !strstr(names[i], "gnu"))
            VEC_PUSH(arena, &options->discarded_sections, (NamedValue){names[i], true});
}

// The first option in force that has no meaning for an object, or null.
static const char *option_for_final_links(const Options *options)
{
    return options->icf                                 ? "--icf"
           : options->gdb_index                         ? "--gdb-index"
           : options->debug_names                       ? "--debug-names"
           : options->separate_debug_file               ? "--separate-debug-file"
           : options->symbol_ordering_file              ? "--symbol-ordering-file"
           : options->section_ordering_file             ? "--section-ordering-file"
           : options->call_graph_ordering_file          ? "--call-graph-ordering-file"
           : options->call_graph_sort > CALL_GRAPH_NONE ? "--call-graph-profile-sort"
           : options->shuffles.count                    ? "--shuffle-sections"
           : options->section_order.count               ? "--section-order"
           : options->physical_image_base.given         ? "--physical-image-base"
           : options->bounds_every_section              ? "--start-stop"
                                                        : NULL;
}

static void refuse_conflicts(const Parser *parser)
{
    Worker *worker = parser->worker;
    const Options *options = parser->options;
    uint32_t order = parser->words.count;
    if (parser->open_groups)
        diag_error(worker, order, "--start-group without --end-group");
    if (parser->state.lazy)
        diag_error(worker, order, "--start-lib without --end-lib");
    if (parser->relocatable && (options->kind == OUTPUT_SHARED || options->kind == OUTPUT_PIE))
        diag_error(worker, order, "-r cannot be used with %s",
                   options->kind == OUTPUT_PIE ? "-pie" : "-shared");
    if (parser->relocatable && option_for_final_links(options))
        diag_error(worker, order, "-r cannot be used with %s", option_for_final_links(options));
    if (options->emit_relocs && options->separate_debug_file)
        diag_error(worker, order,
                   "--emit-relocs needs the symbol table that --separate-debug-file takes away");
    // This also catches a compiler's -fFLAG that was passed on by mistake.
    if (options->kind != OUTPUT_SHARED && options->auxiliaries.count)
        diag_error(worker, order, "-f%s: --auxiliary may not be used without -shared",
                   options->auxiliaries.items[0]);
    if (options->kind != OUTPUT_SHARED && options->filters.count)
        diag_error(worker, order, "-F%s: --filter may not be used without -shared",
                   options->filters.items[0]);
    if (!options->output[0])
        diag_error(worker, order, "the name after -o is empty");

    if (options->execute_only && (options->separate_code == CHOICE_NO || options->magic != MAGIC_PAGED))
        diag_error(worker, order,
                   "--execute-only needs pages that hold only code: -z separate-code, without -n or -N");
    if (options->retpoline_plt && (options->mark_plt || options->ibt_plt || options->force_ibt ||
                                   (options->forced_x86_features &
                                    (GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK))))
        diag_error(worker, order,
                   "-z retpolineplt cannot be used with -z ibt, ibtplt, force-ibt, shstk or mark-plt");
}

void parser_settle(Parser *parser)
{
    Worker *worker = parser->worker;
    Options *options = parser->options;
    uint32_t order = parser->words.count;
    worker->runtime->fatal_warnings = options->fatal_warnings;
    worker->runtime->no_warnings = options->no_warnings;
    VEC_EACH (warning, &parser->warnings)
        diag_add(worker, SEVERITY_WARNING, order, *warning);

    refuse_conflicts(parser);
    settle_symbol_table(parser);
    if (options->strip_unused_by_gdb)
        discard_unused_by_gdb(parser->arena, options);
    options->warn_unresolved |= options->forgives_symbols;
    VEC_EACH (path, &options->late_library_paths)
        VEC_PUSH(parser->arena, &options->library_paths, *path);
    options->late_library_paths.count = 0;
    if (parser->relocatable)
        options->kind = OUTPUT_RELOCATABLE;
    // Relocations need the symbols that they name.
    if (parser->relocatable && options->strip == STRIP_ALL) {
        options->strip = STRIP_DEBUG;
        options->discard = DISCARD_ALL;
    }
    if (options->emit_relocs && options->strip == STRIP_ALL)
        diag_error(worker, order, "--emit-relocs needs the symbol table that --strip-all leaves out");
    if (options->indirect_extern_access == CHOICE_YES)
        options->copy_relocs = false;
    options->is_static = parser->state.static_only;
    if (options->map_file)
        options->map_file = map_file_path(parser->arena, options->map_file, options->output);
    replace_sysroot_prefixes(parser);
}
