#include "elf/input/target_choice.h"

#include "elf/input/elf_file.h"
#include "elf/input/inputs.h"
#include "elf/target.h"
#include "script/script.h"

// -EB and -EL choose among the three names that OUTPUT_FORMAT may have.
static ScriptName format_in_script(const Link *link)
{
    const Script *script = link->script;
    Choice big_endian = link->options->big_endian;
    return big_endian == CHOICE_YES  ? script->big_endian_format
           : big_endian == CHOICE_NO ? script->little_endian_format
                                     : script->output_format;
}

static void set_target(Link *link, const Target *target)
{
    link->target = target;
    link->form = target->form;
}

bool adopt_target(Link *link, const char *path, Bytes bytes)
{
    ElfForm form;
    ElfHeader header;
    if (link->target || !elf_peek_header(bytes, &form, &header))
        return true;
    if (header.machine == EM_NONE && link->options->accept_unknown_arch)
        return true;
    const Target *target = target_by_machine(header.machine, form);
    if (!target)
        return diag_error(link->worker, 0, "%s: unsupported ELF machine %u (%u-bit)", path, header.machine,
                          8 * elf_word_size(form));
    set_target(link, target);
    return true;
}

bool choose_target_by_option(Link *link)
{
    const char *emulation = link->options->emulation;
    if (emulation && !target_by_emulation(emulation))
        return diag_error(link->worker, 0, "unknown or unsupported emulation: %s", emulation);
    if (emulation)
        set_target(link, target_by_emulation(emulation));
    return true;
}

void choose_target_by_script(Link *link)
{
    const char *format = format_in_script(link).text, *architecture = link->script->output_arch.text;
    const Target *target = format ? target_by_format_name(format) : NULL;
    if (!target && architecture)
        target = target_by_architecture(architecture);
    set_target(link, target ? target : target_at(0));
}

void choose_target_by_named_files(Link *link)
{
    VEC_EACH (argument, &link->options->inputs) {
        if (link->target || argument->kind != INPUT_PATH || argument->state.binary)
            continue;
        ElfForm form;
        ElfHeader header;
        const OpenedPath *path = inputs_open(link, argument->name);
        Content content = path->error ? CONTENT_UNKNOWN : classify_content(path->file.bytes);
        if (content == CONTENT_ARCHIVE)
            return;
        if (content == CONTENT_ELF && elf_peek_header(path->file.bytes, &form, &header) &&
            target_by_machine(header.machine, form))
            set_target(link, target_by_machine(header.machine, form));
    }
}

static const char flat_names[][12] = {
    [FORMAT_BINARY] = "binary", [FORMAT_IHEX] = "ihex", [FORMAT_SREC] = "srec", [FORMAT_HUNK] = "amigahunk"};

const char *output_format_name(const Link *link)
{
    return link->format == FORMAT_ELF ? link->target->format_name : flat_names[link->format];
}

bool choose_output_format(Link *link)
{
    const Target *target = link->target;
    const char *option = link->options->output_format;
    ScriptName format = format_in_script(link), architecture = link->script->output_arch;
    if (architecture.text && !is_architecture_of(target, architecture.text))
        return script_error(link->worker, architecture.position,
                            "architecture %s is incompatible with this link, which is for %s",
                            architecture.text, target->architecture);
    Choice big_endian = link->options->big_endian;
    if (big_endian != CHOICE_DEFAULT && (big_endian == CHOICE_YES) != link->form.big_endian)
        return diag_error(link->worker, 0, "unsupported option: %s (%s has the other byte order)",
                          big_endian == CHOICE_YES ? "-EB" : "-EL", target->emulation);
    const char *name = option ? option : format.text;
    if (!name || same_text(name, "elf") || same_text(name, target->format_name))
        return true;
    for (OutputFormat flat = FORMAT_BINARY; flat < COUNT_OF(flat_names); flat++)
        if (same_text(name, flat_names[flat]))
            link->format = flat;
    if (link->format == FORMAT_HUNK && (target->machine != EM_68K || link->is_pic))
        return diag_error(link->worker, 0, "output format %s is only for position-dependent m68k executables",
                          name);
    if (link->format != FORMAT_ELF)
        return link->options->kind != OUTPUT_RELOCATABLE ||
               diag_error(link->worker, 0, "-r cannot be used with output format %s", name);
    const char *message = arena_format(
        link->arena, "output format %s is incompatible with this link; it can be %s, binary, ihex or srec",
        name, target->format_name);
    return option ? diag_error(link->worker, 0, "%s", message)
                  : script_error(link->worker, format.position, "%s", message);
}
