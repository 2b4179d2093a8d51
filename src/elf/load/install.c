// What the system's loader would do with the linked file. The memory is writable at first, and each page
// loses that before it becomes executable.
#include "elf/load/loader.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"

#include <errno.h>
#include <sys/mman.h>

// For alignment, and for the thread-locals that the image uses in its libraries.
#define SPARE_STATIC_TLS (16 * KIB)

typedef struct {
    const ElfReloc *items;
    size_t count;
} RelocTable;

typedef struct {
    Loader *loader;
    Link *link;
    veld_image *image;
    uint64_t end;        // of the segments
    SymbolId *import_at; // by index in .dynsym
    RelocTable relocs[2];
    CompanionPlan companion;
    VEC(const ElfReloc *) delegated; // for each of the companion's first relocations, the image's
} Installer;

static bool cannot_load(const Installer *installer, const char *cause)
{
    return diag_error(installer->link->worker, 0, "cannot load the code: %s", cause);
}

static bool lies_in_image(const Installer *installer, uint64_t address, uint64_t size)
{
    uint64_t base = installer->loader->base;
    return range_fits(address - base, size, installer->end - base);
}

static bool copy_segments(Installer *installer, Bytes file)
{
    const Link *link = installer->link;
    veld_image *image = installer->image;
    uint64_t start = (uintptr_t)image->mapping;
    installer->end = installer->loader->base;
    VEC_EACH (segment, &link->segments) {
        if (segment->type != PT_LOAD || !segment->memory_size)
            continue;
        if ((segment->flags & PF_W) && (segment->flags & PF_X))
            return cannot_load(installer, "a section is both writable and executable");
        if (segment->address < installer->end || !link->headers_are_loaded ||
            link->image_base != installer->loader->base ||
            !range_fits(segment->address - start, segment->memory_size, image->mapping_size) ||
            !range_fits(segment->offset, segment->file_size, file.size))
            return cannot_load(installer, "a script or an option puts sections at addresses of its own");
        memcpy(pointer_to(segment->address), file.data + segment->offset, segment->file_size);
        installer->end = align_up(segment->address + segment->memory_size, PAGE);
    }
    if (installer->end - start < image->mapping_size &&
        munmap(pointer_to(installer->end), image->mapping_size - (installer->end - start)) == 0)
        image->mapping_size = installer->end - start;
    return true;
}

static bool read_dynamic_section(Installer *installer)
{
    veld_image *image = installer->image;
    const Link *link = installer->link;
    uint64_t values[DT_PREINIT_ARRAY] = {0}, dynamic = synthetic_address(link, SYNTHETIC_DYNAMIC);
    for (const Elf64_Dyn *entry = pointer_to(dynamic); entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_PREINIT_ARRAY)
            values[entry->d_tag] = entry->d_un.d_val;
    image->hash_table = pointer_to(synthetic_address(link, SYNTHETIC_GNU_HASH));
    if (!dynamic || !image->hash_table || (synthetic_is_live(link, SYNTHETIC_RELOC_DYN) && !values[DT_RELA]))
        return cannot_load(installer, "a script or an option takes away its dynamic tables");
    image->symbols = pointer_to(values[DT_SYMTAB]);
    image->names = pointer_to(values[DT_STRTAB]);
    image->init = (Constructor)pointer_to(values[DT_INIT]);
    image->fini = (Destructor)pointer_to(values[DT_FINI]);
    image->constructors.items = pointer_to(values[DT_INIT_ARRAY]);
    image->constructors.count = values[DT_INIT_ARRAYSZ] / sizeof(Constructor);
    image->destructors = pointer_to(values[DT_FINI_ARRAY]);
    image->destructor_count = values[DT_FINI_ARRAYSZ] / sizeof(Destructor);
    installer->relocs[0] = (RelocTable){pointer_to(values[DT_RELA]), values[DT_RELASZ] / sizeof(ElfReloc)};
    installer->relocs[1] =
        (RelocTable){pointer_to(values[DT_JMPREL]), values[DT_PLTRELSZ] / sizeof(ElfReloc)};
    VEC_EACH (output, &link->outputs) {
        if ((*output)->type == SHT_PREINIT_ARRAY &&
            lies_in_image(installer, (*output)->address, (*output)->size)) {
            image->early_constructors.items = pointer_to((*output)->address);
            image->early_constructors.count = (*output)->size / sizeof(Constructor);
        }
    }
    return true;
}

// ---- Relocations ----

static void store_word(uint64_t address, uint64_t value)
{
    store_uint(pointer_to(address), value, 8, false);
}

static void delegate(Installer *installer, const ElfReloc *reloc)
{
    const ElfSymbol *symbol = &installer->image->symbols[reloc->symbol];
    CompanionReloc delegated = {reloc->type, reloc->symbol ? installer->image->names + symbol->name : NULL,
                                elf_symbol_binding(symbol) == STB_WEAK, reloc->addend};
    VEC_PUSH(installer->link->arena, &installer->companion.relocs, delegated);
    VEC_PUSH(installer->link->arena, &installer->delegated, reloc);
}

static bool apply_reloc(Installer *installer, const ElfReloc *reloc)
{
    SymbolId import = installer->import_at[reloc->symbol];
    if (!lies_in_image(installer, reloc->offset, 8) || (reloc->symbol && !import))
        return cannot_load(installer, "an option or a script leaves its own symbols to a dynamic loader");
    switch (reloc->type) {
    case R_X86_64_RELATIVE:
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        store_word(reloc->offset, installer->loader->imports[import].address + (uint64_t)reloc->addend);
        return true;
    case R_X86_64_DTPMOD64:
    case R_X86_64_DTPOFF64:
    case R_X86_64_TPOFF64:
    case R_X86_64_TLSDESC:
        delegate(installer, reloc);
        return true;
    default:
        return reloc->type == R_X86_64_IRELATIVE || reloc->type == R_X86_64_NONE ||
               cannot_load(installer, "it has a dynamic relocation of an unknown type");
    }
}

// Packed relative relocations need nothing: they would add the distance from the linked address, which is 0.
static bool apply_relocs(Installer *installer)
{
    const Link *link = installer->link;
    installer->import_at = NEW_ARRAY(link->arena, SymbolId, link->tables->dynamic_symbols->count);
    VEC_EACH (id, &installer->loader->import_ids)
        installer->import_at[dynamic_symbol_index(link, *id)] = *id;
    installer->import_at[0] = 0;
    for (const RelocTable *table = installer->relocs; table < installer->relocs + 2; table++)
        for (size_t i = 0; i < table->count; i++)
            if (!apply_reloc(installer, &table->items[i]))
                return false;
    return true;
}

static void call_resolvers(const Installer *installer)
{
    for (const RelocTable *table = installer->relocs; table < installer->relocs + 2; table++)
        for (const ElfReloc *reloc = table->items; table->count && reloc < table->items + table->count;
             reloc++)
            if (reloc->type == R_X86_64_IRELATIVE)
                store_word(reloc->offset, ((uint64_t (*)(void))pointer_to((uint64_t)reloc->addend))());
}

// ---- Thread-locals and debuggers ----

// Returns the index of a relocation for the start of the image's own block.
static size_t ask_companion(Installer *installer, uint32_t type)
{
    VEC_PUSH(installer->link->arena, &installer->companion.relocs, (CompanionReloc){type});
    return installer->companion.relocs.count - 1;
}

static bool report_companion_failure(const Installer *installer, const char *cause)
{
    Worker *worker = installer->link->worker;
    if (!installer->companion.relocs.count) {
        diag_warning(worker, 0, "cannot tell debuggers of the code: %s", cause);
        return !worker->runtime->error_count;
    }
    Arena *arena = &worker->arena;
    Diagnostic error = {SEVERITY_ERROR,
                        .message = arena_format(arena, "cannot set up thread-local storage: %s", cause)};
    if (strstr(cause, "static TLS")) {
        error.code = CODE_STATIC_TLS;
        error.subject = arena_format(arena, "glibc.rtld.optional_static_tls=%llu",
                                     (unsigned long long)installer->companion.tls_size + SPARE_STATIC_TLS);
        diagnostic_add_detail(
            arena, &error, DETAIL_HINT,
            arena_format(arena, "recompile with -fPIC, or start the process with GLIBC_TUNABLES=%s",
                         error.subject),
            (InputPlace){0});
    }
    diag_report(worker, error);
    return false;
}

static bool load_companion(Installer *installer, Bytes file)
{
    const Link *link = installer->link;
    const Loader *loader = installer->loader;
    veld_image *image = installer->image;
    CompanionPlan *plan = &installer->companion;
    uint32_t worker_count = link->worker->runtime->worker_count, fields = 0;
    for (uint32_t i = 0; i < worker_count; i++)
        fields += loader->workers[i].thread_offsets.count;
    plan->tls_alignment = 1;
    VEC_EACH (segment, &link->segments) {
        if (segment->type != PT_TLS)
            continue;
        if (segment->alignment > 16 * MIB || segment->memory_size > GIB ||
            (segment->file_size && !lies_in_image(installer, segment->address, segment->file_size)))
            return cannot_load(installer, "its thread-local storage is larger than 1 GiB, or too aligned");
        plan->tls_template = (Bytes){pointer_to(segment->address), segment->file_size};
        plan->tls_size = max_u64(segment->memory_size, 1);
        plan->tls_alignment = max_u64(segment->alignment, 1);
    }
    size_t module = plan->tls_size ? ask_companion(installer, R_X86_64_DTPMOD64) : 0;
    size_t block = fields ? ask_companion(installer, R_X86_64_TPOFF64) : 0;
    plan->libraries = loader->library_paths;
    plan->symbol_file = loader->asked.flags & VELD_LOAD_DEBUG ? file : (Bytes){0};
    if (!plan->relocs.count && !plan->symbol_file.size)
        return true;
    const char *failure = companion_load(link->worker, plan, &image->companion);
    if (failure)
        return report_companion_failure(installer, failure);

    const uint64_t *results = image->companion.results;
    image->tls_module = plan->tls_size ? results[2 * module] : 0;
    for (size_t i = 0; i < installer->delegated.count; i++) {
        const ElfReloc *reloc = installer->delegated.items[i];
        memcpy(pointer_to(reloc->offset), &results[2 * i], reloc->type == R_X86_64_TLSDESC ? 16 : 8);
    }
    for (uint32_t i = 0; i < worker_count; i++)
        VEC_EACH (field, &loader->workers[i].thread_offsets)
            if (lies_in_image(installer, field->address, field->size))
                store_uint(pointer_to(field->address), results[2 * block] + field->offset, field->size,
                           false);
    return true;
}

// ---- Making it run ----

static bool protect(const Installer *installer, uint64_t start, uint64_t end, int access)
{
    start = align_down(start, PAGE);
    return start >= end || mprotect(pointer_to(start), end - start, access) == 0 ||
           cannot_load(installer, describe_errno(installer->link->arena, errno));
}

static bool protect_segments(const Installer *installer)
{
    VEC_EACH (segment, &installer->link->segments)
        if (segment->type == PT_LOAD && segment->memory_size && !(segment->flags & PF_W) &&
            !protect(installer, segment->address, segment->address + segment->memory_size,
                     segment->flags & PF_X ? PROT_READ | PROT_EXEC : PROT_READ))
            return false;
    return protect(installer, (uintptr_t)installer->image->mapping, installer->loader->base,
                   PROT_READ | PROT_EXEC);
}

static bool protect_relocated_constants(const Installer *installer)
{
    VEC_EACH (segment, &installer->link->segments)
        if (segment->type == PT_GNU_RELRO &&
            lies_in_image(installer, segment->address, segment->memory_size) &&
            !protect(installer, segment->address, align_down(segment->address + segment->memory_size, PAGE),
                     PROT_READ))
            return false;
    return true;
}

// C code has frames too: an exception or a backtrace may pass through it.
static void register_frames(const Installer *installer)
{
    const Link *link = installer->link;
    const OutputSection *frames = link->outputs.items[synthetic_output_index(link, SYNTHETIC_EH_FRAME_END)];
    if (!frames->index || !lies_in_image(installer, frames->address, frames->size))
        return;
    void (*add)(void *) = (void (*)(void *))find_outside_symbol(installer->loader, "__register_frame");
    void (*withdraw)(void *) = (void (*)(void *))find_outside_symbol(installer->loader, "__deregister_frame");
    if (!add || !withdraw)
        return;
    installer->image->frames = pointer_to(frames->address);
    installer->image->deregister_frames = withdraw;
    add(installer->image->frames);
}

static void *find_entry(const Installer *installer)
{
    const Link *link = installer->link;
    const char *name = link->options->entry ? link->options->entry : "main";
    const Binding *binding = &link->bindings[symbol_find(link, name)];
    uint32_t flags = binding->flags;
    return (flags & (IS_DEFINED | IS_IFUNC | IS_TLS)) == IS_DEFINED
               ? pointer_to(binding->address)
               : image_find_symbol(installer->image, name);
}

bool install_image(Loader *loader, Bytes file)
{
    veld_image *image = loader->image;
    Installer installer = {loader, loader->link, image};
    if (!copy_segments(&installer, file) || !read_dynamic_section(&installer) || !apply_relocs(&installer) ||
        !load_companion(&installer, file))
        return false;
    uint64_t key = loader->base + EXIT_KEY_OFFSET;
    store_word(key, key);
    if (!protect_segments(&installer))
        return false;
    call_resolvers(&installer);
    if (!protect_relocated_constants(&installer))
        return false;
    register_frames(&installer);
    image->entry = find_entry(&installer);
    image->exit_key = pointer_to(key);
    if (!image_arm_destructors(image))
        arena_out_of_memory(loader->link->arena);
    return true;
}
