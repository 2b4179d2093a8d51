#include "elf/relink/paths.h"

#include "base/hash.h"
#include "elf/input/shared.h"

uint64_t options_fingerprint(const Options *options)
{
    const char *name = path_base_name(options->output),
               *search = options->ld_library_path ? options->ld_library_path : "";
    return XXH3_64bits_withSeed(name, strlen(name),
                                XXH3_64bits_withSeed(search, strlen(search), options->fingerprint));
}

#define LISTS(options)                                                                                       \
    {&(options)->version_scripts, &(options)->dynamic_lists, &(options)->export_dynamic_symbol_lists}

bool hash_lists(Worker *worker, const Options *options, uint64_t *hash)
{
    const TextList *lists[] = LISTS(options);
    *hash = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (path, lists[i]) {
            MappedFile file;
            if (path_identity(*path, &file.identity) != 0 || file_open(worker, *path, &file) != 0)
                return false;
            *hash = XXH3_64bits_withSeed(file.bytes.data, file.bytes.size, *hash + i);
        }
    }
    return true;
}

TextList list_paths(Arena *arena, const Options *options)
{
    const TextList *lists[] = LISTS(options);
    TextList all = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (path, lists[i])
            VEC_PUSH(arena, &all, *path);
    return all;
}

static void append_name(Arena *arena, TextBuffer *text, const char *name)
{
    text_append(arena, text, name ? name : "", name ? strlen(name) + 1 : 1);
}

// Code may move within a library without changing anything for its users. So may data, as long as names
// that shared an address still do: they are numbered by the first name at each.
ContentHash hash_interface(const Link *link, Arena *arena, const InputFile *library)
{
    const SharedLibrary *shared = library->shared;
    TextBuffer text = {0};
    NameMap first_at = {0};
    append_name(arena, &text, shared->soname);
    append_name(arena, &text, shared->run_path);
    VEC_EACH (name, &shared->needed)
        append_name(arena, &text, *name);
    VEC_EACH (name, &shared->version_names)
        append_name(arena, &text, *name);
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        const ElfSymbol *entry = &library->symbols[i];
        uint64_t facts[] = {i,
                            entry->info,
                            entry->other,
                            entry->section == SHN_UNDEF,
                            shared_symbol_version(link, library, i),
                            0,
                            0,
                            0};
        if (entry->section != SHN_UNDEF && elf_symbol_type(entry) == STT_OBJECT) {
            void **first = name_map_at(arena, &first_at, (const uint8_t *)entry + offsetof(ElfSymbol, value),
                                       sizeof entry->value);
            *first = *first ? *first : (void *)entry;
            facts[5] = (uint64_t)((const ElfSymbol *)*first - library->symbols);
            facts[6] = entry->size;
            facts[7] = shared_address_is_read_only(library, entry->value);
        }
        text_append(arena, &text, facts, sizeof facts);
        append_name(arena, &text, file_symbol_name(library, i));
    }
    return content_hash(text.items, text.count);
}

TextBuffer encode_arguments(Arena *arena, const Options *options)
{
    TextBuffer text = {0};
    VEC_EACH (argument, &options->inputs) {
        char prefix[ARGUMENT_PREFIX] = {(char)argument->kind};
        memcpy(prefix + 1, &argument->state, sizeof argument->state);
        for (size_t i = 0; i < sizeof prefix; i++)
            prefix[i] += '0';
        text_append(arena, &text, prefix, sizeof prefix);
        append_name(arena, &text, argument->name);
    }
    return text;
}

TextBuffer encode_library_paths(Arena *arena, const Options *options)
{
    TextBuffer text = {0};
    VEC_EACH (path, &options->library_paths)
        append_name(arena, &text, *path);
    return text;
}
