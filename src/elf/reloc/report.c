// Messages about relocations.
#include "elf/reloc/reloc.h"

#include "elf/input/object.h"
#include "elf/resolve/symbols.h"

#include <inttypes.h>

static uint64_t order_of(const RelocRun *run)
{
    return DIAG_ORDER(run->file->id, run->section->index);
}

// "'name'" and, for a global, a second line that says where it is defined.
static const char *describe_symbol(const Link *link, Arena *arena, const RelocRun *run, uint32_t index,
                                   const char **definer)
{
    const InputFile *file = run->file;
    *definer = "";
    if (index < file->first_global)
        return arena_format(arena, "'%s'", display_name(link, arena, object_local_name(link, file, index)));
    const InputFile *owner;
    if (symbol_definition(link, file_global(file, index), &owner))
        *definer = arena_format(arena, "\n>>> defined in %s", file_display_name(arena, owner));
    return arena_format(arena, "'%s'", symbol_display_name(link, arena, file_global(file, index)));
}

void report_reloc(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                  const char *format, ...)
{
    Arena *arena = &worker->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(arena, format, arguments);
    va_end(arguments);
    const char *definer, *symbol = describe_symbol(link, arena, run, reloc->symbol, &definer);
    diag_error(worker, order_of(run), "%s: relocation %s against %s %s%s",
               section_location(link, arena, run->section, reloc->offset),
               reloc_spec(link->target->relocs, reloc->type)->name, symbol, cause, definer);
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

void report_overflow(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                     uint64_t value)
{
    Arena *arena = &worker->arena;
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    int64_t half = (int64_t)1 << ((spec->bits ? spec->bits : 8 * min_u64(spec->size, 4)) - 1);
    unsigned alignment = spec->field ? link->target->relocs->fields[spec->field].alignment : 0;
    if (alignment && value % alignment) {
        report_reloc(link, worker, run, reloc, "is misaligned: 0x%" PRIx64 " is not a multiple of %u", value,
                     alignment);
        return;
    }
    if (spec->field && !link->form.is_64)
        value = (uint64_t)sign_extend(value, 32);
    const char *definer, *symbol = describe_symbol(link, arena, run, reloc->symbol, &definer);
    diag_error(worker, order_of(run),
               "%s: relocation %s out of range: %" PRId64 " is not in [%" PRId64 ", %" PRId64
               "]; references %s%s",
               section_location(link, arena, run->section, reloc->offset), spec->name, (int64_t)value,
               spec->check == CHECK_UNSIGNED   ? 0
               : spec->check == CHECK_WRAPPING ? -2 * half
                                               : -half,
               spec->check == CHECK_SIGNED ? half - 1 : 2 * half - 1, symbol, definer);
}

void report_needs_pic(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    OutputKind kind = link->options->kind;
    report_reloc(link, worker, run, reloc, "cannot be used when making %s; recompile with -fPIC",
                 kind == OUTPUT_SHARED ? "a shared object"
                 : kind == OUTPUT_PIE  ? "a PIE"
                                       : "this executable");
}
