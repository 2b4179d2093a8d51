// The little that the linker makes for relocatable output.
#include "elf/relocatable/object.h"

#include "elf/arch/machine.h"
#include "elf/layout/layout.h"
#include "elf/relocatable/symbols.h"
#include "elf/select/frames.h"
#include "elf/synthetic/frame_index.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/notes.h"
#include "elf/synthetic/properties.h"
#include "elf/synthetic/synthetic.h"
#include "elf/write/image.h"

// Records after a terminator are never found, so there is one only if a start-up file brought it.
static void keep_frame_terminator(Link *link)
{
    bool has_terminator = false;
    VEC_EACH (file, &link->objects)
        has_terminator |= (*file)->frames && (*file)->frames->has_terminator;
    if (has_terminator)
        add_frame_terminator(link);
}

bool object_size_tables(Link *link)
{
    link->tables = NEW(link->arena, Tables);
    merge_properties(link);
    machine_prepare(link);
    size_build_id(link);
    size_package_note(link);
    add_linker_comment(link);
    keep_frame_terminator(link);
    choose_object_symbols(link);
    return tally_files(link);
}

bool object_place_symbols(Link *link)
{
    assign_symbol_addresses(link);
    return true;
}

void object_add_stack_note(Link *link)
{
    append_output_section(link, ".note.GNU-stack", SHT_PROGBITS, 0, 1, 0)->flags =
        stack_is_executable(link) ? SHF_EXECINSTR : 0;
}
