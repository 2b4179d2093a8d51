#include "elf/input/dependent_libraries.h"

#include "elf/input/elf_file.h"

static bool is_file_name(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return strchr(name, '/') || strstr(name, ".so.") ||
           (suffix && (same_text(suffix, ".a") || same_text(suffix, ".so")));
}

static void add_library(Link *link, Options *options, const char *name)
{
    InputArgument input = {INPUT_LIBRARY, {.static_only = options->is_static}, name};
    if (is_file_name(name) && file_exists(file_path_to_read(link->worker, name)))
        input.kind = INPUT_PATH;
    else if (is_file_name(name))
        input.name = arena_format(link->arena, ":%s", name);
    VEC_EACH (given, &options->inputs)
        if (given->kind == input.kind && same_text(given->name, input.name))
            return;
    VEC_PUSH(link->arena, &options->inputs, input);
}

const Options *with_dependent_libraries(Link *link)
{
    if (!link->options->dependent_libraries)
        return NULL;
    Options *options = NEW(link->arena, Options);
    *options = *link->options;
    // With no room to spare, the list is copied as it grows.
    options->inputs.capacity = options->inputs.count;
    VEC_EACH (file, &link->objects) {
        uint32_t header = elf_find_section(*file, SHT_LLVM_DEPENDENT_LIBRARIES);
        Bytes names;
        if (!header || !elf_section_bytes(link->worker, *file, header, &names))
            continue;
        const char *name = arena_text(link->arena, names.data, names.size);
        for (const char *end = name + names.size; name < end; name += strlen(name) + 1)
            if (*name)
                add_library(link, options, name);
    }
    return options->inputs.count > link->options->inputs.count ? options : NULL;
}
