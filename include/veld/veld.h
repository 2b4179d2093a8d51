// libveld: link programs, load them into the running process, and read object files.
// docs/library.md is the guide; this header is the reference.
//
// The process. No call exits, prints, forks, handles a signal or reads the environment.
//
// Threads. Calls share no state, so any number may run at once. A result, and all that it points to, never
// changes, and any thread may read it. Callbacks run on the calling thread unless they say otherwise, and
// must return: no longjmp and no exception may pass through veld.
//
// Ownership. All that a call is given is only borrowed, until the call returns. veld_read() is the one
// exception. All that a call gives back belongs to its veld_result.
//
// Growth. New fields are added at the end of a struct, and new values at the end of an enum.
//   - A struct that the caller fills in starts with `struct_size`. Zero it, set that to its sizeof, and set
//     the fields that matter: zero is always the default. veld_input alone never changes.
//   - A struct that veld fills in is only ever reached through a pointer. Do not keep arrays of them.
//   - Expect enum values and flags from veld that this header does not list.
#ifndef VELD_VELD_H
#define VELD_VELD_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define VELD_API __attribute__((visibility("default")))
#else
#define VELD_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Such as "0.1.0". The text is never freed.
VELD_API const char *veld_version(void);

// ---- Results ----

typedef enum veld_status {
    VELD_OK,
    VELD_FAILED, // the diagnostics say why
    VELD_CANCELLED,
    VELD_OUT_OF_MEMORY,
    VELD_INVALID_CALL, // the caller broke a rule of this header; the diagnostics say which
} veld_status;

typedef enum veld_severity { VELD_NOTE, VELD_WARNING, VELD_ERROR } veld_severity;

typedef enum veld_detail_kind {
    VELD_DETAIL_TEXT,
    VELD_DETAIL_REFERENCE,  // a place that uses the subject
    VELD_DETAIL_DEFINITION, // a place that defines it
    VELD_DETAIL_NOTE,       // more about the cause
    VELD_DETAIL_HINT,       // what to do
} veld_detail_kind;

// In these two, a string that does not apply is null, and a number is 0.
typedef struct veld_detail {
    veld_detail_kind kind;
    const char *text;
    const char *object; // "main.o" or "libc.a(puts.o)"
    const char *section;
    uint64_t offset;    // within the section
    const char *symbol; // the function or variable that holds the place
    const char *source_file;
    uint32_t line, column;
} veld_detail;

typedef struct veld_diagnostic {
    veld_severity severity;
    const char *text;    // all of it, as the command prints it after "error: ". Never null.
    const char *message; // the first line. Never null.
    const char *code;    // a fixed name for its kind, such as "undefined-symbol"
    const char *subject; // the symbol (not demangled) or library that it is about
    const char *source_file;
    uint32_t line, column;
    const veld_detail *const *details;
    size_t detail_count;
} veld_diagnostic;

typedef enum veld_relink_kind {
    VELD_RELINK_FULL,   // it linked in full, and saved state for the next time if it could
    VELD_RELINK_REUSED, // nothing in the output had to change
    VELD_RELINK_PATCHED,
} veld_relink_kind;

typedef struct veld_relink {
    veld_relink_kind kind;
    const char *reason;     // why it linked in full, for people; otherwise null
    uint64_t bytes_written; // by a patch
} veld_relink;

// What one call did. A call sets its `*result` first of all, and it is to be freed whatever the status. It
// is null only if there was no memory for it, and every function below takes null as an empty result.
// A result keeps the call's memory and its inputs mapped, so free it soon.
typedef struct veld_result veld_result;

// The diagnostics in turn, in an order that depends only on the inputs; null after the last.
VELD_API const veld_diagnostic *veld_result_diagnostic(const veld_result *result, size_t index);
// What the command would print on standard output, for options such as --print-map. Never null.
VELD_API const char *veld_result_printed(const veld_result *result);
// The output of a link with VELD_LINK_TO_MEMORY that succeeded; otherwise null, and a size of 0.
VELD_API const void *veld_result_output(const veld_result *result, size_t *size);
// What an incremental link did, if the call was one and succeeded; otherwise null.
VELD_API const veld_relink *veld_result_relink(const veld_result *result);
// Once no other thread is reading it.
VELD_API void veld_result_free(veld_result *result);

// ---- Linking ----

typedef enum veld_input_kind {
    VELD_INPUT_FILE,      // an object, an archive, a shared library or a script that adds to the link
    VELD_INPUT_LIBRARY,   // -lNAME
    VELD_INPUT_DIRECTORY, // -LNAME
    VELD_INPUT_SCRIPT,    // -T NAME
    VELD_INPUT_ARGUMENT,  // one word for the linker, whose place among the inputs matters
    VELD_INPUT_UNLISTED,  // a file in memory that is read only if an argument or a script names it
} veld_input_kind;

// If `data` is not null the file is in memory, at any alignment, and stands in for the path `name`.
typedef struct veld_input {
    veld_input_kind kind;
    const char *name;
    const void *data;
    size_t size;
} veld_input;

typedef enum veld_output_kind {
    VELD_OUTPUT_DEFAULT, // with a toolchain, VELD_OUTPUT_PIE; without one, what the arguments say
    VELD_OUTPUT_PIE,
    VELD_OUTPUT_FIXED_EXECUTABLE,
    VELD_OUTPUT_STATIC_EXECUTABLE,
    VELD_OUTPUT_STATIC_PIE,
    VELD_OUTPUT_SHARED_LIBRARY,
    VELD_OUTPUT_RELOCATABLE,
    VELD_OUTPUT_STATIC_LIBRARY, // an archive of the input files, with an index
} veld_output_kind;

// How a link deals with the program that runs it. Any callback may be null.
typedef struct veld_host {
    size_t struct_size;
    void *context; // the first argument of each callback

    // Called as each stage starts. Returning other than 0 cancels the link. The names are for people, and
    // may change.
    int (*progress)(void *context, const char *stage);
    // Called once the output file is whole, and has its name.
    void (*committed)(void *context, const char *path);

    // Called at most once, before any thread starts, and only by a link that could keep `useful` threads
    // busy. Returns how many to use, the caller's included. The default is one for each processor.
    unsigned (*thread_count)(void *context, unsigned useful);
    // The caller's own thread pool; with it, veld starts no thread. It must call work(job, index) once for
    // each index below `count`, on any threads and in any order, and return when all have returned.
    // `work` needs 1 MiB of stack.
    void (*run_parallel)(void *context, unsigned count, void (*work)(void *job, unsigned index), void *job);

    // Runs an outside linker or archiver and waits for it; only a toolchain that names one needs this.
    // argv[0] is its path, and `argv` ends in a null. If `quiet`, what the tool prints is to be dropped.
    // Returns its exit status, 128 plus the signal that ended it, or minus errno if it did not start.
    int (*run_tool)(void *context, const char *const *argv, int quiet);

    // Called before a compiler's LTO plugin is loaded, which starts jobs of its own. Setting it also allows
    // the options with which LLVM's plugin ends the process, such as --thinlto-index-only.
    void (*plugin_starting)(void *context);
} veld_host;

enum {
    VELD_TOOLCHAIN_NO_CRT = 1 << 0,          // no startup files
    VELD_TOOLCHAIN_NO_LIBC = 1 << 1,         // no C library
    VELD_TOOLCHAIN_CXX = 1 << 2,             // add the C++ library
    VELD_TOOLCHAIN_ALLOW_UNDEFINED = 1 << 3, // let a shared library use symbols that nothing defines
    VELD_TOOLCHAIN_BUNDLE = 1 << 4,          // copy the non-system libraries that it needs beside the output
    VELD_TOOLCHAIN_VERBOSE = 1 << 5,         // put the effective command in veld_result_printed()
};

// Makes a link the whole link stage, as `veld link` is: veld finds the startup files, the C library, the
// compiler's runtime and the dynamic loader, and collects unused sections.
typedef struct veld_toolchain {
    size_t struct_size;
    const char *target; // such as "x86_64-linux-musl"; by default the first input's, or else the host's
    const char *sysroot;
    uint32_t flags;              // VELD_TOOLCHAIN_
    const char *linker;          // an outside driver or linker to do the job instead, or "auto" to find one
    const char *archiver;        // likewise, for VELD_OUTPUT_STATIC_LIBRARY
    const char *cache_directory; // where "auto" records its choice; by default it records nothing
} veld_toolchain;

enum {
    VELD_LINK_TO_MEMORY = 1 << 0,   // write no output file: see veld_result_output()
    VELD_LINK_STRIP = 1 << 1,       // leave out symbols and debug information
    VELD_LINK_INCREMENTAL = 1 << 2, // as --incremental: see veld_result_relink(). For veld's own linker.
};

// The typed fields come first on the command line, then the inputs, then the arguments.
typedef struct veld_link_options {
    size_t struct_size;
    const char *const *arguments; // a linker's command line, after the program's name; ends in a null
    const veld_input *inputs;
    size_t input_count;
    const char *output; // by default "a.out"
    veld_output_kind kind;
    uint32_t flags;   // VELD_LINK_
    uint32_t threads; // by default, as many as help
    const veld_toolchain *toolchain;
    const veld_host *host;
    // The linker's name, such as "ld.veld", which sets the dialect of the arguments and the version banner.
    const char *program;
    // NAME=VALUE strings that end in a null, for the variables that the command would read. By default none.
    const char *const *environment;
} veld_link_options;

// Links. If it fails there is no new output, and an old one is either untouched or gone.
// `result` may be null if the status is enough.
VELD_API veld_status veld_link(const veld_link_options *options, veld_result **result);

// ---- Linking into the running process ----

// Code that has been loaded. It needs neither its inputs nor its result.
typedef struct veld_image veld_image;

enum {
    // Tell debuggers of the code. It costs a copy of the debug information, and a file descriptor.
    VELD_LOAD_DEBUG = 1 << 0,
};

typedef struct veld_load_options {
    size_t struct_size;
    uint32_t flags; // VELD_LOAD_
    void *context;
    // Gives the address of a symbol that the inputs use and no object defines. If it gives null, veld looks
    // in the process and then in the shared libraries among the inputs. Not asked for thread-locals.
    void *(*resolve)(void *context, const char *name);
    // For constructors, which get argc, argv and envp. Each ends in a null; by default they are empty.
    char **argv, **envp;
} veld_load_options;

// Links into this process's memory, and runs the constructors. For x86-64 Linux with glibc.
// `options` must leave the output, its kind and the toolchain at their defaults; `load` may be null, and so
// may `result`. `*image` is null unless it succeeds.
VELD_API veld_status veld_load(const veld_link_options *options, const veld_load_options *load,
                               veld_image **image, veld_result **result);
// The address of a global symbol that is not hidden, or null. For an IFUNC it is the chosen function, and
// for a thread-local the calling thread's copy. Any thread.
VELD_API void *veld_image_symbol(const veld_image *image, const char *name);
// The address of `main`, or of the symbol that --entry names; null if there is none. Any thread.
VELD_API void *veld_image_entry(const veld_image *image);
// Runs the destructors and frees the image, in which no thread may still be running. As with dlclose(), that
// waits until the destructors of its thread-local objects have run, when their threads end. Null is allowed.
// An image that is never unloaded has its destructors run by exit().
VELD_API void veld_unload(veld_image *image);

// ---- Reading files ----

typedef enum veld_format {
    VELD_FORMAT_UNKNOWN,
    VELD_FORMAT_TEXT, // perhaps a linker script
    VELD_FORMAT_ARCHIVE,
    VELD_FORMAT_ELF,
    VELD_FORMAT_COFF,
    VELD_FORMAT_PE,
    VELD_FORMAT_MACHO,
    VELD_FORMAT_BITCODE,
    VELD_FORMAT_STATE, // of an incremental link: OUTPUT.veld
} veld_format;

// Tells a file's format from its start; the first 4096 bytes are enough. It checks nothing else.
VELD_API veld_format veld_detect_format(const void *data, size_t size);

// The access flags are for segments too.
enum {
    VELD_SECTION_READ = 1 << 0, // which is to say that it is loaded
    VELD_SECTION_WRITE = 1 << 1,
    VELD_SECTION_EXECUTE = 1 << 2,
    VELD_SECTION_THREAD_LOCAL = 1 << 3,
    VELD_SECTION_COMPRESSED = 1 << 4,
};

// In the records below, a field named `native_` holds the format's own number, and `type_name` is the
// format's name for the type, or null if veld knows none. A `name` is never null.
typedef struct veld_segment {
    uint32_t native_type;
    const char *type_name;
    uint32_t flags; // VELD_SECTION_
    uint64_t address, memory_size, file_offset, file_size, alignment;
} veld_segment;

typedef struct veld_section {
    const char *name;
    uint32_t native_index, native_type;
    const char *type_name;
    uint32_t flags; // VELD_SECTION_
    uint64_t native_flags;
    uint64_t address, size, file_offset, alignment;
    const void *data;  // `size` bytes; null if the file holds none
    uint64_t capacity; // in a state, the size that it can grow to in place; otherwise 0
} veld_section;

typedef enum veld_symbol_kind {
    VELD_SYMBOL_OTHER,
    VELD_SYMBOL_FUNCTION,
    VELD_SYMBOL_DATA,
    VELD_SYMBOL_THREAD_LOCAL,
    VELD_SYMBOL_IFUNC,
    VELD_SYMBOL_SECTION,
    VELD_SYMBOL_FILE,
} veld_symbol_kind;

enum {
    VELD_SYMBOL_GLOBAL = 1 << 0, // weak ones too
    VELD_SYMBOL_WEAK = 1 << 1,
    VELD_SYMBOL_UNDEFINED = 1 << 2,
    VELD_SYMBOL_COMMON = 1 << 3,
    VELD_SYMBOL_HIDDEN = 1 << 4,
    VELD_SYMBOL_PROTECTED = 1 << 5,
    VELD_SYMBOL_DYNAMIC = 1 << 6, // from the loader's table, so the full table may list it as well
};

typedef struct veld_symbol {
    const char *name;
    const char *version; // or null
    veld_symbol_kind kind;
    uint32_t flags;              // the VELD_SYMBOL_ flags
    const veld_section *section; // null if it is undefined, common or absolute
    uint64_t value, size;
} veld_symbol;

typedef struct veld_relocation {
    const veld_section *section; // that it patches; null if it is for the loader
    uint64_t offset;             // within the section; with no section, an address
    uint32_t native_type;
    const char *type_name;
    const veld_symbol *symbol; // or null
    int64_t addend;            // 0 where the format keeps it in the bytes that are patched
} veld_relocation;

// A stretch of an output section that belongs to one input.
typedef struct veld_contribution {
    const veld_section *section;
    uint64_t offset, size;
} veld_contribution;

// An object that is in the link.
typedef struct veld_state_input {
    const char *path;
    const char *member; // its name, if `path` is an archive's; otherwise null
    uint64_t size;
    uint64_t modified_ns; // of the file at `path`, since 1970; 0 if that was too recent to be relied on
    uint8_t hash[16];     // of its contents, to be compared only with another state's
    const veld_contribution *const *contributions;
    size_t contribution_count;
} veld_state_input;

// What the state of an incremental link has besides the output's sections and dependencies.
typedef struct veld_state {
    uint64_t output_size, output_modified_ns; // of the output that it describes
    const veld_state_input *const *inputs;
    size_t input_count;
} veld_state;

typedef enum veld_file_kind {
    VELD_FILE_OTHER,
    VELD_FILE_OBJECT,
    VELD_FILE_EXECUTABLE,
    VELD_FILE_SHARED_LIBRARY,
    VELD_FILE_ARCHIVE,
    VELD_FILE_STATE,
} veld_file_kind;

typedef struct veld_file {
    const char *name;
    const void *data;
    size_t size;
    veld_format format;
    veld_file_kind kind;
    const char *architecture; // as a target's name starts, such as "x86_64"; or null
    uint32_t native_machine, native_flags;
    uint32_t address_bits, is_big_endian;
    uint64_t entry;
    const char *interpreter, *soname, *run_path; // each may be null
    const char *const *dependencies;             // the shared libraries that it needs
    size_t dependency_count;
    const veld_segment *const *segments;
    size_t segment_count;
    const veld_section *const *sections;
    size_t section_count;
    const veld_symbol *const *symbols;
    size_t symbol_count;
    const veld_relocation *const *relocations;
    size_t relocation_count;
    // Of an archive, or the slices of a universal file, which counts as one. A member that veld cannot parse
    // has only its name, bytes and format.
    const struct veld_file *const *members;
    size_t member_count;
    const veld_state *state; // null unless it is one
} veld_file;

// Parses an object, program or library, an archive, or a state that this version of veld wrote. `input` is
// a VELD_INPUT_FILE; if it is in memory, its bytes must outlive the result. `*file` belongs to the result,
// and is null unless it succeeds.
VELD_API veld_status veld_read(const veld_input *input, const veld_file **file, veld_result **result);

#ifdef __cplusplus
}
#endif

#endif
