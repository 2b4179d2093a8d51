// Linking the generated objects. They take the place of the first IR file, so that they come between the C
// runtime's start and end files, and win the ties that their IR won.
#include "elf/lto/state.h"

#include "elf/input/elf_file.h"
#include "elf/input/inputs.h"
#include "elf/input/object.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/target.h"

static bool is_object(const MappedFile *file)
{
    ElfForm form;
    ElfHeader header;
    return elf_peek_header(file->bytes, &form, &header) && header.type == ET_REL;
}

static bool is_named_library(const Options *options, const char *name)
{
    VEC_EACH (input, &options->inputs)
        if (input->kind == INPUT_LIBRARY && same_text(input->name, name))
            return true;
    return false;
}

static bool can_find_library(Arena *arena, const Options *options, const char *name)
{
    VEC_EACH (directory, &options->library_paths)
        if (file_exists(arena_format(arena, "%s/lib%s.a", *directory, name)) ||
            (!options->is_static && file_exists(arena_format(arena, "%s/lib%s.so", *directory, name))))
            return true;
    return false;
}

// The plugin names libraries for a linker that would not look at them again, as we do at all.
static void add_plugin_libraries(Arena *arena, Options *options, PluginProducts *products)
{
    // With no room to spare, the lists are copied as they grow.
    options->inputs.capacity = options->inputs.count;
    options->library_paths.capacity = options->library_paths.count;
    InputState state = {.as_needed = true, .static_only = options->is_static};
    bool takes_libraries = options->kind != OUTPUT_RELOCATABLE;
    VEC_EACH (path, &products->library_paths)
        VEC_PUSH(arena, &options->library_paths, *path);
    VEC_EACH (name, &products->libraries)
        if (takes_libraries && !is_named_library(options, *name) && can_find_library(arena, options, *name))
            VEC_PUSH(arena, &options->inputs, (InputArgument){INPUT_LIBRARY, state, *name});

    uint32_t objects = 0;
    VEC_EACH (file, &products->files) {
        if (is_object(file)) {
            // A temporary name would differ from run to run, in maps and in sorting by file.
            file->path = arena_format(arena, "lto.%u.o", objects);
            products->files.items[objects++] = *file;
        } else if (takes_libraries && file->bytes.size) {
            VEC_PUSH(arena, &options->inputs, (InputArgument){INPUT_PATH, state, file->path});
        }
    }
    products->files.count = objects;
}

// With no -m and no ELF input, only the generated code tells the target.
static void adopt_generated_target(const Link *first_pass, Options *options)
{
    const PluginProducts *products = &first_pass->lto->products;
    ElfForm form;
    ElfHeader header;
    if (options->emulation || !products->files.count ||
        !elf_peek_header(products->files.items[0].bytes, &form, &header))
        return;
    VEC_EACH (file, &first_pass->objects)
        if (classify_content((*file)->bytes) == CONTENT_ELF)
            return;
    const Target *target = target_by_machine(header.machine, form);
    options->emulation = target ? target->emulation : NULL;
}

// With no IR in the link, the plugin has made code for offloading, which goes with the file that asked for
// it.
static const Input *first_input_with_ir(const Link *link)
{
    const InputFile *first = NULL;
    VEC_EACH (file, &link->objects) {
        if ((*file)->ir == IR_STAND_IN)
            return link->inputs->by_file[(*file)->id];
        if ((*file)->ir && !first)
            first = *file;
    }
    return first ? link->inputs->by_file[first->id] : link->inputs->list.items[0];
}

bool lto_begin_second_pass(const Link *ended, Link *blank)
{
    Lto *lto = ended->lto;
    if (lto->first_pass != ended)
        return false;
    Options *options = NEW(ended->arena, Options);
    *options = *ended->options;
    add_plugin_libraries(ended->arena, options, &lto->products);
    adopt_generated_target(ended, options);
    const Input *first = first_input_with_ir(ended);
    while (ended->inputs->list.items[lto->insert_position] != first)
        lto->insert_position++;
    lto->first_generated = first->first_file;
    blank->options = options;
    blank->used_lto = true;
    return true;
}

Link *lto_first_pass(const Link *link)
{
    return link->lto->first_pass;
}

void lto_insert_objects(Link *link)
{
    const Lto *lto = link->lto;
    VEC_EACH (message, &lto->products.messages)
        diag_add(link->worker, message->severity, 0, message->text);
    uint32_t position = lto->insert_position;
    VEC_EACH (file, &lto->products.files) {
        Input *input = inputs_add(link, ROLE_OBJECT, file, (InputState){0});
        Input **list = link->inputs->list.items;
        for (uint32_t i = link->inputs->list.count - 1; i > position; i--)
            list[i] = list[i - 1];
        list[position++] = input;
    }
}

static FileId id_in_second_pass(const Lto *lto, FileId id)
{
    return id < lto->first_generated ? id : id + lto->products.files.count;
}

bool lto_consumed(const Link *link, FileId id)
{
    const Lto *lto = link->lto;
    if (id >= lto->first_generated) {
        if (id - lto->first_generated < lto->products.files.count)
            return false;
        id -= lto->products.files.count;
    }
    const InputFile *file = id < lto->first_pass->file_count ? lto->first_pass->files[id] : NULL;
    return file && file->ir == IR_STAND_IN;
}

// --wrap redirects only undefined symbols, and full LTO has put the callers in one object with the callee.
// So the definition moves to a new symbol, and leaves the one that relocations use undefined.
static void separate_definition(Link *link, InputFile *file, uint32_t index)
{
    size_t count = file->symbol_count;
    ElfSymbol *symbols = NEW_ARRAY(link->arena, ElfSymbol, count + 1);
    memcpy(symbols, file->symbols, count * sizeof *symbols);
    symbols[count] = symbols[index];
    symbols[index] = (ElfSymbol){symbols[index].name, elf_symbol_info(STB_GLOBAL, STT_NOTYPE)};
    if (file->extended_indices) {
        uint8_t *indices = NEW_ARRAY(link->arena, uint8_t, 4 * (count + 1));
        memcpy(mempcpy(indices, file->extended_indices, 4 * count),
               file->extended_indices + 4 * (size_t)index, 4);
        file->extended_indices = indices;
    }
    file->symbols = symbols;
    file->symbol_count++;
}

static void expose_wrapped_calls(Link *link, FileId id)
{
    InputFile *file = resolver_open_object(link, link->worker, id);
    if (!file || !object_read_sections(link, link->worker, file))
        return;
    for (uint32_t i = file->first_global, count = file->symbol_count; i < count; i++)
        VEC_EACH (name, &link->lto->wrapped_in_ir)
            if (symbol_section(link, file, i) && same_text(file_symbol_name(file, i), *name))
                separate_definition(link, file, i);
}

// Bitcode that was not needed goes on offering its names, so that a need for it is reported as such.
static void reopen_unused_bitcode(Link *link)
{
    const Link *first_pass = link->lto->first_pass;
    for (FileId id = 0; id < first_pass->file_count; id++) {
        const InputFile *stand_in = first_pass->resolver->opened[id];
        if (!stand_in || stand_in->ir != IR_STAND_IN || first_pass->files[id])
            continue;
        InputFile *file = NEW(link->arena, InputFile);
        *file = *stand_in;
        file->id = id_in_second_pass(link->lto, id);
        file->ir = IR_BITCODE;
        link->resolver->opened[file->id] = file;
    }
}

void lto_prepare_resolver(Link *link)
{
    const Lto *lto = link->lto;
    VEC_EACH (carried, &lto->carried)
        symbol_declare(link, carried->name, carried->facts);
    reopen_unused_bitcode(link);
    for (uint32_t i = 0; lto->wrapped_in_ir.count && i < lto->products.files.count; i++)
        expose_wrapped_calls(link, lto->first_generated + i);
}

const InputFile *lto_ir_that_defined(const Link *link, const char *name)
{
    Link *first_pass = link->lto->first_pass;
    SymbolId id = symbol_find(first_pass, name);
    const InputFile *file;
    return id && symbol_definition(first_pass, id, &file) && file->ir == IR_STAND_IN ? file : NULL;
}

// gcc does not list what top-level asm defines, so a member may have been extracted for a name that the
// generated code turns out to have.
static bool is_supplanted(Link *link, const InputFile *member)
{
    const Lto *lto = link->lto;
    for (uint32_t i = member ? member->first_global : 0; member && i < member->symbol_count; i++) {
        if (link_symbol(lto->first_pass, file_global(member, i))->definition !=
            definition_claim(STRENGTH_STRONG, member->id, i))
            continue;
        uint64_t claim = link_symbol(link, symbol_find(link, file_symbol_name(member, i)))->definition;
        if (claim_strength(claim) == STRENGTH_STRONG &&
            claim_file(claim) - lto->first_generated < lto->products.files.count)
            return member->ir != IR_STAND_IN;
    }
    return false;
}

// The compiler was told that they are in the link, and their constructors run without LTO too.
void lto_queue_members(Link *link)
{
    const Link *first_pass = link->lto->first_pass;
    Resolver *resolver = link->resolver;
    resolver->round.count = 0;
    for (FileId earlier = 0; earlier < first_pass->file_count; earlier++) {
        FileId id = id_in_second_pass(link->lto, earlier);
        if (!first_pass->resolver->is_queued[earlier] || is_supplanted(link, first_pass->files[earlier]))
            continue;
        resolver->is_queued[id] = true;
        VEC_PUSH(link->arena, &resolver->round, id);
    }
}
