// Warns of memory that is both writable and executable.
#include "elf/layout/plan.h"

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

void check_permissions(Link *link)
{
    if (link->format != FORMAT_ELF)
        return;
    check_stack(link);
    check_segments(link);
}
