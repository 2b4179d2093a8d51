#include "diagnose/answers.h"

#include "base/diag.h"
#include "base/file.h"

bool write_answer(Worker *worker, const char *path, const TextBuffer *texts, size_t count)
{
    if (!same_text(path, "-"))
        return file_write_text(worker, path, texts, count);
    for (const TextBuffer *text = texts; text < texts + count; text++)
        if (text->count)
            text_append(&worker->arena, &worker->runtime->printed, text->items, text->count);
    return true;
}

// make and ninja agree on these escapes. A run of backslashes is doubled only before an escaped character.
static bool append_path(Worker *worker, TextBuffer *out, const char *path)
{
    Arena *arena = &worker->arena;
    if (strpbrk(path, "\n\r"))
        return diag_error(worker, 0, "--dependency-file cannot name a file with a line break in it: %s",
                          path);
    for (size_t backslashes = 0; *path; path++) {
        if (strchr(" \t#:", *path))
            for (size_t i = 0; i <= backslashes; i++)
                text_append(arena, out, "\\", 1);
        else if (*path == '$')
            text_append(arena, out, "$", 1);
        text_append(arena, out, path, 1);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
    return true;
}

bool write_dependency_rule(Worker *worker, const Options *options, const TextList *paths)
{
    Arena *arena = &worker->arena;
    TextBuffer out = {0};
    if (!append_path(worker, &out, options->output))
        return false;
    text_format(arena, &out, ":");
    VEC_EACH (path, paths) {
        text_format(arena, &out, " ");
        if (!append_path(worker, &out, *path))
            return false;
    }
    // With an empty rule for each input, make carries on when one has been removed.
    VEC_EACH (path, paths) {
        text_format(arena, &out, "\n\n");
        append_path(worker, &out, *path);
        text_format(arena, &out, ":");
    }
    text_format(arena, &out, "\n");
    return write_answer(worker, options->dependency_file, &out, 1);
}
