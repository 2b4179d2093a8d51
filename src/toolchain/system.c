#include "toolchain/system.h"

#include "base/file.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    const Job *job;
    Arena *arena;
    System *system;
    const Architecture *architecture;
} Finder;

static bool holds(Arena *arena, const char *directory, const char *name)
{
    return file_exists(path_join(arena, directory, name));
}

// Adds it if it exists, and is not there already under this or another name.
static void add_directory(Arena *arena, TextList *list, const char *path)
{
    struct stat status, known;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    VEC_EACH (other, list)
        if (stat(*other, &known) == 0 && known.st_dev == status.st_dev && known.st_ino == status.st_ino)
            return;
    VEC_PUSH(arena, list, path);
}

// ---- The C library ----

static void add_place(Finder *finder, const char *before, const char *name, const char *after)
{
    System *system = finder->system;
    VEC_PUSH(finder->arena, &system->libc_places,
             arena_format(finder->arena, "%s%s%s%s", system->root, before, name, after));
}

// Returns how many of the places belong to this platform alone.
static uint32_t list_libc_places(Finder *finder)
{
    const Platform *platform = &finder->system->platform;
    const char *multilib = finder->architecture->multilib;
    if (platform->libc == LIBC_MINGW) {
        add_place(finder, "/usr/", platform->triple, "/lib");
        add_place(finder, "/usr/", platform->triple, "/sys-root/mingw/lib");
        add_place(finder, "/", platform->triple, "/lib");
        if (finder->system->root[0])
            add_place(finder, "/lib", "", "");
        return finder->system->libc_places.count;
    }
    add_place(finder, "/usr/lib/", platform->triple, "");
    add_place(finder, "/lib/", platform->triple, "");
    add_place(finder, "/usr/", platform->triple, "/lib");
    // Cross toolchains for 32-bit x86 are named for the i686.
    if (starts_with(platform->triple, "i386-"))
        add_place(finder, "/usr/i686", platform->triple + strlen("i386"), "/lib");
    uint32_t own = finder->system->libc_places.count;
    if (platform->libc == LIBC_MUSL) {
        add_place(finder, "/usr/lib/musl/lib", "", "");
        add_place(finder, "/usr/local/musl/lib", "", "");
    }
    add_place(finder, "/usr/lib", multilib[0] ? multilib : "64", "");
    add_place(finder, "/lib", multilib[0] ? multilib : "64", "");
    add_place(finder, "/usr/lib", "", "");
    add_place(finder, "/lib", "", "");
    return own;
}

static bool holds_libc(Finder *finder, const char *directory)
{
    const Platform *platform = &finder->system->platform;
    const char *startup = platform->libc == LIBC_MINGW ? "crt2.o" : "crt1.o";
    return platform_fits_file(finder->job->worker, platform, path_join(finder->arena, directory, startup)) &&
           holds(finder->arena, directory, "libc_nonshared.a") == (platform->libc == LIBC_GLIBC);
}

static void find_libc(Finder *finder)
{
    System *system = finder->system;
    uint32_t own = list_libc_places(finder);
    VEC_EACH (place, &system->libc_places)
        if (!system->libc && holds_libc(finder, *place))
            system->libc = *place;
    if (system->libc)
        add_directory(finder->arena, &system->directories, system->libc);
    // The general directories hold libraries for the machine's own platform, whichever that is.
    bool owns_root = system->platform.is_host || system->root[0];
    for (uint32_t i = 0; i < (owns_root ? system->libc_places.count : own); i++)
        add_directory(finder->arena, &system->directories, system->libc_places.items[i]);
    if (owns_root && system->platform.libc != LIBC_MINGW) {
        add_directory(
            finder->arena, &system->local_directories,
            arena_format(finder->arena, "%s/usr/local/lib/%s", system->root, system->platform.triple));
        add_directory(finder->arena, &system->local_directories,
                      arena_format(finder->arena, "%s/usr/local/lib", system->root));
    }
}

// ---- The compiler's runtime ----

typedef struct {
    const char *directory, *version;
    unsigned rank;
    bool suits_libc;
} Compiler;

// Debian has a MinGW compiler for each thread model, in VERSION-posix and VERSION-win32, and their C++
// libraries differ.
static bool has_default_thread_model(const Finder *finder, const char *version)
{
    char resolved[PATH_MAX];
    const char *model = strrchr(version, '-');
    const char *driver = arena_format(finder->arena, "/usr/bin/%s-gcc", finder->system->platform.triple);
    return model && !finder->system->root[0] && realpath(driver, resolved) && strstr(resolved, model);
}

static void consider_versions(Finder *finder, const char *parent, const char *subdirectory, bool suits_libc,
                              Compiler *best)
{
    Arena *arena = finder->arena;
    bool wants_cxx = finder->job->toolchain.flags & VELD_TOOLCHAIN_CXX;
    TextList versions = list_directory(finder->job->worker, parent);
    VEC_EACH (version, &versions) {
        const char *directory =
            arena_format(arena, "%s/%s%s%s", parent, *version, *subdirectory ? "/" : "", subdirectory);
        if (!platform_fits_file(finder->job->worker, &finder->system->platform,
                                path_join(arena, directory, "crtbegin.o")))
            continue;
        bool is_preferred = finder->system->platform.libc == LIBC_MINGW
                                ? has_default_thread_model(finder, *version)
                                : wants_cxx && holds(arena, directory, "libstdc++.so");
        unsigned rank = 1 + 2U * suits_libc + is_preferred;
        if (rank > best->rank || (rank == best->rank && strverscmp(*version, best->version) > 0))
            *best = (Compiler){directory, *version, rank, suits_libc};
    }
}

// GCC's files are in PARENT/TRIPLE/VERSION.
static void consider_compilers(Finder *finder, const char *parent, Compiler *best)
{
    const Platform *wanted = &finder->system->platform;
    const char *multilib = finder->architecture->multilib;
    VEC_PUSH(finder->arena, &finder->system->runtime_places, parent);
    TextList triples = list_directory(finder->job->worker, parent);
    VEC_EACH (triple, &triples) {
        Platform its;
        if (!platform_parse(finder->arena, *triple, &its) ||
            (its.libc == LIBC_NONE) != (wanted->libc == LIBC_NONE))
            continue;
        const char *directory = path_join(finder->arena, parent, *triple);
        if (its.architecture == finder->architecture)
            consider_versions(finder, directory, "", its.libc == wanted->libc, best);
        else if (multilib[0] && same_text(its.architecture->name, "x86_64"))
            consider_versions(finder, directory, multilib, its.libc == wanted->libc, best);
    }
}

static void find_gcc(Finder *finder, const char *root)
{
    static const char parents[][20] = {"/usr/lib/gcc", "/usr/lib/gcc-cross", "/usr/lib64/gcc"};
    Compiler best = {0};
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        consider_compilers(finder, arena_format(finder->arena, "%s%s", root, parents[i]), &best);
    finder->system->gcc = best.directory;
    finder->system->gcc_suits_libc = best.suits_libc;
}

// LLVM's files are in PARENT/VERSION/lib/SYSTEM.
static void find_builtins(Finder *finder, const char *prefix)
{
    Arena *arena = finder->arena;
    const char *parent = arena_format(arena, "%s%s/lib/clang", finder->system->root, prefix), *best = NULL;
    const Architecture *architecture = finder->architecture;
    const char *name = same_text(architecture->suffix, "eabihf") ? "armhf" : architecture->name;
    VEC_PUSH(arena, &finder->system->runtime_places, parent);
    TextList versions = list_directory(finder->job->worker, parent);
    VEC_EACH (version, &versions) {
        const char *path =
            arena_format(arena, "%s/%s/lib/%s/libclang_rt.builtins-%s.a", parent, *version,
                         finder->system->platform.libc == LIBC_MINGW ? "windows" : "linux", name);
        if (file_exists(path) && (!best || strverscmp(*version, best) > 0)) {
            best = *version;
            finder->system->builtins = path;
        }
    }
}

System system_find(const Job *job, const Platform *platform)
{
    const char *sysroot = job->toolchain.sysroot ? job->toolchain.sysroot : "";
    size_t length = strlen(sysroot);
    while (length && sysroot[length - 1] == '/')
        length--;
    System system = {*platform, path_as_word(job->arena, arena_text(job->arena, sysroot, length))};
    Finder finder = {job, job->arena, &system, platform->architecture};
    if (platform->libc == LIBC_NONE)
        return system;
    find_gcc(&finder, system.root);
    if (!system.gcc)
        find_builtins(&finder, "/usr");
    if (!system.gcc && !system.builtins && system.root[0] && platform->libc == LIBC_MINGW)
        find_builtins(&finder, "");
    // A cross compiler usually lies outside its sysroot.
    if (!system.gcc && !system.builtins && system.root[0] && !platform->is_host)
        find_gcc(&finder, "");
    if (system.gcc && system.gcc_suits_libc)
        add_directory(job->arena, &system.directories, system.gcc);
    find_libc(&finder);
    return system;
}

const char *system_file(Arena *arena, const System *system, const char *name)
{
    VEC_EACH (directory, &system->directories)
        if (holds(arena, *directory, name))
            return path_join(arena, *directory, name);
    return NULL;
}

// ---- Messages ----

static const char *usual_package(Arena *arena, const Platform *platform, PieceKind kind, const char *name)
{
    const char *multilib = platform->architecture->multilib;
    if (platform->libc == LIBC_MINGW && same_text(platform->architecture->name, "aarch64"))
        return "llvm-mingw, whose folder --sysroot must name";
    if (platform->libc == LIBC_MINGW)
        return arena_format(arena, "%s-mingw-w64-%s (Debian)", kind == PIECE_OF_CXX ? "g++" : "gcc",
                            multilib[0] ? "i686" : "x86-64");
    if (platform->libc == LIBC_MUSL)
        return kind == PIECE_OF_LIBC     ? "musl-dev (Debian, Alpine)"
               : kind == PIECE_OF_LOADER ? "musl"
               : kind == PIECE_OF_CXX    ? "libstdc++-dev (Alpine), or a musl cross toolchain"
                                         : "libgcc-N-dev (Debian) or gcc (Alpine)";
    if (!platform->is_host && multilib[0])
        return kind == PIECE_OF_CXX ? "g++-multilib (Debian)" : "gcc-multilib (Debian)";
    if (!platform->is_host)
        return arena_format(arena, "%s-%s (Debian)", kind == PIECE_OF_CXX ? "g++" : "gcc", platform->triple);
    bool is_static = strstr(name, ".a") != NULL;
    switch (kind) {
    case PIECE_OF_LIBC:
        return is_static ? "libc6-dev (Debian) or glibc-static (Fedora)"
                         : "libc6-dev (Debian) or glibc-devel (Fedora)";
    case PIECE_OF_RUNTIME:
        return "libgcc-N-dev (Debian) or gcc (Fedora)";
    case PIECE_OF_CXX:
        return is_static ? "libstdc++-N-dev (Debian) or libstdc++-static (Fedora)"
                         : "libstdc++-N-dev (Debian) or libstdc++-devel (Fedora)";
    default:
        return "libc6 (Debian) or glibc (Fedora)";
    }
}

const char *system_describe_missing(Arena *arena, const System *system, PieceKind kind, const char *name)
{
    TextList places = system->directories;
    if (kind == PIECE_OF_LIBC && !system->libc)
        places = system->libc_places;
    else if (kind != PIECE_OF_LIBC && !system->gcc)
        places = system->runtime_places;
    TextBuffer text = {0};
    text_format(arena, &text, "cannot find %s for %s", name, system->platform.triple);
    for (uint32_t i = 0; kind != PIECE_OF_LOADER && i < places.count; i++)
        text_format(arena, &text, "\n>>> looked in %s", places.items[i]);
    text_format(arena, &text, "\n>>> hint: it is usually in the package %s",
                usual_package(arena, &system->platform, kind, name));
    return text.items;
}

const char *system_piece(Arena *arena, const System *system, PieceKind kind, const char *name,
                         const char **missing)
{
    const char *directory = kind == PIECE_OF_LIBC ? system->libc : system->gcc;
    if (directory && holds(arena, directory, name))
        return path_join(arena, directory, name);
    if (!*missing)
        *missing = system_describe_missing(arena, system, kind, name);
    return NULL;
}
