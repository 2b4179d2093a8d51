// Code that has been linked into this process, from its constructors to its destructors.
#pragma once

#include "elf/format.h"
#include "elf/load/companion.h"

#include <veld/veld.h>

typedef void (*Constructor)(int argc, char **argv, char **envp);
typedef void (*Destructor)(void);

// It is on the C heap, since it outlives its link. Each field is null or zero until it holds something.
struct veld_image {
    // One for the caller, and one for each destructor of a thread-local object that has yet to run.
    _Atomic size_t references;
    uint8_t *mapping;
    size_t mapping_size;
    void *exit_key; // its __dso_handle, by which the C library knows its exit handlers
    void *entry;

    const uint32_t *hash_table;
    const ElfSymbol *symbols;
    const char *names;

    struct {
        const Constructor *items;
        size_t count;
    } early_constructors, constructors;
    Constructor init;
    const Destructor *destructors;
    size_t destructor_count;
    Destructor fini;

    void *frames; // registered with the unwinder
    void (*deregister_frames)(void *frames);
    Companion companion;
    uint64_t tls_module;
    void **libraries; // handles from dlopen()
    size_t library_count;
};

// Has exit() or image_release() run the destructors. False if there is no memory for that.
bool image_arm_destructors(veld_image *image);
void image_run_constructors(const veld_image *image, char **argv, char **envp);
void *image_find_symbol(const veld_image *image, const char *name);
// Drops a reference. The last runs any destructors that are armed, and frees all that the image holds.
void image_release(veld_image *image);

// Stands in for __cxa_thread_atexit(), which cannot keep an image loaded that it does not know.
int image_at_thread_exit(void (*destructor)(void *), void *object, veld_image *image);

// Loaded code deals in addresses as numbers.
static inline void *pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
