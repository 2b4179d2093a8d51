// Finding libLTO, and reading with it what resolving needs to know of a bitcode file.
#include "base/diag.h"
#include "lto/llvm.h"
#include "lto/plugin.h"
#include "macho/input/object.h"
#include "macho/lto/state.h"

#include <limits.h>

typedef struct {
    MachoLink *link;
    MachoFile *file;
    bool (*read)(Worker *worker, void *reading);
    const LtoLibrary *library;
    LtoModule *module;
    TextList data_names;
} Reading;

// On any host, clang names the libLTO.dylib of its own lib folder.
static const char *find_library(Arena *arena, const DarwinOptions *options)
{
    const char *given = options->lto_library;
    if (!given)
        return llvm_find_lto_library(arena, options->program_path);
    const char *native = same_text(path_base_name(given), "libLTO.dylib") && !file_exists(given)
                             ? llvm_lto_library_in(arena, path_directory(arena, given))
                             : NULL;
    return native ? native : given;
}

static void start_library(MachoLink *link, Worker *worker)
{
    const DarwinOptions *options = link->options;
    Arena *arena = &worker->arena;
    link->lto = NEW(arena, MachoLto);
    const char *path = find_library(arena, options);
    if (!path)
        diag_error(worker, 0,
                   "an input is LLVM bitcode, and no libLTO was found\n>>> hint: name it with -lto_library");
    if (!path || !lto_library_load(worker, path, &link->lto->library))
        return;
    TextList words = {0};
    if (options->common->threads)
        VEC_PUSH(arena, &words, arena_format(arena, "-threads=%u", options->common->threads));
    VEC_EACH (word, &options->llvm_options)
        VEC_PUSH(arena, &words, *word);
    link->lto->library.thinlto_debug_options(words.items, (int)words.count);
}

// A triple reads like arm64-apple-ios16.0.0-simulator.
static ApplePlatform platform_of_triple(Arena *arena, const char *triple)
{
    const char *system = strstr(triple, "-apple-");
    if (!system)
        return APPLE_NO_PLATFORM;
    system += strlen("-apple-");
    return strstr(system, "-macabi")
               ? APPLE_MAC_CATALYST
               : apple_platform_by_name(arena_format(arena, "%.*s%s", (int)strcspn(system, "0123456789-"),
                                                     system,
                                                     strstr(system, "-simulator") ? "-simulator" : ""));
}

static bool check_target(const Reading *reading, Worker *worker)
{
    const MachoLink *link = reading->link;
    const char *name = reading->file->name,
               *triple = reading->library->lto_module_get_target_triple(reading->module);
    uint64_t order = DIAG_ORDER(reading->file->number, 0);
    if (!strstr(triple, "-apple-"))
        return diag_error(worker, order, "%s: bitcode for %s cannot be part of a Mach-O link", name, triple);
    const char *cpu = arena_text(&worker->arena, triple, strcspn(triple, "-"));
    MachoArch arch = same_text(cpu, "aarch64")   ? MACHO_ARM64
                     : same_text(cpu, "x86_64h") ? MACHO_X86_64
                                                 : macho_arch_by_name(cpu);
    if (arch != link->target.arch)
        return macho_leave_out(link, worker, reading->file, arch);
    return apple_check_object(worker, &link->target, name, platform_of_triple(&worker->arena, triple), 0,
                              order);
}

static Nlist describe_symbol(unsigned attributes)
{
    unsigned scope = attributes & LTO_SCOPE;
    uint8_t visibility = N_EXT | (scope == LTO_HIDDEN ? N_PEXT : 0);
    switch (attributes & LTO_DEFINITION) {
    case LTO_UNDEFINED:
        return (Nlist){.type = N_EXT};
    case LTO_WEAK_UNDEFINED:
        return (Nlist){.type = N_EXT, .description = N_WEAK_REF};
    case LTO_TENTATIVE:
        return (Nlist){.type = visibility, .value = 1};
    case LTO_WEAK:
        return (Nlist){0, visibility | N_SECT, 1, N_WEAK_DEF | (scope == LTO_MAY_BE_HIDDEN ? N_WEAK_REF : 0)};
    default:
        return (Nlist){0, visibility | N_SECT, 1};
    }
}

static void read_symbols(const Reading *reading, Arena *arena)
{
    const LtoLibrary *library = reading->library;
    MachoFile *file = reading->file;
    unsigned count = library->lto_module_get_num_symbols(reading->module);
    Nlist *entry = NEW_ARRAY(arena, Nlist, count);
    TextBuffer names = {0};
    file->nlists = entry;
    for (unsigned i = 0; i < count; i++) {
        unsigned attributes = library->lto_module_get_symbol_attribute(reading->module, i);
        const char *name = library->lto_module_get_symbol_name(reading->module, i);
        if ((attributes & LTO_SCOPE) == LTO_INTERNAL)
            continue;
        *entry = describe_symbol(attributes);
        entry++->name = names.count;
        text_append(arena, &names, name, strlen(name) + 1);
    }
    file->symbol_count = (uint32_t)(entry - file->nlists);
    file->strings = names.items;
    file->strings_size = names.count;
    file->sections = NEW(arena, MachoSection);
}

static bool defines_class_or_category(Worker *worker, void *context)
{
    (void)worker;
    const Reading *reading = context;
    const LtoLibrary *library = reading->library;
    for (unsigned i = library->lto_module_get_num_symbols(reading->module); i--;)
        if ((library->lto_module_get_symbol_attribute(reading->module, i) & LTO_DEFINITION) == LTO_REGULAR &&
            starts_with(library->lto_module_get_symbol_name(reading->module, i), "_OBJC_CLASS_$_"))
            return true;
    return library->lto_module_has_objc_category(reading->file->bytes.data, reading->file->bytes.size);
}

static bool list_data_names(Worker *worker, void *context)
{
    Reading *reading = context;
    const LtoLibrary *library = reading->library;
    for (unsigned i = library->lto_module_get_num_symbols(reading->module); i--;) {
        unsigned attributes = library->lto_module_get_symbol_attribute(reading->module, i);
        const char *name = library->lto_module_get_symbol_name(reading->module, i);
        if ((describe_symbol(attributes).type & N_TYPE) == N_SECT &&
            (attributes & LTO_SCOPE) != LTO_INTERNAL && (attributes & LTO_PERMISSIONS) != LTO_CODE)
            VEC_PUSH(&worker->arena, &reading->data_names, arena_text(&worker->arena, name, strlen(name)));
    }
    return true;
}

static bool read_module(Worker *worker, void *context)
{
    const Reading *reading = context;
    if (!check_target(reading, worker))
        return false;
    read_symbols(reading, &worker->arena);
    reading->file->is_bitcode = true;
    reading->link->lto->has_full_module |= !reading->library->lto_module_is_thinlto(reading->module);
    return true;
}

static bool read_in_turn(Worker *worker, void *context)
{
    Reading *reading = context;
    const MachoFile *file = reading->file;
    if (!reading->link->lto)
        start_library(reading->link, worker);
    const LtoLibrary *library = reading->library = &reading->link->lto->library;
    if (!library->path)
        return false;
    if (file->bytes.size > INT_MAX)
        return diag_error(worker, DIAG_ORDER(file->number, 0), "%s: libLTO takes no file of 2 GiB or more",
                          file->name);
    reading->module =
        library->lto_module_create_in_local_context(file->bytes.data, file->bytes.size, file->name);
    if (!reading->module)
        return diag_error(worker, DIAG_ORDER(file->number, 0), "%s: %s cannot read this bitcode: %s",
                          file->name, library->path, library->lto_get_error_message());
    bool result = runtime_guard(worker, reading->read, reading);
    library->lto_module_dispose(reading->module);
    return result;
}

bool macho_read_bitcode(MachoLink *link, Worker *worker, MachoFile *file)
{
    return plugin_run_in_turn(worker, read_in_turn, &(Reading){link, file, read_module});
}

bool macho_peek_bitcode_objc(MachoLink *link, Worker *worker, MachoFile *file)
{
    return plugin_run_in_turn(worker, read_in_turn, &(Reading){link, file, defines_class_or_category});
}

TextList macho_peek_bitcode_data_names(MachoLink *link, Worker *worker, MachoFile *file)
{
    Reading reading = {link, file, list_data_names};
    plugin_run_in_turn(worker, read_in_turn, &reading);
    return reading.data_names;
}
