// For the programs that test libveld through its public header. Scripts in behaviour/library make their
// inputs.
#pragma once

#include <dirent.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <veld/veld.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: false: %s\n", file, line, text);
        exit(1);
    }
}

static inline bool same(const char *a, const char *b)
{
    return a && strcmp(a, b) == 0;
}

// The caller frees its data.
static inline veld_input in_memory(const char *path, const char *name)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    void *data = malloc(size);
    CHECK(fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, size, file) == size && fclose(file) == 0);
    return (veld_input){VELD_INPUT_FILE, name, data, size};
}

static inline bool has_contents(const char *path, const void *bytes, size_t size)
{
    veld_input file = in_memory(path, path);
    bool is_equal = bytes && file.size == size && memcmp(file.data, bytes, size) == 0;
    free((void *)file.data);
    return is_equal;
}

static inline bool says(const veld_result *result, const char *text)
{
    const veld_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = veld_result_diagnostic(result, i)); i++)
        if (strstr(diagnostic->text, text))
            return true;
    return false;
}

static inline size_t count_entries(const char *path)
{
    DIR *directory = opendir(path);
    CHECK(directory != NULL);
    size_t count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

// Of the lines of /proc/self/maps that hold the text.
static inline size_t count_mappings(const char *text)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps != NULL);
    size_t count = 0;
    for (char line[4352]; fgets(line, sizeof line, maps);)
        count += strstr(line, text) != NULL;
    fclose(maps);
    return count;
}

static inline size_t address_space_bytes(void)
{
    char line[128] = {0};
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fgets(line, sizeof line, sizes) && fclose(sizes) == 0);
    return strtoul(line, NULL, 10) * 4096;
}

static inline size_t heap_bytes(void)
{
#ifdef __GLIBC__
    return mallinfo2().uordblks;
#else
    return 0;
#endif
}

// Runs `once` many times, after which the process must hold no more than it did. A sanitizer keeps memory
// of its own, and finds leaks by itself.
static inline void check_for_leaks(void (*once)(unsigned round), unsigned rounds, bool is_sanitized)
{
    enum { WARM_UP = 40, HEAP_NOISE = 2048 };
    for (unsigned i = 0; i < WARM_UP; i++)
        once(i);
    size_t descriptors = count_entries("/proc/self/fd"), mappings = count_mappings("");
    size_t space = address_space_bytes(), heap = heap_bytes();
    for (unsigned i = 0; i < rounds; i++)
        once(i);
    CHECK(count_entries("/proc/self/fd") == descriptors);
    CHECK(is_sanitized || count_mappings("") <= mappings);
    CHECK(is_sanitized || address_space_bytes() <= space);
    CHECK(is_sanitized || heap_bytes() <= heap + HEAP_NOISE);
}
