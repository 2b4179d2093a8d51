#include "elf/load/loader.h"

#include "elf/load/stubs.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(__x86_64__) && defined(__LP64__) && defined(__GLIBC__)
#define CAN_LOAD true
#else
#define CAN_LOAD false
#undef MAP_32BIT
#define MAP_32BIT 0
#endif

// For the headers, and for the pages that segments leave between them.
#define LAYOUT_SLACK (256 * KIB)
#define LARGEST_IMAGE (1024 * GIB)

const char *const *loader_arguments(void)
{
    // Code passes either the address of __dso_handle or its contents as its key, so it must point to itself.
    // It lies in the padding of the ELF header.
    static const char *const words[] = {"-melf_x86_64",
                                        "-shared",
                                        "-Bsymbolic",
                                        "--no-gnu-unique",
                                        "-znow",
                                        "-znotext",
                                        "--hash-style=gnu",
                                        "--no-incremental",
                                        "--defsym=__dso_handle=SEGMENT_START(\"text-segment\", 0) + 8",
                                        NULL};
    return words;
}

uint8_t *loader_new_stub(Loader *loader)
{
    return loader->image->mapping + STUB_SIZE * loader->stubs_used++;
}

static bool check_link(const Link *link)
{
    const Options *options = link->options;
    if (link->target->machine != EM_X86_64 || !link->form.is_64 || link->format != FORMAT_ELF ||
        options->kind != OUTPUT_SHARED || !options->gnu_hash)
        return diag_error(link->worker, 0, "an option asks for a kind of output that cannot be loaded");
    VEC_EACH (file, &link->objects)
        if ((*file)->wants_executable_stack && options->executable_stack != CHOICE_NO)
            file_error(link->worker, *file, "cannot be loaded: it needs an executable stack");
    return true;
}

static bool symbols_bound(void *context, Link *link)
{
    Loader *loader = context;
    loader->link = link;
    loader->needs_low_memory = false;
    loader->stubs_wanted = loader->stubs_used = 0;
    loader->workers = NEW_ARRAY(link->arena, LoaderWorker, link->worker->runtime->worker_count);
    intercept_relocations(loader);
    return check_link(link) && find_imports(loader) && diag_checkpoint(link->worker);
}

// At least what layout will take. An output section is as aligned as its members, hence twice the padding.
static uint64_t room_for_sections(const Link *link)
{
    uint64_t room = LAYOUT_SLACK + 8 * min_u64(link->options->max_page_size, LARGEST_IMAGE);
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = 0; i < file->section_count && room < LARGEST_IMAGE; i++) {
            const InputSection *section = &file->sections[i];
            if (section_is_live(section) && (section->flags & SHF_ALLOC))
                room += min_u64(section->size, LARGEST_IMAGE) +
                        ((uint64_t)2 << min_u64(section->alignment_log2, 48));
        }
    }
    return align_up(room, PAGE);
}

static bool sizes_final(void *context, Link *link)
{
    Loader *loader = context;
    veld_image *image = loader->image;
    if (image->mapping)
        munmap(image->mapping, image->mapping_size);
    image->mapping = NULL;
    uint64_t stubs = align_up(loader->stubs_wanted * STUB_SIZE, PAGE), size = stubs + room_for_sections(link);
    void *mapping =
        size >= LARGEST_IMAGE
            ? (errno = ENOMEM, MAP_FAILED)
            : mmap(NULL, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | (loader->needs_low_memory ? MAP_32BIT : 0), -1, 0);
    if (mapping == MAP_FAILED)
        return diag_error(link->worker, 0, "cannot get %llu bytes of %smemory to load into: %s",
                          (unsigned long long)size, loader->needs_low_memory ? "low " : "",
                          describe_errno(link->arena, errno));
    image->mapping = mapping;
    image->mapping_size = size;
    loader->base = (uintptr_t)mapping + stubs;
    // Only now can the base be known. The options are the call's own, or after LTO the link's copy of them.
    ((Options *)link->options)->image_base = (OptionalValue){true, loader->base};
    place_import_stubs(loader);
    return true;
}

Loader *loader_start(Worker *worker, const veld_load_options *asked)
{
    if (!CAN_LOAD) {
        diag_error(worker, 0, "unsupported: veld loads code only into x86-64 programs that use glibc");
        return NULL;
    }
    Loader *loader = NEW(&worker->arena, Loader);
    *loader = (Loader){{loader, symbols_bound, sizes_final}, worker, *asked, calloc(1, sizeof(veld_image))};
    if (!loader->image)
        arena_out_of_memory(&worker->arena);
    loader->image->references = 1;
    return loader;
}

const LinkObserver *loader_observer(const Loader *loader)
{
    return &loader->observer;
}

bool loader_finish(Loader *loader)
{
    Bytes file = loader->worker->runtime->memory_output.bytes;
    if (!loader->base || !file.data)
        return diag_error(loader->worker, 0, "an option asks for a kind of output that cannot be loaded");
    bool is_installed = runtime_enter_stage(loader->worker, "load") && install_image(loader, file);
    dlerror(); // so that the caller does not find the message of one of our failed lookups
    return is_installed;
}

veld_image *loader_image(const Loader *loader)
{
    return loader->image;
}
