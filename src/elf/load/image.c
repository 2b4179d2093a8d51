#include "elf/load/image.h"

#include "elf/synthetic/dynamic_symbols.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

// The C library has these for the C++ ABI, and declares them nowhere. musl lacks the last, and loads nothing.
int register_exit_handler(void (*handler)(void *), void *argument, void *key) __asm__("__cxa_atexit");
void run_exit_handlers(void *key) __asm__("__cxa_finalize");
int register_thread_exit_handler(void (*handler)(void *), void *argument,
                                 const void *within_module) __asm__("__cxa_thread_atexit_impl")
    __attribute__((weak));

static void run_destructors(void *context)
{
    const veld_image *image = context;
    for (size_t i = image->destructor_count; i--;)
        image->destructors[i]();
    if (image->fini)
        image->fini();
}

// Exit handlers run in reverse order, so those that the image registers itself come first, as in a program.
bool image_arm_destructors(veld_image *image)
{
    return register_exit_handler(run_destructors, image, image->exit_key) == 0;
}

void image_run_constructors(const veld_image *image, char **argv, char **envp)
{
    static char *const nothing[] = {NULL};
    argv = argv ? argv : (char **)nothing;
    envp = envp ? envp : (char **)nothing;
    int argc = 0;
    while (argv[argc])
        argc++;
    for (size_t i = 0; i < image->early_constructors.count; i++)
        image->early_constructors.items[i](argc, argv, envp);
    if (image->init)
        image->init(argc, argv, envp);
    for (size_t i = 0; i < image->constructors.count; i++)
        image->constructors.items[i](argc, argv, envp);
}

static void *address_of(const veld_image *image, const ElfSymbol *symbol)
{
    if (elf_symbol_type(symbol) == STT_GNU_IFUNC)
        return ((void *(*)(void))pointer_to(symbol->value))();
    if (elf_symbol_type(symbol) != STT_TLS)
        return pointer_to(symbol->value);
    void *(*tls_address)(const uint64_t *) =
        (void *(*)(const uint64_t *))dlsym(RTLD_DEFAULT, "__tls_get_addr");
    return image->tls_module ? tls_address((const uint64_t[]){image->tls_module, symbol->value}) : NULL;
}

// The table is a .gnu.hash: four counts, a Bloom filter, buckets, and a hash for each symbol in a bucket.
void *image_find_symbol(const veld_image *image, const char *name)
{
    const uint32_t *table = image->hash_table;
    uint32_t bucket_count = table[0], first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *hashes = buckets + bucket_count;
    uint32_t hash = gnu_hash((Bytes){(const uint8_t *)name, strlen(name)});
    for (uint32_t index = buckets[hash % bucket_count]; index; index++) {
        const ElfSymbol *symbol = &image->symbols[index];
        uint32_t listed = hashes[index - first_hashed];
        if ((listed | 1) == (hash | 1) && same_text(image->names + symbol->name, name))
            return address_of(image, symbol);
        if (listed & 1)
            break;
    }
    return NULL;
}

void image_release(veld_image *image)
{
    if (--image->references)
        return;
    if (image->exit_key) {
        // A destructor may make a thread-local object, and so take a reference.
        image->references++;
        run_exit_handlers(image->exit_key);
        if (--image->references)
            return;
    }
    if (image->frames)
        image->deregister_frames(image->frames);
    companion_unload(&image->companion);
    if (image->mapping)
        munmap(image->mapping, image->mapping_size);
    while (image->library_count)
        dlclose(image->libraries[--image->library_count]);
    free((void *)image->libraries);
    free(image);
}

typedef struct {
    void (*destructor)(void *);
    void *object;
    veld_image *image;
} ThreadExit;

static void run_thread_exit(void *context)
{
    ThreadExit record = *(ThreadExit *)context;
    free(context);
    record.destructor(record.object);
    image_release(record.image);
}

int image_at_thread_exit(void (*destructor)(void *), void *object, veld_image *image)
{
    ThreadExit *record = malloc(sizeof *record);
    if (!record)
        return -1;
    *record = (ThreadExit){destructor, object, image};
    image->references++;
    return register_thread_exit_handler(run_thread_exit, record, (const void *)run_thread_exit);
}
