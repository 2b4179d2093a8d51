#include "toolchain/windows.h"

#include "base/diag.h"

typedef struct {
    const Job *job;
    const System *system;
    TextList *words;
    const char *missing; // the message for the first piece that was not found
} Command;

#define ADD(command, ...) ADD_WORDS((command)->job->arena, (command)->words, __VA_ARGS__)

bool windows_accepts(const Job *job)
{
    if (job->toolchain.flags & VELD_TOOLCHAIN_ALLOW_UNDEFINED)
        return diag_error(job->worker, 0,
                          "--allow-undefined-symbols is not for Windows, where each import names its DLL");
    return !(job->toolchain.flags & VELD_TOOLCHAIN_BUNDLE) ||
           diag_error(
               job->worker, 0,
               "--bundle is not supported for Windows\n>>> hint: --static puts the compiler's libraries in the program");
}

static bool is_static(const Job *job)
{
    return job->link.kind == VELD_OUTPUT_STATIC_EXECUTABLE || job->link.kind == VELD_OUTPUT_STATIC_PIE;
}

static void add_piece(Command *command, PieceKind kind, const char *name)
{
    ADD(command, system_piece(command->job->arena, command->system, kind, name, &command->missing));
}

static void add_kind(Command *command)
{
    const Job *job = command->job;
    bool is_i386 = same_text(command->system->platform.architecture->name, "i386");
    ADD(command, "--gc-sections", is_static(job) ? "-Bstatic" : "-Bdynamic");
    if (job->link.kind == VELD_OUTPUT_FIXED_EXECUTABLE)
        ADD(command, "--disable-dynamicbase");
    if (job->link.kind == VELD_OUTPUT_SHARED_LIBRARY)
        ADD(command, "--shared", "--enable-auto-image-base", "-e",
            is_i386 ? "_DllMainCRTStartup@12" : "DllMainCRTStartup");
}

static void add_libraries(Command *command)
{
    const Job *job = command->job;
    const System *system = command->system;
    bool is_cxx = job->toolchain.flags & VELD_TOOLCHAIN_CXX;
    ADD(command, "--start-group");
    if (is_cxx) {
        if (!system_file(job->arena, system, "libstdc++.a") && !command->missing)
            command->missing = system_describe_missing(job->arena, system, PIECE_OF_CXX, "libstdc++.a");
        ADD(command, "-lstdc++");
    }
    // An exception passes between DLLs only if they share one unwinder.
    if (system->gcc && is_cxx && !is_static(job))
        ADD(command, "-lgcc_s", "-lgcc");
    else if (system->gcc)
        ADD(command, "-lgcc", "-lgcc_eh");
    else
        ADD(command, system->builtins);
    if (!(job->toolchain.flags & VELD_TOOLCHAIN_NO_LIBC)) {
        add_piece(command, PIECE_OF_LIBC, "libmingw32.a");
        ADD(command, "-lmoldname", "-lmingwex", "-lmsvcrt", "-ladvapi32", "-lshell32", "-luser32",
            "-lkernel32");
        if (system_file(job->arena, system, "libpthread.a"))
            ADD(command, "-lpthread");
    }
    ADD(command, "--end-group");
}

const char *windows_linker_command(const Job *job, const System *system, const TextList *named,
                                   TextList *words)
{
    Command command = {job, system, words};
    bool is_object = job->link.kind == VELD_OUTPUT_RELOCATABLE;
    bool has_startup = !is_object && !(job->toolchain.flags & VELD_TOOLCHAIN_NO_CRT);
    ADD(&command, "-m", system->platform.architecture->windows_emulation);
    if (is_object)
        ADD(&command, "-r");
    else
        add_kind(&command);
    if (has_startup)
        add_piece(&command, PIECE_OF_LIBC,
                  job->link.kind == VELD_OUTPUT_SHARED_LIBRARY ? "dllcrt2.o" : "crt2.o");
    if (has_startup && system->gcc)
        add_piece(&command, PIECE_OF_RUNTIME, "crtbegin.o");
    VEC_EACH (word, named)
        ADD(&command, *word);
    if (!is_object)
        add_libraries(&command);
    if (has_startup && system->gcc)
        add_piece(&command, PIECE_OF_RUNTIME, "crtend.o");
    return command.missing;
}

void windows_add_driver_options(const Job *job, TextList *words)
{
    veld_output_kind kind = job->link.kind;
    ADD_WORDS(job->arena, words, kind == VELD_OUTPUT_RELOCATABLE ? "-r" : "-Wl,--gc-sections",
              kind == VELD_OUTPUT_SHARED_LIBRARY     ? "-shared"
              : kind == VELD_OUTPUT_FIXED_EXECUTABLE ? "-Wl,--disable-dynamicbase"
              : is_static(job)                       ? "-static"
                                                     : NULL);
    if ((job->toolchain.flags & VELD_TOOLCHAIN_CXX) && !is_static(job))
        ADD_WORDS(job->arena, words, "-shared-libgcc");
}
