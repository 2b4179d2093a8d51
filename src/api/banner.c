#include "api/banner.h"

#include "base/diag.h"
#include "base/version.h"
#include "elf/target.h"
#include "pe/arch/target.h"

#include <fnmatch.h>

// The GNU ld release whose behaviour build systems may assume.
#define GNU_LD_VERSION "2.44"

// ld, ld.veld, TRIPLE-ld and TRIPLE-ld.veld.
static bool stands_in_for_ld(const char *program)
{
    return same_text(program, "ld") || starts_with(program, "ld.") || fnmatch("*-ld", program, 0) == 0 ||
           strstr(program, "-ld.");
}

// Meson allows ThinLTO only if it sees LLD in the banner.
static bool stands_in_for_lld(const char *program)
{
    return same_text(program, "ld.lld");
}

void banner_write(Worker *worker, const Options *options, const char *program)
{
    Arena *arena = &worker->arena;
    TextBuffer *out = &worker->runtime->printed;
    // Linux, glibc and CMake accept only a line of GNU ld's shape. The `v` keeps libtool from reading
    // veld's number as that of an ancient GNU ld.
    if (stands_in_for_ld(program))
        text_format(arena, out, "GNU ld (veld v" VELD_VERSION "%s) " GNU_LD_VERSION "\n",
                    stands_in_for_lld(program) ? ", LLD-compatible" : "");
    else
        text_format(arena, out, "veld v" VELD_VERSION " (compatible with GNU linkers)\n");
    if (options->show_version_and_stop) {
        text_format(arena, out, "veld is free software under the MIT licence, and comes with no warranty.\n");
    } else if (options->show_emulations || options->verbose) {
        text_format(arena, out, "  Supported emulations:\n");
        for (size_t i = 0; target_at(i); i++)
            text_format(arena, out, "   %s\n", target_at(i)->emulation);
        for (size_t i = 0; pe_target_at(i); i++)
            text_format(arena, out, "   %s\n", pe_target_at(i)->emulation);
    }
}

void banner_write_help(Worker *worker)
{
    Arena *arena = &worker->arena;
    TextBuffer targets = {0}, emulations = {0};
    for (size_t i = 0; target_at(i); i++) {
        text_format(arena, &targets, "%s%s", i ? " " : "", target_at(i)->format_name);
        text_format(arena, &emulations, "%s%s", i ? " " : "", target_at(i)->emulation);
    }
    for (size_t i = 0; pe_target_at(i); i++) {
        text_format(arena, &targets, " %s", pe_target_at(i)->format_name);
        text_format(arena, &emulations, " %s", pe_target_at(i)->emulation);
    }
    options_write_help(arena, &worker->runtime->printed, targets.items, emulations.items);
}

bool banner_write_settings(Worker *worker, const Options *options)
{
    TextBuffer *out = &worker->runtime->printed;
    if (options->print_sysroot && options->sysroot)
        text_format(&worker->arena, out, "%s\n", options->sysroot);
    if (!options->print_output_format)
        return true;
    const Target *target = options->emulation ? target_by_emulation(options->emulation) : target_at(0);
    const PeTarget *windows = options->emulation ? pe_target_by_emulation(options->emulation) : NULL;
    if (!target && !windows)
        return diag_error(worker, 0, "unknown or unsupported emulation: %s", options->emulation);
    text_format(&worker->arena, out, "%s\n",
                options->output_format ? options->output_format
                : target               ? target->format_name
                                       : windows->format_name);
    return true;
}
