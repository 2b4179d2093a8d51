// One call of the library to link, with the caller's structs copied and checked.
#pragma once

#include "base/runtime.h"

#include <veld/veld.h>

typedef struct {
    Worker *worker;
    Arena *arena;
    veld_link_options link;
    veld_toolchain toolchain; // zeroed if link.toolchain is null
    veld_host host;
    size_t argument_count;
    const char *written; // the output's path, once it is whole
} Job;

static inline const char *job_output(const Job *job)
{
    return job->link.output ? job->link.output : "a.out";
}

// The value of a variable among NAME=VALUE strings. Null if it is unset or empty.
const char *variable_in(const char *const *environment, const char *name);

// A spelling of the path that no tool takes for an option, a response file or a sysroot prefix.
const char *path_as_word(Arena *arena, const char *path);

// The names in a directory, sorted, without those that start with a dot. Empty if it cannot be read.
TextList list_directory(Worker *worker, const char *path);

// With VELD_TOOLCHAIN_VERBOSE, prints the command as a shell would need it.
void job_show_command(const Job *job, const char *program, const TextList *words);

void add_words(Arena *arena, TextList *words, const char *const *more);
#define ADD_WORDS(arena, words, ...) add_words(arena, words, (const char *const[]){__VA_ARGS__, NULL})
