#include "toolchain/command.h"

#include "base/file.h"
#include "toolchain/windows.h"

typedef struct {
    const Job *job;
    Arena *arena;
    TextList words;
    bool is_for_driver;
    const System *system;
    const char *missing; // the message for the first piece that was not found
} Builder;

#define ADD(builder, ...) ADD_WORDS((builder)->arena, &(builder)->words, __VA_ARGS__)

static bool has_flag(const Builder *builder, uint32_t flag)
{
    return builder->job->toolchain.flags & flag;
}

static bool is_kind(const Builder *builder, veld_output_kind kind)
{
    return builder->job->link.kind == kind;
}

static bool is_static(const Builder *builder)
{
    return is_kind(builder, VELD_OUTPUT_STATIC_EXECUTABLE) || is_kind(builder, VELD_OUTPUT_STATIC_PIE);
}

// -Wl would split a word at its commas.
static void add_for_linker(Builder *builder, const char *word)
{
    if (builder->is_for_driver)
        ADD(builder, "-Xlinker");
    ADD(builder, word);
}

static void add_input(Builder *builder, const veld_input *input)
{
    Arena *arena = builder->arena;
    switch (input->kind) {
    case VELD_INPUT_FILE:
        ADD(builder, path_as_word(arena, input->name));
        break;
    case VELD_INPUT_LIBRARY:
        ADD(builder, arena_format(arena, "-l%s", input->name));
        break;
    case VELD_INPUT_DIRECTORY:
        ADD(builder, arena_format(arena, "-L%s", input->name));
        break;
    case VELD_INPUT_SCRIPT:
        ADD(builder, "-T", path_as_word(arena, input->name));
        break;
    case VELD_INPUT_ARGUMENT:
        add_for_linker(builder, input->name);
        break;
    case VELD_INPUT_UNLISTED:
        break;
    }
}

static void add_what_job_names(Builder *builder)
{
    const Job *job = builder->job;
    VEC_RESERVE(builder->arena, &builder->words, job->link.input_count + job->argument_count + 4);
    if (job->link.flags & VELD_LINK_STRIP)
        add_for_linker(builder, "--strip-all");
    if (job->link.output || job->link.toolchain)
        ADD(builder, "-o", path_as_word(builder->arena, job_output(job)));
    for (size_t i = 0; i < job->link.input_count; i++)
        add_input(builder, &job->link.inputs[i]);
    for (size_t i = 0; i < job->argument_count; i++)
        add_for_linker(builder, job->link.arguments[i]);
}

static void add_kind(Builder *builder)
{
    switch (builder->job->link.kind) {
    case VELD_OUTPUT_PIE:
        ADD(builder, "-pie");
        break;
    case VELD_OUTPUT_FIXED_EXECUTABLE:
        ADD(builder, "-no-pie");
        break;
    case VELD_OUTPUT_STATIC_EXECUTABLE:
        ADD(builder, "-static");
        break;
    case VELD_OUTPUT_STATIC_PIE:
        if (builder->is_for_driver)
            ADD(builder, "-static-pie");
        else
            ADD(builder, "-static", "-pie", "--no-dynamic-linker", "-z", "text");
        break;
    case VELD_OUTPUT_SHARED_LIBRARY:
        ADD(builder, "-shared");
        break;
    case VELD_OUTPUT_RELOCATABLE:
        ADD(builder, "-r");
        break;
    default:
        break;
    }
}

TextList command_for_plain_link(const Job *job)
{
    Builder builder = {job, job->arena};
    add_kind(&builder);
    add_what_job_names(&builder);
    return builder.words;
}

// ---- The whole link stage ----

static void add_stage_options(Builder *builder)
{
    add_kind(builder);
    if (is_kind(builder, VELD_OUTPUT_RELOCATABLE))
        return;
    add_for_linker(builder, "--gc-sections");
    add_for_linker(builder, "--as-needed");
    if (is_kind(builder, VELD_OUTPUT_SHARED_LIBRARY) && !has_flag(builder, VELD_TOOLCHAIN_ALLOW_UNDEFINED))
        add_for_linker(builder, "--no-undefined");
}

static void note_missing(Builder *builder, PieceKind kind, const char *name)
{
    if (!builder->missing)
        builder->missing = system_describe_missing(builder->arena, builder->system, kind, name);
}

// Its path, or null.
static const char *require(Builder *builder, PieceKind kind, const char *name)
{
    return system_piece(builder->arena, builder->system, kind, name, &builder->missing);
}

static void add_piece(Builder *builder, PieceKind kind, const char *name)
{
    ADD(builder, require(builder, kind, name));
}

static bool is_position_independent(const Builder *builder)
{
    return !is_kind(builder, VELD_OUTPUT_FIXED_EXECUTABLE) &&
           !is_kind(builder, VELD_OUTPUT_STATIC_EXECUTABLE);
}

static void add_opening_files(Builder *builder)
{
    bool is_shared = is_kind(builder, VELD_OUTPUT_SHARED_LIBRARY), moves = is_position_independent(builder);
    if (!is_shared)
        add_piece(builder, PIECE_OF_LIBC, !moves ? "crt1.o" : is_static(builder) ? "rcrt1.o" : "Scrt1.o");
    add_piece(builder, PIECE_OF_LIBC, "crti.o");
    // Without crtbegin.o nothing withdraws a library's exit handlers as it is unloaded, so it must stay.
    if (builder->system->gcc)
        add_piece(builder, PIECE_OF_RUNTIME,
                  moves                ? "crtbeginS.o"
                  : is_static(builder) ? "crtbeginT.o"
                                       : "crtbegin.o");
    else if (is_shared)
        ADD(builder, "-z", "nodelete");
}

static void add_closing_files(Builder *builder)
{
    if (builder->system->gcc)
        add_piece(builder, PIECE_OF_RUNTIME, is_position_independent(builder) ? "crtendS.o" : "crtend.o");
    add_piece(builder, PIECE_OF_LIBC, "crtn.o");
}

static void add_compiler_runtime(Builder *builder)
{
    const System *system = builder->system;
    Arena *arena = builder->arena;
    // Static glibc calls the unwinder. Other programs need the runtime only if their code does.
    bool needs_unwinder = is_static(builder) && system->platform.libc == LIBC_GLIBC &&
                          !has_flag(builder, VELD_TOOLCHAIN_NO_LIBC);
    if (!system->gcc && !needs_unwinder) {
        ADD(builder, system->builtins);
        if (!is_static(builder) && system_file(arena, system, "libgcc_s.so.1"))
            ADD(builder, "-l:libgcc_s.so.1");
        return;
    }
    add_piece(builder, PIECE_OF_RUNTIME, "libgcc.a");
    if (!is_static(builder) && system->gcc_suits_libc && system_file(arena, system, "libgcc_s.so"))
        ADD(builder, "-lgcc_s");
    else if (needs_unwinder || file_exists(path_join(arena, system->gcc, "libgcc_eh.a")))
        add_piece(builder, PIECE_OF_RUNTIME, "libgcc_eh.a");
}

static void add_system_libraries(Builder *builder)
{
    ADD(builder, "--as-needed", "--start-group");
    if (has_flag(builder, VELD_TOOLCHAIN_CXX)) {
        const char *name = is_static(builder) ? "libstdc++.a" : "libstdc++.so";
        if (!system_file(builder->arena, builder->system, name))
            note_missing(builder, PIECE_OF_CXX, name);
        ADD(builder, "-lstdc++", "-lm");
    }
    add_compiler_runtime(builder);
    if (!has_flag(builder, VELD_TOOLCHAIN_NO_LIBC) &&
        require(builder, PIECE_OF_LIBC, is_static(builder) ? "libc.a" : "libc.so"))
        ADD(builder, "-lc");
    ADD(builder, "--end-group");
}

static void add_loader(Builder *builder)
{
    const System *system = builder->system;
    const char *loader = platform_loader(builder->arena, &system->platform);
    if (is_static(builder) || is_kind(builder, VELD_OUTPUT_SHARED_LIBRARY) || !loader)
        return;
    // Only a program for this machine needs its loader to be here.
    if (system->platform.is_host && !system->root[0] && !file_exists(loader))
        note_missing(builder, PIECE_OF_LOADER, loader);
    ADD(builder, "--dynamic-linker", loader);
}

void command_add_search_path(Arena *arena, const System *system, TextList *words)
{
    VEC_EACH (directory, &system->directories)
        VEC_PUSH(arena, words, arena_format(arena, "-L%s", *directory));
    VEC_EACH (directory, &system->local_directories)
        VEC_PUSH(arena, words, arena_format(arena, "-L%s", *directory));
}

const char *command_for_linker(const Job *job, const System *system, TextList *words)
{
    Builder builder = {job, job->arena, .system = system};
    if (system->platform.libc == LIBC_MINGW) {
        add_what_job_names(&builder);
        command_add_search_path(job->arena, system, &builder.words);
        *words = (TextList){0};
        return windows_linker_command(job, system, &builder.words, words);
    }
    bool is_hosted = system->platform.libc != LIBC_NONE && !is_kind(&builder, VELD_OUTPUT_RELOCATABLE);
    bool has_startup = is_hosted && !has_flag(&builder, VELD_TOOLCHAIN_NO_CRT);
    // Arm's exception tables differ on bare metal.
    const char *emulation = system->platform.architecture->emulation;
    ADD(&builder, "-m",
        system->platform.libc == LIBC_NONE && starts_with(emulation, "armelf") ? "armelf" : emulation);
    if (system->root[0])
        ADD(&builder, arena_format(job->arena, "--sysroot=%s", system->root));
    add_stage_options(&builder);
    if (is_hosted) {
        ADD(&builder, "--eh-frame-hdr", "--build-id", "--hash-style=gnu");
        add_loader(&builder);
        // As gcc and clang do for Linux, since a program may meet that processor.
        if (same_text(system->platform.architecture->name, "aarch64"))
            ADD(&builder, "--fix-cortex-a53-843419");
    }
    if (has_startup)
        add_opening_files(&builder);
    add_what_job_names(&builder);
    command_add_search_path(job->arena, system, &builder.words);
    if (is_hosted)
        add_system_libraries(&builder);
    if (has_startup)
        add_closing_files(&builder);
    *words = builder.words;
    return builder.missing;
}

TextList command_for_driver(const Job *job, const Platform *platform, bool is_clang)
{
    Builder builder = {job, job->arena, .is_for_driver = true};
    if (is_clang && !platform->is_host)
        ADD(&builder, arena_format(job->arena, "--target=%s", platform->triple));
    else if (platform->architecture->multilib[0])
        ADD(&builder, arena_format(job->arena, "-m%s", platform->architecture->multilib));
    if (job->toolchain.sysroot)
        ADD(&builder, arena_format(job->arena, "--sysroot=%s", job->toolchain.sysroot));
    if (platform->libc == LIBC_MINGW)
        windows_add_driver_options(job, &builder.words);
    else
        add_stage_options(&builder);
    bool is_object = is_kind(&builder, VELD_OUTPUT_RELOCATABLE);
    if (is_object)
        ADD(&builder, "-nostdlib");
    if (has_flag(&builder, VELD_TOOLCHAIN_NO_CRT))
        ADD(&builder, "-nostartfiles");
    if (has_flag(&builder, VELD_TOOLCHAIN_NO_LIBC))
        ADD(&builder, "-nolibc");
    add_what_job_names(&builder);
    if (has_flag(&builder, VELD_TOOLCHAIN_CXX) && !is_object)
        ADD(&builder, "-lstdc++", "-lm");
    return builder.words;
}
