#include "pe/synthetic/exporting.h"

#include "base/pool.h"
#include "diagnose/report.h"
#include "pe/exports/automatic.h"
#include "pe/input/directives.h"
#include "pe/lto/lto.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/internal.h"
#include "script/version_script.h"

typedef struct PeExports {
    bool is_automatic;
    ExportFilter filter;
    VersionMatcher *versions; // null without --version-script
    VersionScratch *scratch;  // by worker
    ExportList *found;        // by place in link->files
    ExportTable table;
    PeSection *section;
} PeExports;

void pe_want_exports(PeLink *link, const ExportList *exports)
{
    VEC_EACH (export, exports)
        if (export->symbol)
            pe_want_root(link, export->symbol);
}

// An image has no versions, but what such a script makes local is not exported.
static bool read_version_scripts(PeLink *link)
{
    VersionScript *script = NEW(link->arena, VersionScript);
    VEC_EACH (path, &link->options->version_scripts) {
        MappedFile file;
        int error = file_open_input(link->worker, *path, &file);
        if (error)
            return diag_error(link->worker, 0, "cannot open version script %s: %s", *path,
                              describe_errno(link->arena, error));
        if (!version_script_parse(link->worker, script, file.path, file.bytes))
            return false;
    }
    link->exports->versions = version_matcher_compile(link->arena, script);
    link->exports->scratch = NEW_ARRAY(link->arena, VersionScratch, link->worker->runtime->worker_count);
    return true;
}

static void exclude_symbols(PeLink *link, const TextList *lists)
{
    VEC_EACH (list, lists)
        export_filter_exclude_symbols(link->arena, &link->exports->filter, *list);
}

bool pe_prepare_exports(PeLink *link)
{
    const Options *options = link->options;
    PeExports *exports = link->exports = NEW(link->arena, PeExports);
    bool has_explicit = link->inputs->def.exports.count;
    VEC_EACH (file, &link->files)
        has_explicit |=
            (*file)->has_export_table || ((*file)->directives && (*file)->directives->exports.count);
    exports->is_automatic =
        !options->pe.exclude_all && (options->pe.export_all || (link->image.is_dll && !has_explicit));
    if (options->version_scripts.count && !read_version_scripts(link))
        return false;
    if (!exports->is_automatic)
        return true;
    export_filter_init(link->arena, &exports->filter, link->has_underscores);
    exclude_symbols(link, &options->pe.excluded_symbols);
    exclude_symbols(link, &link->inputs->def.excluded_symbols);
    exclude_symbols(link, pe_unexported_ir_names(link));
    VEC_EACH (file, &link->files)
        if ((*file)->directives)
            exclude_symbols(link, &(*file)->directives->excluded_symbols);
    VEC_EACH (name, &options->exclude_libs)
        export_filter_exclude_libraries(link->arena, &exports->filter, *name);
    return true;
}

static bool allows_file(const PeExports *exports, const PeFile *file)
{
    return exports->is_automatic && !file->is_import_stub &&
           export_filter_allows_file(&exports->filter, file->archive, file->path);
}

static bool allows_symbol(const PeLink *link, Worker *worker, const PeSymbol *symbol)
{
    const PeExports *exports = link->exports;
    const char *name = c_name_of_symbol(link->has_underscores, symbol->name);
    return export_filter_allows_symbol(&exports->filter, symbol->name) &&
           (!exports->versions || version_match(exports->versions, name, strlen(name), &worker->arena,
                                                &exports->scratch[worker->index]) != VERSION_LOCAL);
}

bool pe_exports_automatically(const PeLink *link, Worker *worker, const PeFile *file, const PeSymbol *symbol)
{
    return allows_file(link->exports, file) && allows_symbol(link, worker, symbol);
}

static void find_automatic(void *context, Worker *worker, uint32_t place)
{
    const PeLink *link = context;
    const PeFile *file = link->files.items[place];
    if (file->kind != PE_FILE_OBJECT || !allows_file(link->exports, file))
        return;
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const PeSymbol *symbol = pe_symbol(link, file->globals[i]);
        if (symbol->kind != PE_SYMBOL_IN_SECTION || !pe_is_winner(symbol, file, i) ||
            symbol->section->group >= PE_GROUP_RESOURCES || pe_is_import_group(symbol->section->group) ||
            !allows_symbol(link, worker, symbol))
            continue;
        PeExport export = automatic_export(&link->exports->filter, symbol->name,
                                           !(symbol->section->flags & COFF_SECTION_EXECUTE));
        export.symbol_index = file->globals[i];
        VEC_PUSH(&worker->arena, &link->exports->found[place], export);
    }
}

static bool bind_export(PeLink *link, PeExport *export)
{
    export->symbol_index = pe_find(link, export->symbol);
    const PeSymbol *symbol = pe_symbol(link, export->symbol_index);
    if (symbol->facts & PE_FACT_FIXED_UP)
        export->symbol = pe_alternate_of(link, symbol->name);
    if (symbol->kind == PE_SYMBOL_UNDEFINED || (symbol->facts & PE_FACT_NULL)) {
        ReferenceSummary none = {0};
        Diagnostic error = undefined_symbol_error(link->arena, pe_name_style(link), 0, symbol->name, &none);
        diagnostic_add_detail(link->arena, &error, DETAIL_TEXT,
                              arena_format(link->arena, "exported by %s", export->origin), (InputPlace){0});
        diag_report(link->worker, error);
        return false;
    }
    const char *problem = symbol->facts & PE_FACT_AUTO_IMPORT
                              ? "it is a variable of another DLL; forward it with NAME = DLL.NAME"
                          : symbol->kind == PE_SYMBOL_IMPORTED ||
                                  (symbol->section && symbol->section->group < PE_GROUP_RESOURCES)
                              ? NULL
                          : symbol->kind == PE_SYMBOL_ABSOLUTE
                              ? "it is a constant, not an address in the image"
                              : "its section is not in the image";
    return !problem || diag_error(link->worker, 0, "%s: cannot export %s: %s", export->origin,
                                  pe_shown_name(link, link->arena, symbol->name), problem);
}

static void add_explicit(PeLink *link, const ExportList *list)
{
    VEC_EACH (asked, list) {
        PeExport export = *asked;
        if (!export.symbol || bind_export(link, &export))
            VEC_PUSH(link->arena, &link->exports->table.exports, export);
    }
}

void pe_gather_exports(PeLink *link)
{
    PeExports *exports = link->exports;
    add_explicit(link, &link->inputs->def.exports);
    VEC_EACH (file, &link->files)
        if ((*file)->directives)
            add_explicit(link, &(*file)->directives->exports);
    if (!exports->is_automatic)
        return;
    exports->found = NEW_ARRAY(link->arena, ExportList, link->files.count);
    parallel_for(link->worker, "find exports", link->files.count, find_automatic, link);
    for (uint32_t place = 0; place < link->files.count; place++) {
        VEC_EACH (export, &exports->found[place]) {
            VEC_PUSH(link->arena, &exports->table.exports, *export);
            VEC_PUSH(link->arena, &link->roots, export->symbol_index);
        }
    }
}

bool pe_make_export_table(PeLink *link)
{
    const char *named = link->inputs->def.image_name;
    ExportTable *table = &link->exports->table;
    *table = (ExportTable){table->exports,
                           named ? named : path_base_name(link->image.path),
                           link->target->machine,
                           link->has_underscores,
                           link->options->pe.kill_at,
                           link->options->pe.add_stdcall_alias};
    VEC_EACH (file, &link->files)
        if ((*file)->has_export_table && table->exports.count)
            return diag_error(link->worker, 0, "%s has an export table already, so %s cannot be exported",
                              pe_file_name(link->arena, *file), table->exports.items[0].name);
    if (!exports_settle(link->worker, table))
        return false;
    if (table->exports.count)
        link->exports->section = pe_new_table(link, PE_GROUP_EXPORTS, ".edata", 4, table->directory_size);
    return true;
}

void pe_fill_export_table(PeLink *link)
{
    PeExports *exports = link->exports;
    VEC_EACH (export, &exports->table.exports)
        if (export->symbol)
            export->rva = (uint32_t)(link->addresses[export->symbol_index] - link->image.base);
    if (exports->section)
        export_directory_write(&exports->table, exports->section->rva, link->image.time_stamp,
                               pe_table_bytes(exports->section));
}

bool pe_write_export_files(PeLink *link)
{
    const PeOptions *options = &link->options->pe;
    const ExportTable *table = &link->exports->table;
    // CMake asks for an import library of every program, and expects none where nothing is exported.
    const char *library = link->options->import_library;
    bool has_library = library && (link->image.is_dll || table->exports.count);
    return (!options->output_def ||
            def_file_write(link->worker, table, &link->inputs->def, options->output_def)) &&
           (!has_library || import_library_write(link->worker, table, library));
}
