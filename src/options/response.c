#include "options/response.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/lines.h"

#define DEEPEST_NESTING 32
// Files that each name another twice would take for ever within the nesting limit.
#define MOST_RESPONSE_FILES 10000

typedef struct {
    Worker *worker;
    TextList *words;
    FileIdentity open_files[DEEPEST_NESTING];
    uint32_t depth, files_read;
    bool keeps_missing;
} Expansion;

static bool expand_file(Expansion *expansion, const char *path);

static bool add_word(Expansion *expansion, const char *word)
{
    if (word[0] == '@' && word[1] && (!expansion->keeps_missing || file_exists(word + 1)))
        return expand_file(expansion, word + 1);
    VEC_PUSH(&expansion->worker->arena, expansion->words, word);
    return true;
}

static bool is_blank(uint8_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

// Unquotes the word at `*cursor` into `out`. Returns the end of the copy, or null if a quote stays open.
// Unlike in a shell, a backslash escapes the next character inside single quotes too.
static char *copy_word(const uint8_t **cursor, const uint8_t *end, char *out)
{
    const uint8_t *at = *cursor;
    uint8_t quote = 0;
    for (; at < end; at++) {
        if (LIKELY(*at > '\'' && *at != '\\')) {
            *out++ = (char)*at;
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = quote ? 0 : *at;
        } else if (!quote && is_blank(*at)) {
            break;
        } else {
            at += *at == '\\' && at + 1 < end;
            at += *at == '\r' && at + 1 < end && at[1] == '\n';
            *out++ = (char)*at;
        }
    }
    *cursor = at;
    return quote ? NULL : out;
}

static bool add_words(Expansion *expansion, const char *path, Bytes text)
{
    Worker *worker = expansion->worker;
    const char *problem = text_problem(&text);
    if (problem)
        return diag_error(worker, 0, "response file %s %s", path, problem);
    char *word = arena_alloc(&worker->arena, text.size + 1, 1);
    for (const uint8_t *at = text.data, *end = at + text.size; at < end;) {
        if (is_blank(*at)) {
            at++;
            continue;
        }
        char *word_end = copy_word(&at, end, word);
        if (!word_end)
            return diag_error(worker, 0, "response file %s ends inside quotes", path);
        if (!add_word(expansion, word))
            return false;
        word = word_end + 1;
    }
    return true;
}

static bool expand_file(Expansion *expansion, const char *path)
{
    Worker *worker = expansion->worker;
    if (expansion->depth == DEEPEST_NESTING)
        return diag_error(worker, 0, "response file %s is nested more than %d deep", path, DEEPEST_NESTING);
    if (expansion->files_read++ == MOST_RESPONSE_FILES)
        return diag_error(worker, 0, "more than %d response files, at %s", MOST_RESPONSE_FILES, path);
    MappedFile file;
    int error = file_open(worker, path, &file);
    if (error)
        return diag_error(worker, 0, "cannot open response file %s: %s", path,
                          describe_errno(&worker->arena, error));
    for (uint32_t i = 0; i < expansion->depth; i++) {
        const FileIdentity *outer = &expansion->open_files[i];
        if (outer->device == file.identity.device && outer->inode == file.identity.inode)
            return diag_error(worker, 0, "response file %s includes itself", path);
    }
    expansion->open_files[expansion->depth++] = file.identity;
    bool succeeded = add_words(expansion, path, file.bytes);
    expansion->depth--;
    return succeeded;
}

static bool add_arguments(Expansion *expansion, size_t count, const char *const *arguments)
{
    VEC_RESERVE(&expansion->worker->arena, expansion->words, count);
    for (size_t i = 0; i < count; i++)
        if (!add_word(expansion, arguments[i]))
            return false;
    return true;
}

bool response_expand(Worker *worker, size_t count, const char *const *arguments, TextList *words)
{
    return add_arguments(&(Expansion){worker, words}, count, arguments);
}

bool response_expand_existing(Worker *worker, size_t count, const char *const *arguments, TextList *words)
{
    return add_arguments(&(Expansion){worker, words, .keeps_missing = true}, count, arguments);
}
