#include "pe/options/settings.h"

#include "base/hash.h"
#include "passes/reuse.h"
#include "pe/arch/target.h"
#include "pe/host.h"
#include "pe/input/directives.h"
#include "pe/input/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#define BASE_ALIGNMENT (64 * KIB)
#define FILE_ALIGNMENT 512

bool pe_take_number(const char **text, int radix, uint64_t limit, uint64_t *value)
{
    char *end;
    if (**text < '0' || **text > '9')
        return false;
    errno = 0;
    *value = strtoull(*text, &end, radix);
    *text = end;
    return !errno && *value <= limit;
}

static bool take_mark(const char **text, char mark)
{
    return **text == mark && ++*text;
}

static bool read_subsystem(const char *text, PeImage *image)
{
    static const char names[][sizeof "efi_boot_service_driver"] = {[PE_SUBSYSTEM_NATIVE] = "native",
                                                                   "windows",
                                                                   "console",
                                                                   [PE_SUBSYSTEM_POSIX] = "posix",
                                                                   [9] = "wince",
                                                                   "efi_application",
                                                                   "efi_boot_service_driver",
                                                                   "efi_runtime_driver",
                                                                   "efi_rom",
                                                                   "xbox"};
    size_t length = strcspn(text, ":");
    uint64_t number = 0, major, minor = 0;
    while (number < COUNT_OF(names) &&
           (!length || strncmp(names[number], text, length) != 0 || names[number][length]))
        number++;
    if (number < COUNT_OF(names))
        text += length;
    else if (!pe_take_number(&text, 0, UINT16_MAX, &number))
        return false;
    image->subsystem = (uint16_t)number;
    if (take_mark(&text, ':')) {
        if (!pe_take_number(&text, 10, UINT16_MAX, &major) ||
            (take_mark(&text, '.') && !pe_take_number(&text, 10, UINT16_MAX, &minor)))
            return false;
        image->subsystem_major = (uint16_t)major;
        image->subsystem_minor = (uint16_t)minor;
    }
    return !*text;
}

static void set_version(PeLink *link, uint16_t *field, bool is_given, uint64_t value)
{
    if (is_given && value > UINT16_MAX)
        diag_error(link->worker, 0, "the version number %llu is over 65535", (unsigned long long)value);
    else if (is_given)
        *field = (uint16_t)value;
}

// The defaults are GNU ld's, and for ARM64 lld's.
static void read_versions(PeLink *link)
{
    const PeOptions *given = &link->options->pe;
    const DefFile *def = &link->inputs->def;
    PeImage *image = &link->image;
    bool is_i386 = link->target->machine == COFF_MACHINE_I386,
         is_arm = link->target->machine == COFF_MACHINE_ARM64;
    image->os_major = is_arm ? 6 : 4;
    image->image_major = is_i386;
    image->subsystem = is_arm && image->is_dll ? PE_SUBSYSTEM_WINDOWS : PE_SUBSYSTEM_CONSOLE;
    image->subsystem_major = is_arm ? 6 : is_i386 ? 4 : 5;
    image->subsystem_minor = is_arm || is_i386 ? 0 : 2;
    if (given->subsystem && !read_subsystem(given->subsystem, image))
        diag_error(link->worker, 0,
                   "invalid value for --subsystem: '%s' (expected console, windows, native, posix or a "
                   "number, and then any :MAJOR.MINOR)",
                   given->subsystem);
    set_version(link, &image->image_major, def->major_version.is_set, def->major_version.value);
    set_version(link, &image->image_minor, def->minor_version.is_set, def->minor_version.value);
    set_version(link, &image->image_major, given->image_major.given, given->image_major.value);
    set_version(link, &image->image_minor, given->image_minor.given, given->image_minor.value);
    set_version(link, &image->os_major, given->os_major.given, given->os_major.value);
    set_version(link, &image->os_minor, given->os_minor.given, given->os_minor.value);
    set_version(link, &image->subsystem_major, given->subsystem_major.given, given->subsystem_major.value);
    set_version(link, &image->subsystem_minor, given->subsystem_minor.given, given->subsystem_minor.value);
}

static unsigned flag_if(Choice choice, bool by_default, unsigned flag)
{
    return (choice ? choice == CHOICE_YES : by_default) ? flag : 0;
}

static void read_flags(PeLink *link)
{
    const PeOptions *given = &link->options->pe;
    PeImage *image = &link->image;
    image->has_base_relocs = image->is_dll || given->base_relocs != CHOICE_NO;
    unsigned moves = flag_if(given->dynamic_base, image->has_base_relocs, PE_DYNAMIC_BASE);
    if (moves && !image->has_base_relocs)
        diag_error(link->worker, 0, "--dynamicbase cannot be used with --disable-reloc-section");
    if (!moves && link->target->machine == COFF_MACHINE_ARM64)
        diag_error(link->worker, 0, "%s: Windows loads no ARM64 image that cannot be moved",
                   given->dynamic_base ? "--disable-dynamicbase" : "--disable-reloc-section");
    if (given->safe_seh && link->target->machine != COFF_MACHINE_I386)
        diag_error(link->worker, 0, "--safeseh is only for i386");
    image->dll_flags =
        (uint16_t)(moves |
                   flag_if(given->high_entropy, true,
                           moves && link->target->word_size == 8 ? PE_HIGH_ENTROPY : 0) |
                   flag_if(given->nx_compatible, true, PE_NX_COMPATIBLE) |
                   flag_if(given->force_integrity, false, PE_FORCE_INTEGRITY) |
                   flag_if(given->no_isolation, false, PE_NO_ISOLATION) |
                   flag_if(given->no_seh, false, PE_NO_SEH) | flag_if(given->no_bind, false, PE_NO_BIND) |
                   flag_if(given->app_container, false, PE_APP_CONTAINER) |
                   flag_if(given->wdm_driver, false, PE_WDM_DRIVER) |
                   flag_if(given->terminal_server_aware,
                           link->target->machine == COFF_MACHINE_ARM64 && !image->is_dll,
                           PE_TERMINAL_SERVER_AWARE));
}

// With --enable-auto-image-base the DLL's name picks its place, so that few have to be moved.
static uint64_t default_base(const PeLink *link)
{
    bool is_64 = link->target->word_size == 8;
    if (!link->image.is_dll)
        return is_64 ? 0x140000000 : 0x400000;
    if (!link->options->pe.auto_image_base)
        return is_64 ? 0x180000000 : 0x10000000;
    const char *name = path_base_name(link->image.path);
    uint64_t hash = XXH3_64bits(name, strlen(name));
    return is_64 ? 0x1c0000000 + (hash & 0x1ffff0000) : 0x61500000 + (hash & 0x0ffc0000);
}

static void read_placement(PeLink *link)
{
    const Options *options = link->options;
    const DefNumber *def_base = &link->inputs->def.image_base;
    PeImage *image = &link->image;
    image->base = options->image_base.given ? options->image_base.value
                  : def_base->is_set        ? def_base->value
                                            : default_base(link);
    if (image->base % BASE_ALIGNMENT)
        diag_warning(link->worker, 0,
                     "the image base 0x%llx is not a multiple of 64 KiB, as Windows requires",
                     (unsigned long long)image->base);
    uint64_t in_memory = options->pe.section_alignment ? options->pe.section_alignment : PE_PAGE_SIZE;
    uint64_t in_file = options->pe.file_alignment ? options->pe.file_alignment
                       : in_memory < PE_PAGE_SIZE ? in_memory
                                                  : FILE_ALIGNMENT;
    if (in_memory > GIB || in_memory < 4)
        diag_error(link->worker, 0, "--section-alignment must be from 4 bytes to 1 GiB");
    else if (in_file > in_memory)
        diag_error(link->worker, 0, "--file-alignment must not be greater than --section-alignment");
    image->section_alignment = (uint32_t)in_memory;
    image->file_alignment = (uint32_t)in_file;
}

static void read_time_stamp(PeLink *link)
{
    const char *given = link->host->source_date_epoch, *text = given;
    uint64_t seconds = 0;
    if (!given) {
        seconds = (uint64_t)time(NULL);
        forbid_reuse(link->worker, "the option --insert-timestamp needs one");
    } else if (!pe_take_number(&text, 10, UINT32_MAX, &seconds) || *text) {
        diag_error(link->worker, 0, "invalid value for SOURCE_DATE_EPOCH: '%s' (expected a 32-bit number)",
                   given);
    }
    link->image.time_stamp = (uint32_t)seconds;
}

bool pe_read_settings(PeLink *link)
{
    const Options *options = link->options;
    link->image.path = options->output;
    link->image.is_dll = options->kind == OUTPUT_SHARED || link->inputs->def.is_library;
    if (options->output_format && !same_text(options->output_format, link->target->format_name))
        diag_error(link->worker, 0, "--oformat=%s: -m %s writes only %s", options->output_format,
                   link->target->emulation, link->target->format_name);
    read_versions(link);
    read_flags(link);
    read_placement(link);
    if (options->pe.insert_time_stamp)
        read_time_stamp(link);
    return diag_checkpoint(link->worker);
}

static uint64_t largest_size(const PeLink *link)
{
    return link->target->word_size == 8 ? UINT64_MAX : UINT32_MAX;
}

static void read_sizes(PeLink *link, const char *what, const char *given, uint64_t *reserve, uint64_t *commit)
{
    const char *text = given;
    uint64_t limit = largest_size(link);
    if (given && (!pe_take_number(&text, 0, limit, reserve) ||
                  (take_mark(&text, ',') && !pe_take_number(&text, 0, limit, commit)) || *text))
        diag_error(link->worker, 0, "invalid value for %s: '%s' (expected RESERVE[,COMMIT], in bytes)", what,
                   given);
}

static uint64_t size_from_def_file(PeLink *link, DefNumber number, uint64_t otherwise)
{
    if (number.value > largest_size(link))
        diag_error(link->worker, 0, "the STACKSIZE or HEAPSIZE 0x%llx does not fit in a 32-bit image",
                   (unsigned long long)number.value);
    return number.is_set ? number.value : otherwise;
}

bool pe_settle_sizes(PeLink *link)
{
    const DefFile *def = &link->inputs->def;
    PeImage *image = &link->image;
    image->stack_reserve = size_from_def_file(link, def->stack_reserve,
                                              link->target->machine == COFF_MACHINE_ARM64 ? MIB : 2 * MIB);
    image->stack_commit = size_from_def_file(link, def->stack_commit, PE_PAGE_SIZE);
    image->heap_reserve = size_from_def_file(link, def->heap_reserve, MIB);
    image->heap_commit = size_from_def_file(link, def->heap_commit, PE_PAGE_SIZE);
    VEC_EACH (file, &link->files) {
        const PeDirectives *directives = (*file)->directives;
        if (directives) {
            read_sizes(link, "-stack in .drectve", directives->stack, &image->stack_reserve,
                       &image->stack_commit);
            read_sizes(link, "-heap in .drectve", directives->heap, &image->heap_reserve,
                       &image->heap_commit);
        }
    }
    read_sizes(link, "--stack", link->options->pe.stack, &image->stack_reserve, &image->stack_commit);
    read_sizes(link, "--heap", link->options->pe.heap, &image->heap_reserve, &image->heap_commit);
    return diag_checkpoint(link->worker);
}
