// Messages about relocations.
#include "elf/reloc/reloc.h"

#include "elf/diagnose/explain.h"
#include "elf/diagnose/places.h"
#include "elf/input/object.h"
#include "elf/resolve/symbols.h"

#include <inttypes.h>

static uint64_t order_of(const RelocRun *run)
{
    return DIAG_ORDER(run->file->id, run->section->index);
}

static const char *name_of_symbol(const Link *link, Arena *arena, const RelocRun *run, uint32_t index)
{
    const InputFile *file = run->file;
    return index < file->first_global ? display_name(link, arena, object_local_name(link, file, index))
                                      : symbol_display_name(link, arena, file_global(file, index));
}

// Its first detail is the relocation's place. For a global, the second is where that is defined.
static Diagnostic about_reloc(const Link *link, Arena *arena, const RelocRun *run, const ElfReloc *reloc,
                              const char *code, const char *text)
{
    const InputFile *file = run->file, *owner;
    Diagnostic diagnostic = {SEVERITY_ERROR, .order = order_of(run), .code = code};
    diagnostic.message =
        arena_format(arena, "%s: %s", section_location(link, arena, run->section, reloc->offset), text);
    diagnostic_add_detail(arena, &diagnostic, DETAIL_REFERENCE, NULL,
                          place_in_section(link, arena, run->section, reloc->offset));
    if (reloc->symbol < file->first_global)
        return diagnostic;
    diagnostic.subject = file_symbol_name(file, reloc->symbol);
    const ElfSymbol *entry = symbol_definition(link, file_global(file, reloc->symbol), &owner);
    if (entry)
        diagnostic_add_detail(arena, &diagnostic, DETAIL_DEFINITION, NULL,
                              place_of_definition(link, arena, owner, (uint32_t)(entry - owner->symbols)));
    return diagnostic;
}

static Diagnostic against_symbol(const Link *link, Arena *arena, const RelocRun *run, const ElfReloc *reloc,
                                 const char *code, const char *cause)
{
    return about_reloc(link, arena, run, reloc, code,
                       arena_format(arena, "relocation %s against '%s' %s",
                                    reloc_spec(link->target->relocs, reloc->type)->name,
                                    name_of_symbol(link, arena, run, reloc->symbol), cause));
}

void report_reloc(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(&worker->arena, format, arguments);
    va_end(arguments);
    diag_report(worker, against_symbol(link, &worker->arena, run, reloc, "bad-relocation", cause));
}

void report_malformed_reloc(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    const char *location = section_location(link, &worker->arena, run->section, reloc->offset);
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    if (spec->term == TERM_UNSUPPORTED)
        diag_error(worker, order_of(run), "%s: unknown or unsupported relocation type %u for %s", location,
                   reloc->type, link->target->emulation);
    else if (reloc->symbol >= run->file->symbol_count)
        diag_error(worker, order_of(run), "%s: damaged: relocation %s has invalid symbol index %u", location,
                   spec->name, reloc->symbol);
    else
        diag_error(worker, order_of(run), "%s: damaged: relocation %s lies outside its section", location,
                   spec->name);
}

static const char *cure_for_overflow(const Link *link, const RelocRun *run, const RelocSpec *spec)
{
    if (spec->size != 4 || !link->form.is_64)
        return NULL;
    if (run->section->traits & TRAIT_DEBUG)
        return "past 4 GiB, debug information needs -gsplit-dwarf or -gdwarf64";
    return link->target->machine == EM_X86_64 && (run->section->flags & SHF_EXECINSTR)
               ? "code reaches only 2 GiB unless it is compiled with -mcmodel=medium or -mcmodel=large"
               : NULL;
}

void report_overflow(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                     uint64_t value)
{
    Arena *arena = &worker->arena;
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    unsigned alignment = spec->field ? link->target->relocs->fields[spec->field].alignment : 0;
    if (alignment && value % alignment) {
        report_reloc(link, worker, run, reloc, "is misaligned: 0x%" PRIx64 " is not a multiple of %u", value,
                     alignment);
        return;
    }
    if (spec->field && !link->form.is_64)
        value = (uint64_t)sign_extend(value, 32);
    int64_t half = (int64_t)1 << ((spec->bits ? spec->bits : 8 * min_u64(spec->size, 4)) - 1);
    int64_t lowest = spec->check == CHECK_UNSIGNED ? 0 : spec->check == CHECK_WRAPPING ? -2 * half : -half;
    int64_t highest = spec->check == CHECK_SIGNED ? half - 1 : 2 * half - 1;
    Diagnostic diagnostic = about_reloc(
        link, arena, run, reloc, "relocation-overflow",
        arena_format(
            arena, "relocation %s against %s out of range: %" PRId64 " is not in [%" PRId64 ", %" PRId64 "]",
            spec->name, name_of_symbol(link, arena, run, reloc->symbol), (int64_t)value, lowest, highest));
    const char *cure = cure_for_overflow(link, run, spec);
    if (cure)
        diagnostic_add_detail(arena, &diagnostic, DETAIL_HINT, cure, (InputPlace){0});
    diag_report(worker, diagnostic);
}

// Only the first of an input's is shown, so the rest of a section's need not be written.
static bool repeats_last_error(const Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    const Diagnostic *last = worker->diagnostics.count ? VEC_LAST(&worker->diagnostics) : NULL;
    return last && has_code(last, CODE_NEEDS_PIC) && last->order == order_of(run) &&
           last->details.items[0].place.offset <= reloc->offset;
}

// This error, and the warning below, keep the phrases and quotes that scripts for other linkers look for.
void report_needs_pic(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    if (repeats_last_error(worker, run, reloc))
        return;
    Arena *arena = &worker->arena;
    OutputKind kind = link->options->kind;
    const char *text = arena_format(
        arena, "relocation %s against `%s` can not be used when making %s; recompile with -fPIC",
        reloc_spec(link->target->relocs, reloc->type)->name, name_of_symbol(link, arena, run, reloc->symbol),
        kind == OUTPUT_SHARED ? "a shared object"
        : kind == OUTPUT_PIE  ? "a PIE"
                              : "this executable");
    diag_report(worker, about_reloc(link, arena, run, reloc, CODE_NEEDS_PIC, text));
}

void report_text_relocation(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                            Severity severity)
{
    Arena *arena = &worker->arena;
    if (severity == SEVERITY_ERROR) {
        diag_report(worker,
                    against_symbol(link, arena, run, reloc, CODE_TEXT_RELOCATION,
                                   "would write to a read-only section at run time; recompile with -fPIC"));
        return;
    }
    const char *text = arena_format(
        arena,
        "%s relocation against symbol `%s' in read-only section, creating a DT_TEXTREL in an "
        "output file; recompile with -fPIC",
        reloc_spec(link->target->relocs, reloc->type)->name, name_of_symbol(link, arena, run, reloc->symbol));
    Diagnostic diagnostic = about_reloc(link, arena, run, reloc, CODE_TEXT_RELOCATION, text);
    diagnostic.severity = severity;
    diag_report(worker, diagnostic);
}
