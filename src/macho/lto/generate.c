// Having libLTO compile the modules.
#include "base/diag.h"
#include "lto/plugin.h"
#include "macho/lto/state.h"

#include <errno.h>
#include <limits.h>

typedef struct {
    Compilation *compilation;
    const LtoLibrary *library;
    Worker *worker;
    LtoMerger *merger;
    LtoThin *thin;
    int severity; // of `message`
    const char *message;
} Generator;

static void keep_object(Generator *generator, Bytes object)
{
    Arena *arena = &generator->worker->arena;
    uint8_t *copy = arena_alloc(arena, object.size, 16);
    memcpy(copy, object.data, object.size);
    VEC_PUSH(arena, &generator->compilation->objects, (Bytes){copy, object.size});
}

static bool report_message(Worker *worker, void *context)
{
    const Generator *generator = context;
    Severity severity = generator->severity == LTO_ERROR     ? SEVERITY_ERROR
                        : generator->severity == LTO_WARNING ? SEVERITY_WARNING
                                                             : SEVERITY_NOTE;
    diag_add(worker, severity, 0, arena_format(&worker->arena, "LTO: %s", generator->message));
    return true;
}

// Running out of memory must not jump across LLVM's frames.
static void take_message(int severity, const char *text, void *context)
{
    Generator *generator = context;
    generator->severity = severity;
    generator->message = text;
    runtime_guard(generator->worker, report_message, generator);
}

static bool compile_as_one(Worker *worker, void *context)
{
    Generator *generator = context;
    const LtoLibrary *library = generator->library;
    const Compilation *compilation = generator->compilation;
    LtoMerger *merger = generator->merger;
    library->lto_codegen_set_diagnostic_handler(merger, take_message, generator);
    library->lto_codegen_set_pic_model(merger, LTO_POSITION_INDEPENDENT);
    if (compilation->link->options->lto_cpu)
        library->lto_codegen_set_cpu(merger, compilation->link->options->lto_cpu);
    VEC_EACH (place, &compilation->modules) {
        const MachoFile *file = *place;
        LtoModule *module = library->lto_module_create_in_codegen_context(file->bytes.data, file->bytes.size,
                                                                          file->name, merger);
        bool is_merged = module && !library->lto_codegen_add_module(merger, module);
        if (module)
            library->lto_module_dispose(module);
        if (!is_merged)
            return diag_error(worker, 0, "%s: cannot merge this bitcode with the rest", file->name);
    }
    VEC_EACH (name, &compilation->preserved)
        library->lto_codegen_add_must_preserve_symbol(merger, *name);
    Bytes object = {0};
    object.data = library->lto_codegen_compile(merger, &object.size);
    if (object.data)
        keep_object(generator, object);
    return object.data || diag_error(worker, 0, "%s could not generate code", library->path);
}

static void set_cache(const Generator *generator, const DarwinOptions *options)
{
    const LtoLibrary *library = generator->library;
    if (mkdir(options->lto_cache_path, 0777) != 0 && errno != EEXIST) {
        diag_warning(generator->worker, 0, "cannot make the ThinLTO cache %s: %s", options->lto_cache_path,
                     describe_errno(&generator->worker->arena, errno));
        return;
    }
    library->thinlto_codegen_set_cache_dir(generator->thin, options->lto_cache_path);
    uint64_t interval = options->lto_prune_interval.value;
    if (options->lto_prune_interval.given)
        library->thinlto_codegen_set_cache_pruning_interval(
            generator->thin, (int64_t)interval < 0 ? -1 : (int)min_u64(interval, INT_MAX));
    // For these two, 0 leaves the default.
    library->thinlto_codegen_set_cache_entry_expiration(
        generator->thin, (unsigned)min_u64(options->lto_prune_after.value, UINT_MAX));
    library->thinlto_codegen_set_final_cache_size_relative_to_available_space(
        generator->thin, (unsigned)min_u64(options->lto_cache_percent.value, 100));
}

static bool compile_each(Worker *worker, void *context)
{
    Generator *generator = context;
    const LtoLibrary *library = generator->library;
    const Compilation *compilation = generator->compilation;
    const DarwinOptions *options = compilation->link->options;
    LtoThin *thin = generator->thin;
    library->thinlto_codegen_set_pic_model(thin, LTO_POSITION_INDEPENDENT);
    library->thinlto_codegen_set_codegen_only(thin, options->lto_codegen_only);
    if (options->lto_cpu)
        library->thinlto_codegen_set_cpu(thin, options->lto_cpu);
    if (options->lto_cache_path)
        set_cache(generator, options);
    // Names must be unique, and an archive's members may share one.
    VEC_EACH (file, &compilation->modules)
        library->thinlto_codegen_add_module(
            thin, arena_format(&worker->arena, "%s#%u", (*file)->name, (*file)->number), (*file)->bytes.data,
            (int)(*file)->bytes.size);
    VEC_EACH (name, &compilation->preserved)
        library->thinlto_codegen_add_must_preserve_symbol(thin, *name, (int)strlen(*name));
    VEC_EACH (name, &compilation->shared)
        library->thinlto_codegen_add_cross_referenced_symbol(thin, *name, (int)strlen(*name));
    library->thinlto_codegen_process(thin);
    if (library->thinlto_module_get_num_objects(thin) != compilation->modules.count)
        return diag_error(worker, 0, "%s did not make one object of each module", library->path);
    for (uint32_t i = 0; i < compilation->modules.count; i++)
        keep_object(generator, library->thinlto_module_get_object(thin, i));
    return true;
}

static bool generate_in_turn(Worker *worker, void *context)
{
    Compilation *compilation = context;
    const LtoLibrary *library = &compilation->link->lto->library;
    Generator generator = {compilation, library, worker};
    if (compilation->is_thin)
        generator.thin = library->thinlto_create_codegen();
    else
        generator.merger = library->lto_codegen_create_in_local_context();
    if (!generator.thin && !generator.merger)
        return diag_error(worker, 0, "%s cannot start: %s", library->path, library->lto_get_error_message());
    bool succeeded = runtime_guard(worker, generator.thin ? compile_each : compile_as_one, &generator);
    if (generator.thin)
        library->thinlto_codegen_dispose(generator.thin);
    else
        library->lto_codegen_dispose(generator.merger);
    return succeeded;
}

bool macho_generate_code(Compilation *compilation)
{
    Worker *worker = compilation->link->worker;
    return plugin_run_in_turn(worker, generate_in_turn, compilation) && diag_checkpoint(worker);
}
