// Warns of memory that is both writable and executable, and of code that has to be readable.
#include "elf/layout/plan.h"

// Arm and AArch64 give this flag to code that holds no constants.
#define SHF_PURE_CODE 0x20000000U

static Severity severity_of(bool is_error)
{
    return is_error ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static void check_stack(Link *link)
{
    const Options *options = link->options;
    Severity severity = severity_of(options->execstack_is_error);
    if (options->executable_stack == CHOICE_YES && options->warn_execstack == CHOICE_YES)
        diag_add(link->worker, severity, 0, "-z execstack makes the stack executable");
    if (options->executable_stack != CHOICE_DEFAULT || options->warn_execstack == CHOICE_NO)
        return;
    VEC_EACH (file, &link->objects)
        if ((*file)->wants_executable_stack)
            diag_add(link->worker, severity, DIAG_ORDER((*file)->id, 0),
                     arena_format(link->arena,
                                  "%s requires executable stack: its .note.GNU-stack has the x flag\n"
                                  ">>> hint: choose with -z execstack or -z noexecstack",
                                  file_display_name(link->arena, *file)));
}

static void check_segments(Link *link)
{
    const Options *options = link->options;
    Choice choice = options->warn_rwx_segments;
    if (choice == CHOICE_NO || (choice == CHOICE_DEFAULT && !options->rwx_segments_are_errors))
        return;
    VEC_EACH (segment, &link->layout->segments) {
        const ElfSegment *header = &segment->header;
        if (header->type == PT_LOAD && header->memory_size && (header->flags & PF_W) &&
            (header->flags & PF_X))
            diag_add(link->worker, severity_of(options->rwx_segments_are_errors), 0,
                     arena_format(link->arena, "the LOAD segment at %#llx has RWX permissions",
                                  (unsigned long long)header->address));
    }
}

static void check_pure_code(Link *link)
{
    Report report = link->options->execute_only_report;
    if (report <= REPORT_IGNORE || (link->target->machine != EM_AARCH64 && link->target->machine != EM_ARM))
        return;
    VEC_EACH (file, &link->objects) {
        for (uint32_t i = 0; *file != link->internal && i < (*file)->section_count; i++) {
            const InputSection *section = &(*file)->sections[i];
            if (section_is_live(section) && section->size && (section->flags & SHF_EXECINSTR) &&
                !(section_header(link, section).flags & SHF_PURE_CODE))
                diag_add(
                    link->worker, severity_of(report == REPORT_ERROR),
                    DIAG_ORDER(section->file, section->index),
                    arena_format(link->arena,
                                 "%s: section %s is not marked as execute-only; compile it with -mpure-code",
                                 file_display_name(link->arena, *file), section_name(link, section)));
        }
    }
}

void check_permissions(Link *link)
{
    check_pure_code(link);
    if (link->format != FORMAT_ELF)
        return;
    check_stack(link);
    check_segments(link);
}
