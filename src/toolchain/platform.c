#include "toolchain/platform.h"

#include "base/diag.h"
#include "base/elf_abi.h"
#include "inspect/read.h"

#include <fnmatch.h>

// Rows with a suffix come before the one that shares their aliases.
static const Architecture architectures[] = {
    {"x32", "x86_64", "x32", "elf32_x86_64", "x86_64", "/libx32/ld-linux-x32.so.2", "x32", "x32"},
    {"x86_64", "x86_64 amd64", "", "elf_x86_64", "x86_64", "/lib64/ld-linux-x86-64.so.2", "x86_64", "",
     "i386pep"},
    {"i386", "i[3-6]86", "", "elf_i386", "i386", "/lib/ld-linux.so.2", "i386", "32", "i386pe"},
    {"aarch64", "aarch64 arm64", "", "aarch64linux", "aarch64", "/lib/ld-linux-aarch64.so.1", "aarch64", "",
     "arm64pe"},
    {"arm", "arm armv* thumb thumbv*", "eabihf", "armelf_linux_eabi", "arm", "/lib/ld-linux-armhf.so.3",
     "armhf"},
    {"arm", "arm armv* thumb thumbv*", "eabi", "armelf_linux_eabi", "arm", "/lib/ld-linux.so.3", "arm"},
    {"riscv64", "riscv64*", "", "elf64lriscv", "riscv64", "/lib/ld-linux-riscv64-lp64d.so.1", "riscv64"},
    {"riscv32", "riscv32*", "", "elf32lriscv", "riscv32", "/lib/ld-linux-riscv32-ilp32d.so.1", "riscv32"},
    {"powerpc64le", "powerpc64le ppc64le", "", "elf64lppc", "powerpc64le", "/lib64/ld64.so.2", "powerpc64le"},
    {"powerpc64", "powerpc64 ppc64", "", "elf64ppc", "powerpc64", "/lib64/ld64.so.1", "powerpc64"},
    {"s390x", "s390x", "", "elf64_s390", "s390x", "/lib/ld64.so.1", "s390x"},
    {"loongarch64", "loongarch64", "", "elf64loongarch", "loongarch64",
     "/lib64/ld-linux-loongarch-lp64d.so.1", "loongarch64"},
    {"m68k", "m68k", "", "m68kelf", "m68k", "/lib/ld.so.1", "m68k"},
};

#if defined(__x86_64__) && defined(__ILP32__)
#define HOST_ARCHITECTURE "x32"
#elif defined(__x86_64__)
#define HOST_ARCHITECTURE "x86_64"
#elif defined(__i386__)
#define HOST_ARCHITECTURE "i386"
#elif defined(__aarch64__)
#define HOST_ARCHITECTURE "aarch64"
#elif defined(__riscv) && __riscv_xlen == 64
#define HOST_ARCHITECTURE "riscv64"
#elif defined(__powerpc64__) && !HOST_IS_BIG_ENDIAN
#define HOST_ARCHITECTURE "powerpc64le"
#elif defined(__s390x__)
#define HOST_ARCHITECTURE "s390x"
#else
#define HOST_ARCHITECTURE "" // the target must then come from an option or an input
#endif

#ifdef __GLIBC__
#define HOST_LIBC LIBC_GLIBC
#else
#define HOST_LIBC LIBC_MUSL
#endif

static Platform make_platform(Arena *arena, const Architecture *architecture, Libc libc)
{
    if (libc == LIBC_MINGW)
        return (Platform){architecture, libc,
                          arena_format(arena, "%s-w64-mingw32",
                                       same_text(architecture->name, "i386") ? "i686" : architecture->name)};
    const char *system = libc == LIBC_GLIBC        ? "linux-gnu"
                         : libc == LIBC_MUSL       ? "linux-musl"
                         : architecture->suffix[0] ? "none-"
                                                   : "none-elf";
    return (Platform){architecture, libc,
                      arena_format(arena, "%s-%s%s", architecture->debian_name, system, architecture->suffix),
                      libc == HOST_LIBC && same_text(architecture->name, HOST_ARCHITECTURE)};
}

static bool has_alias(Arena *arena, const Architecture *architecture, const char *name)
{
    for (char *rest = arena_format(arena, "%s", architecture->aliases); rest;)
        if (fnmatch(strsep(&rest, " "), name, 0) == 0)
            return true;
    return false;
}

bool platform_parse(Arena *arena, const char *triple, Platform *platform)
{
    const char *dash = strchr(triple, '-');
    if (!dash)
        return false;
    const char *processor = arena_text(arena, triple, (size_t)(dash - triple));
    const char *last = strrchr(triple, '-') + 1, *suffix = "";
    Libc libc = LIBC_GLIBC;
    if (same_text(last, "mingw32") || fnmatch("*-windows-gnu", dash, 0) == 0) {
        libc = LIBC_MINGW;
    } else if (!strstr(dash, "-linux")) {
        libc = LIBC_NONE;
        if (starts_with(last, "eabi"))
            suffix = last;
        else if (!same_text(last, "elf") && !same_text(last, "none"))
            return false;
    } else if (starts_with(last, "musl")) {
        libc = LIBC_MUSL;
        suffix = last + strlen("musl");
    } else if (starts_with(last, "gnu")) {
        suffix = last + strlen("gnu");
    } else if (!same_text(last, "linux")) {
        return false;
    }
    for (const Architecture *row = architectures; row < architectures + COUNT_OF(architectures); row++) {
        if (same_text(row->suffix, suffix) && has_alias(arena, row, processor) &&
            (libc != LIBC_MINGW || row->windows_emulation[0])) {
            *platform = make_platform(arena, row, libc);
            return true;
        }
    }
    return false;
}

static const Architecture *architecture_named(const char *name, uint32_t elf_flags)
{
    for (const Architecture *row = architectures; name && row < architectures + COUNT_OF(architectures);
         row++)
        if (same_text(row->name, name) &&
            !(same_text(row->suffix, "eabihf") && (elf_flags & EF_ARM_ABI_FLOAT_SOFT)))
            return row;
    return NULL;
}

// Null if there is no ELF, COFF or PE file there. A pipe is left alone, since it can be read only once.
static const veld_file *peek_at(Worker *worker, const char *path)
{
    enum { LONGEST_ELF_HEADER = sizeof(Elf64_Ehdr) };
    MappedFile file;
    struct stat status;
    if ((stat(path, &status) == 0 && !S_ISREG(status.st_mode)) || file_open(worker, path, &file) ||
        file.bytes.size < LONGEST_ELF_HEADER)
        return NULL;
    veld_format format = detect_format(file.bytes);
    return format == VELD_FORMAT_ELF || format == VELD_FORMAT_COFF || format == VELD_FORMAT_PE
               ? read_file(worker, &file, READ_HEADER)
               : NULL;
}

bool platform_choose(const Job *job, Platform *platform)
{
    const char *triple = job->toolchain.target;
    if (triple)
        return platform_parse(job->arena, triple, platform) ||
               diag_error(
                   job->worker, 0,
                   "unknown or unsupported target: %s\n"
                   ">>> note: a target is like x86_64-linux-gnu, i686-linux-musl, x86_64-w64-mingw32 or arm-none-eabi",
                   triple);
    const veld_file *first = NULL;
    for (size_t i = 0; i < job->link.input_count && !first; i++)
        if (job->link.inputs[i].kind == VELD_INPUT_FILE)
            first = peek_at(job->worker, path_as_word(job->arena, job->link.inputs[i].name));
    const Architecture *architecture = first ? architecture_named(first->architecture, first->native_flags)
                                             : architecture_named(HOST_ARCHITECTURE, 0);
    bool is_windows = first && first->format != VELD_FORMAT_ELF;
    if (is_windows && !(architecture && architecture->windows_emulation[0]))
        return diag_error(job->worker, 0, "%s: unsupported COFF machine: %s", first->name,
                          first->architecture ? first->architecture : "unknown");
    if (!architecture && first)
        return diag_error(job->worker, 0, "%s: unsupported ELF machine %u (%u-bit)", first->name,
                          first->native_machine, first->address_bits);
    if (!architecture)
        return diag_error(job->worker, 0, "no input says what the target is; name it with --target");
    *platform = make_platform(job->arena, architecture, is_windows ? LIBC_MINGW : HOST_LIBC);
    return !job->worker->runtime->error_count;
}

const char *platform_loader(Arena *arena, const Platform *platform)
{
    if (platform->libc == LIBC_MUSL)
        return arena_format(arena, "/lib/ld-musl-%s.so.1", platform->architecture->musl_name);
    return platform->libc == LIBC_GLIBC ? platform->architecture->glibc_loader : NULL;
}

bool platform_fits_file(Worker *worker, const Platform *platform, const char *path)
{
    const veld_file *file = peek_at(worker, path);
    return file && (file->format != VELD_FORMAT_ELF) == (platform->libc == LIBC_MINGW) &&
           file->architecture && same_text(file->architecture, platform->architecture->name);
}
