// Finding the symbols that a loaded image takes from outside.
#include "elf/load/loader.h"

#include "elf/input/shared.h"
#include "elf/load/stubs.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#ifndef __GLIBC__
#define dlvsym(scope, name, version) dlsym(scope, name) // only so that it compiles: see CAN_LOAD
#endif

// glibc links the first three into each module, where they add that module's key to the arguments.
struct Substitute {
    char name[28];
    char target[24]; // empty for image_at_thread_exit(), which is given the image and not its key
    uint8_t given, key_position;
};

static const Substitute substitutes[] = {
    {"atexit", "__cxa_atexit", 1, 2},
    {"at_quick_exit", "__cxa_at_quick_exit", 1, 1},
    {"pthread_atfork", "__register_atfork", 3, 3},
    {"__cxa_thread_atexit", "", 2, 2},
    {"__cxa_thread_atexit_impl", "", 2, 2},
};

static bool open_library(Loader *loader, const InputFile *library)
{
    veld_image *image = loader->image;
    Arena *arena = &loader->worker->arena;
    const char *path =
        strchr(library->path, '/') ? library->path : arena_format(arena, "./%s", library->path);
    if (name_map_get(&loader->worker->runtime->memory_files, library->path, strlen(library->path)))
        return file_error(loader->worker, library, "a shared library cannot be loaded from memory");
    VEC_EACH (known, &loader->library_paths)
        if (same_text(*known, path))
            return true;
    VEC_PUSH(arena, &loader->library_paths, path);
    void **grown = (void **)realloc((void *)image->libraries, (image->library_count + 1) * sizeof *grown);
    if (!grown)
        arena_out_of_memory(arena);
    image->libraries = grown;
    grown[image->library_count] = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!grown[image->library_count])
        return diag_error(loader->worker, 0, "cannot load %s: %s", library->path, dlerror());
    image->library_count++;
    return true;
}

// A library's own dependencies come later on a command line, so the last is opened first.
static bool open_libraries(Loader *loader)
{
    const Link *link = loader->link;
    for (uint32_t i = link->libraries.count; i--;) {
        const InputFile *library = link->libraries.items[i];
        if ((library->shared->is_needed || library->owned_count) && !open_library(loader, library))
            return false;
    }
    return true;
}

static void *look_in(void *scope, const char *name, const char *version)
{
    return version ? dlvsym(scope, name, version) : dlsym(scope, name);
}

// The process comes first, as for any library: it may have moved a library's variable into the executable.
static void *look_outside(Loader *loader, const char *name, const char *version)
{
    void *address = look_in(RTLD_DEFAULT, name, version);
    for (size_t i = loader->image->library_count; !address && i--;)
        address = look_in(loader->image->libraries[i], name, version);
    // What compilers call unasked has a reserved name. The library stays, as it does when glibc opens it.
    if (address || name[0] != '_' || (name[1] != '_' && !starts_with(name, "_Unwind_")))
        return address;
    if (!loader->runtime_library)
        loader->runtime_library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return loader->runtime_library ? look_in(loader->runtime_library, name, version) : NULL;
}

void *find_outside_symbol(Loader *loader, const char *name)
{
    return look_outside(loader, name, NULL);
}

static Import find_import(Loader *loader, const Symbol *symbol)
{
    char *name = arena_text(&loader->worker->arena, symbol->name, symbol->length), *at = strchr(name, '@');
    if (at)
        *at = 0;
    void *given = loader->asked.resolve ? loader->asked.resolve(loader->asked.context, name) : NULL;
    if (given)
        return (Import){(uintptr_t)given};
    for (const Substitute *known = substitutes; known < substitutes + COUNT_OF(substitutes); known++)
        if (same_text(name, known->name))
            return (Import){known->target[0] ? (uintptr_t)dlsym(RTLD_DEFAULT, known->target)
                                             : (uintptr_t)image_at_thread_exit,
                            known};
    return (Import){(uintptr_t)look_outside(loader, name, at ? at + 1 : NULL)};
}

static void find_imports_of(Loader *loader, const InputFile *file)
{
    const Link *link = loader->link;
    for (uint32_t i = 0; i < file->owned_count; i++) {
        SymbolId id = file->owned[i].id;
        Binding *binding = &link->bindings[id];
        const Symbol *symbol = link_symbol(link, id);
        if ((binding->flags & (IS_PREEMPTIBLE | IS_DEFINED)) != IS_PREEMPTIBLE)
            continue;
        VEC_PUSH(link->arena, &loader->import_ids, id);
        // Looking a thread-local up would allocate it, after which it could not get a fixed offset.
        if (binding->flags & IS_TLS)
            continue;
        loader->imports[id] = find_import(loader, symbol);
        loader->stubs_wanted += loader->imports[id].substitute != NULL;
        if (loader->imports[id].address)
            binding->flags &= ~(uint32_t)IS_MISSING;
        else if (symbol->facts & FACT_STRONG_REFERENCE)
            binding->flags |= IS_MISSING | IS_NOTEWORTHY;
    }
}

bool find_imports(Loader *loader)
{
    const Link *link = loader->link;
    if (!open_libraries(loader))
        return false;
    loader->imports = NEW_ARRAY(link->arena, Import, link->names.limit);
    loader->import_ids.count = 0;
    VEC_EACH (file, &link->objects)
        find_imports_of(loader, *file);
    VEC_EACH (file, &link->libraries)
        find_imports_of(loader, *file);
    return true;
}

static int check_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    uint64_t offset = *(const uint64_t *)context - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_LOAD && (module->dlpi_phdr[i].p_flags & PF_X) &&
            offset - module->dlpi_phdr[i].p_vaddr < module->dlpi_phdr[i].p_memsz)
            return true;
    return false;
}

bool is_code_address(uint64_t address)
{
    return dl_iterate_phdr(check_module, &address);
}

// A stub becomes the function's one address in the image, so that pointers to it compare equal there.
void place_import_stubs(Loader *loader)
{
    VEC_EACH (id, &loader->import_ids) {
        Import *import = &loader->imports[*id];
        const Substitute *substitute = import->substitute;
        if (!substitute &&
            !(import->needs_low_address && import->address > INT32_MAX && is_code_address(import->address)))
            continue;
        uint8_t *stub = loader_new_stub(loader);
        if (substitute)
            write_binding_stub(stub, import->address, substitute->given, substitute->key_position,
                               substitute->target[0] ? loader->base + EXIT_KEY_OFFSET
                                                     : (uintptr_t)loader->image);
        else
            write_jump_stub(stub, import->address);
        import->address = (uintptr_t)stub;
    }
}
