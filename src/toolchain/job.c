#include "toolchain/job.h"

#include "base/sort.h"

#include <dirent.h>

const char *variable_in(const char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (entry[0] == name[0] && strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry[length + 1] ? entry + length + 1 : NULL;
    }
    return NULL;
}

const char *path_as_word(Arena *arena, const char *path)
{
    return path[0] && strchr("-@=$", path[0]) ? arena_format(arena, "./%s", path) : path;
}

typedef struct {
    DIR *directory;
    TextList names;
} Listing;

static bool read_entries(Worker *worker, void *context)
{
    Listing *listing = context;
    for (const struct dirent *entry; (entry = readdir(listing->directory));)
        if (entry->d_name[0] != '.')
            VEC_PUSH(&worker->arena, &listing->names,
                     arena_text(&worker->arena, entry->d_name, strlen(entry->d_name)));
    return true;
}

static int compare_names(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

TextList list_directory(Worker *worker, const char *path)
{
    Listing listing = {opendir(path)};
    if (!listing.directory)
        return listing.names;
    bool is_whole = runtime_guard(worker, read_entries, &listing);
    closedir(listing.directory);
    if (!is_whole)
        arena_out_of_memory(&worker->arena);
    sort_stable(&worker->arena, listing.names.items, listing.names.count, sizeof(const char *), compare_names,
                NULL);
    return listing.names;
}

static void append_quoted(Arena *arena, TextBuffer *out, const char *word)
{
    static const char plain[] = "+,-./0123456789:=@ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
    bool is_plain = word[0] && !word[strspn(word, plain)];
    text_append(arena, out, "'", !is_plain);
    for (; *word; word++)
        text_append(arena, out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_append(arena, out, "'", !is_plain);
}

void job_show_command(const Job *job, const char *program, const TextList *words)
{
    if (!(job->toolchain.flags & VELD_TOOLCHAIN_VERBOSE))
        return;
    TextBuffer *out = &job->worker->runtime->printed;
    append_quoted(job->arena, out, program);
    VEC_EACH (word, words) {
        text_append(job->arena, out, " ", 1);
        append_quoted(job->arena, out, *word);
    }
    text_append(job->arena, out, "\n", 1);
}

void add_words(Arena *arena, TextList *words, const char *const *more)
{
    for (; *more; more++)
        VEC_PUSH(arena, words, *more);
}
