// LLVM's libLTO, which Apple's toolchain uses in place of a plugin: the part of its C interface that veld
// calls. The library keeps options and errors in globals, so call it only inside plugin_run_in_turn().
#pragma once

#include "base/runtime.h"

typedef struct LtoModule LtoModule;
typedef struct LtoMerger LtoMerger; // compiles all modules as one
typedef struct LtoThin LtoThin;

// A symbol's attributes.
enum {
    LTO_PERMISSIONS = 0xe0,
    LTO_CODE = 0xa0,
    LTO_DEFINITION = 0x700,
    LTO_REGULAR = 0x100,
    LTO_TENTATIVE = 0x200,
    LTO_WEAK = 0x300,
    LTO_UNDEFINED = 0x400,
    LTO_WEAK_UNDEFINED = 0x500,
    LTO_SCOPE = 0x3800,
    LTO_INTERNAL = 0x800,
    LTO_HIDDEN = 0x1000,
    LTO_MAY_BE_HIDDEN = 0x2800,
};
enum { LTO_ERROR, LTO_WARNING };
enum { LTO_POSITION_INDEPENDENT = 1 };

typedef void (*LtoMessageHandler)(int severity, const char *text, void *context);

// Each row is a function's result, name and parameters. Those that do some work give true for failure.
#define LTO_FUNCTIONS(ROW)                                                                                   \
    ROW(const char *, lto_get_error_message, void)                                                           \
    ROW(bool, lto_module_has_objc_category, const void *, size_t)                                            \
    ROW(LtoModule *, lto_module_create_in_local_context, const void *, size_t, const char *)                 \
    ROW(LtoModule *, lto_module_create_in_codegen_context, const void *, size_t, const char *, LtoMerger *)  \
    ROW(void, lto_module_dispose, LtoModule *)                                                               \
    ROW(const char *, lto_module_get_target_triple, LtoModule *)                                             \
    ROW(bool, lto_module_is_thinlto, LtoModule *)                                                            \
    ROW(unsigned, lto_module_get_num_symbols, LtoModule *)                                                   \
    ROW(const char *, lto_module_get_symbol_name, LtoModule *, unsigned)                                     \
    ROW(unsigned, lto_module_get_symbol_attribute, LtoModule *, unsigned)                                    \
    ROW(LtoMerger *, lto_codegen_create_in_local_context, void)                                              \
    ROW(void, lto_codegen_dispose, LtoMerger *)                                                              \
    ROW(void, lto_codegen_set_diagnostic_handler, LtoMerger *, LtoMessageHandler, void *)                    \
    ROW(bool, lto_codegen_add_module, LtoMerger *, LtoModule *)                                              \
    ROW(bool, lto_codegen_set_pic_model, LtoMerger *, int)                                                   \
    ROW(void, lto_codegen_set_cpu, LtoMerger *, const char *)                                                \
    ROW(void, lto_codegen_add_must_preserve_symbol, LtoMerger *, const char *)                               \
    ROW(const void *, lto_codegen_compile, LtoMerger *, size_t *)                                            \
    ROW(void, thinlto_debug_options, const char *const *, int)                                               \
    ROW(LtoThin *, thinlto_create_codegen, void)                                                             \
    ROW(void, thinlto_codegen_dispose, LtoThin *)                                                            \
    ROW(void, thinlto_codegen_add_module, LtoThin *, const char *, const void *, int)                        \
    ROW(bool, thinlto_codegen_set_pic_model, LtoThin *, int)                                                 \
    ROW(void, thinlto_codegen_set_cpu, LtoThin *, const char *)                                              \
    ROW(void, thinlto_codegen_set_codegen_only, LtoThin *, bool)                                             \
    ROW(void, thinlto_codegen_add_must_preserve_symbol, LtoThin *, const char *, int)                        \
    ROW(void, thinlto_codegen_add_cross_referenced_symbol, LtoThin *, const char *, int)                     \
    ROW(void, thinlto_codegen_set_cache_dir, LtoThin *, const char *)                                        \
    ROW(void, thinlto_codegen_set_cache_pruning_interval, LtoThin *, int)                                    \
    ROW(void, thinlto_codegen_set_cache_entry_expiration, LtoThin *, unsigned)                               \
    ROW(void, thinlto_codegen_set_final_cache_size_relative_to_available_space, LtoThin *, unsigned)         \
    ROW(void, thinlto_codegen_process, LtoThin *)                                                            \
    ROW(unsigned, thinlto_module_get_num_objects, LtoThin *)                                                 \
    ROW(Bytes, thinlto_module_get_object, LtoThin *, unsigned)

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are the parts of a declaration.
#define LTO_FIELD(Result, name, ...) Result (*name)(__VA_ARGS__);

typedef struct {
    const char *path;
    LTO_FUNCTIONS(LTO_FIELD)
} LtoLibrary;

// Reports failure. LLVM cannot be unloaded, so there is nothing to close.
bool lto_library_load(Worker *worker, const char *path, LtoLibrary *library);
