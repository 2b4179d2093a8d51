#include "pe/resolve/resolve.h"

#include "base/sort.h"
#include "pe/input/directives.h"
#include "pe/input/imports.h"
#include "pe/input/object.h"
#include "pe/input/search.h"
#include "pe/lto/lto.h"
#include "pe/resolve/entry.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/exporting.h"
#include "pe/synthetic/standard_symbols.h"

// A guess at how many bytes of object bring one new name. The table grows if it is too low.
#define BYTES_PER_NAME 2048

// A short import library also has objects for a linker that does not make the import tables itself.
static bool is_import_scaffolding(Arena *arena, const PeFile *file)
{
    const char *name = file->archive && file->symbol_count ? pe_record_name(arena, file, 0) : "";
    return starts_with(name, "__IMPORT_DESCRIPTOR_") || starts_with(name, "__NULL_IMPORT_DESCRIPTOR") ||
           name[0] == '\x7f';
}

static bool read_file(PeLink *link, Worker *worker, const PeInput *input, PeFile *file)
{
    switch (pe_identify(file->bytes).content) {
    case PE_CONTENT_OBJECT:
        if (!pe_open_object(link, worker, file) || is_import_scaffolding(&worker->arena, file))
            return false;
        pe_notice_gcc_ir(link, worker, file);
        return true;
    case PE_CONTENT_BITCODE:
        pe_notice_bitcode(worker, file);
        return true;
    case PE_CONTENT_IMPORT:
        file->kind = PE_FILE_IMPORTS;
        return pe_read_short_import(link, worker, file);
    case PE_CONTENT_IMAGE:
        file->kind = PE_FILE_IMPORTS;
        return pe_read_dll(link, worker, file);
    default:
        // Without an index, an archive's members are tried whatever they are.
        return (input->uses_index || !pe_is_lazy(input)) && pe_file_error(worker, file, "not a COFF object");
    }
}

// Null if it is of no use, or on failure.
static PeFile *open_file(PeLink *link, Worker *worker, uint32_t id)
{
    const PeInput *input = link->inputs->by_file[id];
    if (input->pasts && input->pasts[id - input->first_file] == PE_PAST_COMPILED)
        return NULL;
    PeFile *file = NEW(&worker->arena, PeFile);
    *file = (PeFile){id, .path = input->file.path, .bytes = input->file.bytes};
    if (input->role == PE_ROLE_DEF_IMPORTS) {
        file->kind = PE_FILE_IMPORTS;
        pe_read_def_imports(link, worker, file);
        return file;
    }
    if (input->role == PE_ROLE_ARCHIVE) {
        ArchiveMember member;
        if (!archive_load_member(worker, &input->archive, input->member_offsets[id - input->first_file],
                                 DIAG_ORDER(id, 0), &member))
            return NULL;
        file->archive = file->path;
        file->path = member.name;
        file->bytes = member.bytes;
    }
    return read_file(link, worker, input, file) ? file : NULL;
}

static bool load_file(PeLink *link, Worker *worker, uint32_t id)
{
    PeFile *file = link->by_id[id] ? link->by_id[id] : open_file(link, worker, id);
    link->by_id[id] = file;
    if (file && file->ir)
        link->resolver->has_ir = true;
    if (!file || file->ir)
        return true;
    return file->kind == PE_FILE_IMPORTS ? pe_claim_imports(link, worker, file)
                                         : pe_claim_object(link, worker, file);
}

static bool load_member_task(void *context, Worker *worker, uint32_t index)
{
    PeLink *link = context;
    return load_file(link, worker, link->resolver->round.items[index]);
}

static bool load_input_task(void *context, Worker *worker, uint32_t index)
{
    PeLink *link = context;
    uint32_t id = link->resolver->round.items[index];
    const PeInput *input = link->inputs->by_file[id];
    if (input->uses_index)
        return pe_offer_index(link, worker, input);
    if (!pe_is_lazy(input))
        return load_file(link, worker, id);
    PeFile *file = open_file(link, worker, id);
    if (file && file->ir) {
        link->by_id[id] = file;
        link->resolver->has_ir = true;
    }
    return !file || file->ir || pe_offer_file(link, worker, file);
}

static void follow_directives(PeLink *link, const PeFile *file)
{
    const PeDirectives *directives = file->directives;
    VEC_EACH (name, &directives->includes)
        pe_want_root(link, *name);
    pe_want_exports(link, &directives->exports);
    VEC_EACH (alternate, &directives->alternates)
        pe_add_alternate(link, alternate->name, alternate->fallback);
    VEC_EACH (name, &directives->libraries)
        if (!pe_add_wanted_library(link, *name))
            diag_warning(link->worker, DIAG_ORDER(file->id, 0), "%s: cannot find the default library %s",
                         pe_file_name(link->arena, file), *name);
}

static bool run_round(PeLink *link, const char *name, InternTask task)
{
    PeResolver *resolver = link->resolver;
    interner_run(link->worker, &link->names, name, resolver->round.count, task, link);
    if (!diag_checkpoint(link->worker) || (resolver->has_ir && !pe_claim_ir(link, task == load_input_task)))
        return false;
    VEC_EACH (id, &resolver->round)
        if (link->by_id[*id] && link->by_id[*id]->directives)
            follow_directives(link, link->by_id[*id]);
    resolver->round.count = 0;
    return true;
}

static void queue(PeLink *link, uint32_t id)
{
    if (!link->resolver->is_queued[id])
        VEC_PUSH(link->arena, &link->resolver->round, id);
    link->resolver->is_queued[id] = true;
}

static bool load_new_inputs(PeLink *link)
{
    PeResolver *resolver = link->resolver;
    uint32_t first = link->inputs->numbered, old_count = link->file_count;
    if (!pe_number_files(link))
        return false;
    bool *is_queued = NEW_ARRAY(link->arena, bool, link->file_count);
    for (uint32_t id = 0; id < old_count; id++)
        is_queued[id] = resolver->is_queued[id];
    resolver->is_queued = is_queued;

    uint64_t names = 0;
    for (uint32_t i = first; i < link->inputs->numbered; i++) {
        const PeInput *input = link->inputs->list.items[i];
        uint32_t tasks = input->uses_index ? input->file_count != 0 : input->file_count;
        for (uint32_t j = 0; j < tasks; j++)
            VEC_PUSH(link->arena, &resolver->round, input->first_file + j);
        names += input->uses_index ? input->archive.index_count : input->file.bytes.size / BYTES_PER_NAME;
    }
    interner_make_room(link->worker, &link->names, names);
    uint32_t end = link->inputs->numbered;
    if (!run_round(link, "load inputs", load_input_task))
        return false;

    // The compiler was told that the first pass's members are in the link.
    for (uint32_t i = first; i < end; i++) {
        const PeInput *input = link->inputs->list.items[i];
        for (uint32_t j = 0; input->pasts && pe_is_lazy(input) && j < input->file_count; j++)
            if (input->pasts[j] == PE_PAST_LINKED)
                queue(link, input->first_file + j);
    }
    VEC_EACH (id, &resolver->missing)
        VEC_PUSH(link->arena, &resolver->workers[0].wanted, *id);
    resolver->missing.count = 0;
    return true;
}

static int compare_ids(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

// A weak definition does not stop the search: i386's start files count on that.
static bool plan_round(PeLink *link)
{
    PeResolver *resolver = link->resolver;
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++) {
        VEC_EACH (id, &resolver->workers[i].wanted) {
            const PeSymbol *symbol = pe_symbol(link, *id);
            uint64_t claim = RELAXED(symbol->claim);
            uint32_t provider = RELAXED(symbol->provider);
            PeStrength strength = pe_claim_strength(claim);
            if (provider && (strength < PE_STRENGTH_IMPORT ||
                             (strength == PE_STRENGTH_IMPORT && ~provider < pe_claim_file(claim))))
                queue(link, ~provider);
            if (strength <= PE_STRENGTH_NULL)
                VEC_PUSH(link->arena, &resolver->missing, *id);
        }
        resolver->workers[i].wanted.count = 0;
    }
    sort_stable(link->arena, resolver->round.items, resolver->round.count, sizeof(uint32_t), compare_ids,
                NULL);
    return resolver->round.count != 0;
}

static void redirect_references(PeLink *link, const char *from, const char *to)
{
    PeSymbolId *pair = NEW_ARRAY(link->arena, PeSymbolId, 2);
    pair[0] = pe_declare(link, pe_decorate(link, from));
    pair[1] = pe_declare(link, pe_decorate(link, to));
    pe_symbol(link, pair[0])->facts |= PE_FACT_WRAPPED;
    pe_symbol(link, pair[1])->facts |= PE_FACT_IN_OBJECT;
    *name_map_at(link->arena, &link->resolver->wraps, &pair[0], sizeof pair[0]) = &pair[1];
}

static bool declare_options(PeLink *link)
{
    const Options *options = link->options;
    VEC_EACH (name, &options->wraps) {
        redirect_references(link, *name, arena_format(link->arena, "__wrap_%s", *name));
        redirect_references(link, arena_format(link->arena, "__real_%s", *name), *name);
    }
    VEC_EACH (name, &options->undefined)
        pe_want_root(link, *name);
    VEC_EACH (name, &options->require_defined)
        pe_want_root(link, *name);
    VEC_EACH (name, &options->ignored_unresolved) {
        PeSymbolId id = pe_declare(link, *name);
        pe_symbol(link, id)->facts |= PE_FACT_MAY_BE_MISSING;
    }
    pe_want_entry(link);
    pe_want_exports(link, &link->inputs->def.exports);
    pe_declare_standard_symbols(link);
    return pe_declare_assignments(link);
}

bool pe_resolve(PeLink *link)
{
    link->resolver = NEW(link->arena, PeResolver);
    interner_init(link->worker, &link->names, sizeof(PeSymbol));
    if (!declare_options(link))
        return false;
    for (bool is_done = false; !is_done;) {
        if (link->inputs->numbered < link->inputs->list.count && !link->resolver->round.count) {
            if (!load_new_inputs(link))
                return false;
        } else if (plan_round(link)) {
            if (!run_round(link, "load members", load_member_task))
                return false;
        } else {
            is_done = !pe_want_fallbacks(link);
        }
    }
    for (uint32_t id = 0; id < link->file_count; id++)
        if (link->by_id[id])
            VEC_PUSH(link->arena, &link->files, link->by_id[id]);
    return true;
}
