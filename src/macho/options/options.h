// An ld64 command line, parsed. Parsing opens response files and the files that hold lists of names.
#pragma once

#include "macho/platform.h"
#include "options/options.h"
#include "script/glob.h"

typedef enum { DARWIN_EXECUTABLE, DARWIN_DYLIB, DARWIN_BUNDLE, DARWIN_OBJECT } DarwinOutputKind;
typedef enum { UNDEFINED_ERROR, UNDEFINED_WARNING, UNDEFINED_SUPPRESS, UNDEFINED_LOOKUP } UndefinedTreatment;
typedef enum { DARWIN_PATH, DARWIN_LIBRARY, DARWIN_FRAMEWORK } DarwinInputKind;

enum {
    DARWIN_WEAK = 1 << 0,       // LC_LOAD_WEAK_DYLIB, and every import from it is weak
    DARWIN_REEXPORT = 1 << 1,   // LC_REEXPORT_DYLIB
    DARWIN_UPWARD = 1 << 2,     // LC_LOAD_UPWARD_DYLIB
    DARWIN_NEEDED = 1 << 3,     // stays under -dead_strip_dylibs
    DARWIN_HIDDEN = 1 << 4,     // an archive whose symbols are not exported
    DARWIN_FORCE_LOAD = 1 << 5, // an archive whose members are all linked
    DARWIN_AUTOLINKED = 1 << 6, // from LC_LINKER_OPTION: it may be missing, and is recorded only if used
    DARWIN_BUNDLE_LOADER = 1 << 7,
};

typedef struct {
    DarwinInputKind kind;
    uint32_t flags;
    const char *name;
} DarwinInput;

typedef VEC(DarwinInput) DarwinInputList;

// Symbol names and wildcard patterns.
typedef struct {
    bool given;     // even if empty
    TextList names; // those without wildcards, each once
    NameMap exact;
    VEC(Glob) patterns;
} SymbolSet;

bool symbol_set_has(const SymbolSet *set, const char *name, size_t size);

typedef struct {
    const char *target, *alias;
} SymbolAlias;

// One line of -order_file.
typedef struct {
    const char *symbol;
    const char *object; // a base name, or null for any
    MachoArch arch;     // MACHO_NO_ARCH for any
} OrderedSymbol;

// Segment and section names have at most 16 bytes.
typedef struct {
    const char *segment, *section;
    const char *path; // null for an empty one
} CreatedSection;

typedef struct {
    const char *segment, *section;
    uint32_t alignment_log2;
} SectionAlignment;

// Both sections are null for -rename_segment, which applies after -rename_section.
typedef struct {
    const char *segment, *section, *new_segment, *new_section;
} SectionRename;

typedef struct {
    const char *segment;
    uint32_t maximum, initial; // VM_PROT_ bits
} SegmentProtection;

typedef struct {
    // The settings that all flavors share: output, threads, demangle, warnings, time and incremental.
    const Options *common;
    bool show_help, show_version, show_version_details;
    TextList words;      // the arguments, with response files expanded
    TextList list_files; // the files that parsing read
    TextList list_texts; // and what they hold

    // The target. What is zero here comes from the first object.
    VEC(MachoArch) archs;
    ApplePlatform platform;
    uint32_t min_version, sdk_version;

    // Inputs. The search paths are final: -syslibroot is applied and the default folders are added.
    DarwinInputList inputs;
    TextList library_paths, framework_paths, system_roots;
    TextList dylib_files; // INSTALL_NAME:PATH
    bool all_load, load_objc, ignore_auto_link, search_dylibs_first, no_default_paths, no_implicit_dylibs;
    bool arch_errors_fatal;

    // The output.
    DarwinOutputKind kind;
    const char *entry;        // "_main" by default, for an executable
    const char *init;         // or null
    const char *install_name; // for a dylib; never null
    const char *final_output; // the name to sign with; never null
    uint32_t current_version, compatibility_version;
    uint64_t source_version;
    const char *umbrella, *client_name; // or null
    TextList rpaths, allowable_clients, dyld_environment;
    bool no_pie, application_extension, dead_strippable_dylib, bind_at_load;
    bool no_uuid, no_function_starts, no_data_in_code, no_compact_unwind, keep_dwarf_unwind;
    // Defaults for these depend on the target: see the functions below.
    Choice fixup_chains, adhoc_codesign, data_const, init_offsets, relative_method_lists;

    // Symbols.
    UndefinedTreatment undefined;
    TextList required;          // -u
    SymbolSet may_be_undefined; // -U
    SymbolSet exported, unexported;
    VEC(SymbolAlias) aliases;
    bool flat_namespace, force_flat_namespace, export_dynamic, keep_private_externs, no_weak_imports;
    bool strip_debug_map, strip_locals; // -S, -x
    SymbolSet kept_locals, stripped_locals;
    TextList ast_paths;
    const char *oso_prefix; // or null
    bool zero_dates;        // ZERO_AR_DATE or -reproducible

    // What is kept, and where it goes.
    bool dead_strip, dead_strip_dylibs;
    IcfMode icf;
    bool objc_category_merging, objc_small_stubs, const_selectors;
    VEC(OrderedSymbol) order;
    VEC(CreatedSection) created_sections;
    VEC(SectionAlignment) section_alignments;
    VEC(SectionRename) renames;
    VEC(SegmentProtection) protections;
    OptionalValue header_pad, page_zero_size, stack_size, image_base;
    bool header_pad_for_install_names;

    // Reports.
    const char *map_file, *dependency_info; // or null
    bool trace_files, why_load;
    SymbolSet why_live;

    // LTO.
    const char *lto_library, *lto_object_path, *lto_cache_path, *lto_cpu; // or null
    TextList llvm_options;
    OptionalValue lto_prune_interval, lto_prune_after, lto_cache_percent;
    bool lto_codegen_only;
    const char *program_path; // PATH, from the environment; or null
} DarwinOptions;

// Parses the arguments after the program's name, on top of `common`. Reports every error that it finds.
bool darwin_options_parse(Worker *worker, DarwinOptions *options, Options *common, size_t count,
                          const char *const *arguments);
void darwin_options_write_help(Arena *arena, TextBuffer *out);

// Appends what one LC_LINKER_OPTION of the object `name` asks for. Warns of what it may not ask for.
void darwin_parse_linker_option(Worker *worker, const char *name, uint64_t order, const TextList *words,
                                DarwinInputList *inputs);

// What the options ask for, or else what ld64 does for the target.
bool darwin_uses_chained_fixups(const DarwinOptions *options, const AppleTarget *target);
bool darwin_uses_signature(const DarwinOptions *options, const AppleTarget *target);
bool darwin_uses_data_const(const DarwinOptions *options, const AppleTarget *target);
bool darwin_uses_init_offsets(const DarwinOptions *options, const AppleTarget *target);
bool darwin_uses_relative_method_lists(const DarwinOptions *options, const AppleTarget *target);

// A file for another processor is left out with a warning, or refused under -arch_errors_fatal.
void darwin_leave_out(Worker *worker, const DarwinOptions *options, uint64_t order, const char *name,
                      const char *cause) COLD;
