// The state of one link into the running process, which the files of this folder share.
#pragma once

#include "elf/host.h"
#include "elf/load/image.h"
#include "elf/load/load.h"
#include "elf/reloc/reloc.h"

// Where __dso_handle lies: see loader_arguments().
#define EXIT_KEY_OFFSET 8

typedef struct Substitute Substitute;

// A symbol that the inputs use and no object defines.
typedef struct {
    uint64_t address;             // 0 for a thread-local, and for a weak one that nothing has
    const Substitute *substitute; // for a function that needs to be told which image calls it
    _Atomic bool needs_low_address;
} Import;

// A field that gets a thread-local's offset from the thread pointer, once that is known.
typedef struct {
    uint64_t address;
    uint64_t offset; // in the image's TLS block
    unsigned size;
} ThreadOffsetField;

typedef struct {
    _Alignas(64) Scratch relocs;
    VEC(ThreadOffsetField) thread_offsets;
} LoaderWorker;

struct Loader {
    LinkObserver observer;
    Worker *worker;
    veld_load_options asked;
    veld_image *image;
    TextList library_paths;
    void *runtime_library; // libgcc_s, once it has been needed

    // For the link's latest attempt.
    Link *link;
    Target target; // the architecture's, with `hooks` in place of its own
    RelocHooks hooks;
    const RelocHooks *own_hooks;
    LoaderWorker *workers;
    Import *imports;               // by SymbolId
    IndexList import_ids;          // in file order
    _Atomic bool needs_low_memory; // some code has 32-bit addresses
    _Atomic uint64_t stubs_wanted, stubs_used;
    uint64_t base; // of the image. The stubs lie between the mapping's start and this.
};

static inline Loader *loader_of(const Link *link)
{
    return link->host->observer->context;
}

// Any thread. Room has been made for all that were counted in `stubs_wanted`.
uint8_t *loader_new_stub(Loader *loader);

// imports.c
// Opens the shared libraries, and finds each import or marks it as missing.
bool find_imports(Loader *loader);
// Once there is memory for stubs: gives them to the imports that need one as their address.
void place_import_stubs(Loader *loader);
// In the process, the image's libraries or GCC's runtime library. Null if none has it.
void *find_outside_symbol(Loader *loader, const char *name);
bool is_code_address(uint64_t address);

// references.c
// Has the link take the relocations that a shared library cannot have through the loader.
void intercept_relocations(Loader *loader);

// install.c
// Copies the linked file into place and makes it ready to run.
bool install_image(Loader *loader, Bytes file);
