// Compilers are pointed at a folder in which every linker's name is a symbolic link to veld. Nothing is
// preloaded, so the programs that the build runs (32-bit or sanitized ones, say) are undisturbed.
// The folder outlives the command, because CMake and libtool record the path of `ld` for later.
#include "cli/run.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

// The shell's exit statuses, and env's for a failure of its own.
enum { STATUS_OWN_FAILURE = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

#define GCC_FOLDER "/usr/lib/gcc/"

static const char usage[] = "usage: veld run [--] COMMAND [ARGUMENT...]";

// gcc's collect2 prefers `real-ld` to whatever -fuse-ld and -B say, which also overrides rustc's own lld.
static const char *const linker_names[] = {"ld",     "ld.veld", "ld.bfd",  "ld.gold",
                                           "ld.lld", "ld.mold", "ld.wild", "real-ld"};

// Whoever can write to the folder chooses what the build runs, so it must be ours alone.
static int make_private_folder(const char *path)
{
    struct stat status;
    if ((mkdir(path, 0755) != 0 && errno != EEXIST) || lstat(path, &status) != 0)
        return errno;
    if (!S_ISDIR(status.st_mode))
        return ENOTDIR;
    return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) ? 0 : EPERM;
}

static int make_link(const char *path, const char *veld)
{
    if (symlink(veld, path) == 0)
        return 0;
    if (errno != EEXIST)
        return errno;
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return size == (ssize_t)strlen(veld) && memcmp(target, veld, (size_t)size) == 0 ? 0 : EEXIST;
}

// MinGW's gcc ignores all those names, but looks for collect2 in TRIPLE/VERSION, where no other gcc does.
static int add_mingw_links(Arena *arena, const char *folder, const char *veld)
{
    glob_t compilers = {0};
    int error = 0;
    glob(GCC_FOLDER "*-mingw32/*", 0, NULL, &compilers);
    for (size_t i = 0; !error && i < compilers.gl_pathc; i++) {
        const char *version = path_join(arena, folder, compilers.gl_pathv[i] + strlen(GCC_FOLDER));
        if (!(error = make_private_folder(path_directory(arena, version))) &&
            !(error = make_private_folder(version)))
            error = make_link(path_join(arena, version, "collect2"), veld);
    }
    globfree(&compilers);
    return error;
}

static int fill_folder(Arena *arena, const char *folder, const char *veld)
{
    int error = make_private_folder(folder);
    for (size_t i = 0; !error && i < COUNT_OF(linker_names); i++)
        error = make_link(path_join(arena, folder, linker_names[i]), veld);
    return error ? error : add_mingw_links(arena, folder, veld);
}

// A colon would split PATH, and a space clang's list of edits.
static bool suits_search_paths(const char *folder)
{
    return folder && folder[0] == '/' && !strpbrk(folder, ": ");
}

// Each copy of veld has its own folder, in the user's cache or else among the temporary files.
static const char *prepare_folder(Worker *worker, const char *veld)
{
    Arena *arena = &worker->arena;
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!suits_search_paths(cache) && suits_search_paths(home))
        cache = path_join(arena, home, ".cache");
    if (suits_search_paths(cache))
        mkdir(cache, 0700);
    const char *name = arena_format(arena, "veld-run-%u-%016" PRIx64, (unsigned)geteuid(),
                                    (uint64_t)XXH3_64bits(veld, strlen(veld)));
    const char *places[] = {cache, getenv("TMPDIR"), "/tmp"}, *folder = NULL;
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!suits_search_paths(places[i]))
            continue;
        folder = path_join(arena, places[i], name);
        error = fill_folder(arena, folder, veld);
        if (!error)
            return folder;
    }
    diag_error(worker, 0, "cannot prepare %s: %s", folder, describe_errno(arena, error));
    return NULL;
}

static void extend_variable(Arena *arena, const char *name, const char *first, char separator,
                            const char *if_unset)
{
    const char *old = getenv(name);
    old = old && old[0] ? old : if_unset;
    if (setenv(name, old ? arena_format(arena, "%s%c%s", first, separator, old) : first, 1) != 0)
        arena_out_of_memory(arena);
}

static void point_compilers_at(Arena *arena, const char *folder)
{
    extend_variable(arena, "PATH", folder, ':', "/usr/bin:/bin");
    extend_variable(arena, "COMPILER_PATH", folder, ':', NULL);
    // clang edits its command line by this list: say nothing (#), put our folder before any other -B (^),
    // and replace a linker that is named by its path or with a version (s).
    extend_variable(arena, "CCC_OVERRIDE_OPTIONS",
                    arena_format(arena,
                                 "# ^-B%s s/^--ld-path=.*/--ld-path=ld.veld/ "
                                 "s/^-fuse-ld=([^a-z].*|lld-[0-9]+)$/-fuse-ld=veld/",
                                 folder),
                    ' ', NULL);
}

int run_with_veld(Worker *worker, size_t count, const char *const *arguments)
{
    Arena *arena = &worker->arena;
    if (count && same_text(arguments[0], "--help")) {
        text_format(arena, &worker->runtime->printed,
                    "%s\nRuns the command so that gcc, clang and rustc link with veld, whichever linker the "
                    "build asks for.\n\nExample:\n  veld run make -j8\n",
                    usage);
        return 0;
    }
    bool has_separator = count && same_text(arguments[0], "--");
    const char *const *command = arguments + has_separator;
    if (!command[0] || (!has_separator && command[0][0] == '-')) {
        diag_error(worker, 0, "%s", usage);
        return STATUS_OWN_FAILURE;
    }
    char veld[PATH_MAX];
    if (!realpath("/proc/self/exe", veld)) {
        diag_error(worker, 0, "cannot find veld's own path in /proc: %s", describe_errno(arena, errno));
        return STATUS_OWN_FAILURE;
    }
    const char *folder = prepare_folder(worker, veld);
    if (!folder)
        return STATUS_OWN_FAILURE;
    point_compilers_at(arena, folder);
    execvp(command[0], (char *const *)command);
    int error = errno;
    diag_error(worker, 0, "cannot run %s: %s", command[0], describe_errno(arena, error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}
