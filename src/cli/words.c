#include "cli/words.h"

#include "base/diag.h"
#include "options/response.h"

bool words_start(Words *words, Worker *worker, const char *subcommand, size_t count,
                 const char *const *arguments)
{
    *words = (Words){worker, subcommand};
    return response_expand(worker, count, arguments, &words->list);
}

bool take_flag(Words *words, const char *name)
{
    bool matches = same_text(words->list.items[words->next], name);
    words->next += matches;
    return matches;
}

bool take_value(Words *words, const char *name, const char **value)
{
    const char *word = words->list.items[words->next];
    if (!starts_with(word, name))
        return false;
    const char *rest = word + strlen(name);
    bool is_long = name[1] == '-';
    if (is_long && *rest && *rest != '=')
        return false;
    words->next++;
    *value = *rest ? rest + is_long : words_left(words) ? words->list.items[words->next++] : "";
    if (!**value)
        diag_error(words->worker, words->next, "missing value after %s", name);
    return true;
}

bool take_operand(Words *words, const char **operand)
{
    const char *word = words->list.items[words->next];
    if (word[0] == '-' || !word[0])
        return false;
    words->next++;
    *operand = word;
    return true;
}

bool take_input(Words *words)
{
    veld_input input = {VELD_INPUT_FILE};
    if (take_value(words, "-l", &input.name))
        input.kind = VELD_INPUT_LIBRARY;
    else if (take_value(words, "-L", &input.name))
        input.kind = VELD_INPUT_DIRECTORY;
    else if (take_value(words, "--link-arg", &input.name))
        input.kind = VELD_INPUT_ARGUMENT;
    else if (!take_operand(words, &input.name))
        return false;
    VEC_PUSH(&words->worker->arena, &words->inputs, input);
    return true;
}

void refuse_word(Words *words)
{
    const char *word = words->list.items[words->next++];
    if (!word[0])
        diag_error(words->worker, words->next, "an argument is empty");
    else
        diag_error(words->worker, words->next, "unknown option: %s\n>>> hint: see veld %s --help", word,
                   words->subcommand);
}
