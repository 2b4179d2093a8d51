// Fails each allocation of a link in turn. Its arguments are the link's, which must write only into the
// folder `out`. The arena's calls are wrapped when this program is linked.
#include "../library/support.h"
#include "base/arena.h"

#include <stdatomic.h>

static _Atomic long countdown = -1;

static void count(Arena *arena)
{
    if (atomic_fetch_sub(&countdown, 1) == 0)
        arena_out_of_memory(arena);
}

#define WRAP(Result, name, parameters, arguments)                                                            \
    Result real_##name parameters __asm__("__real_" #name);                                                  \
    Result wrap_##name parameters __asm__("__wrap_" #name);                                                  \
    Result wrap_##name parameters                                                                            \
    {                                                                                                        \
        count(arena);                                                                                        \
        return real_##name arguments;                                                                        \
    }

WRAP(void *, arena_alloc, (Arena * arena, size_t size, size_t alignment), (arena, size, alignment))
WRAP(void *, arena_alloc_array, (Arena * arena, size_t items, size_t size, size_t alignment),
     (arena, items, size, alignment))
WRAP(char *, arena_text, (Arena * arena, const void *text, size_t size), (arena, text, size))
WRAP(char *, arena_vformat, (Arena * arena, const char *format, va_list list), (arena, format, list))

char *wrap_arena_format(Arena *arena, const char *format, ...) __asm__("__wrap_arena_format");
char *wrap_arena_format(Arena *arena, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *text = wrap_arena_vformat(arena, format, list);
    va_end(list);
    return text;
}

static veld_status link_failing_at(const veld_link_options *options, long allocation)
{
    veld_result *result;
    countdown = allocation;
    veld_status status = veld_link(options, &result);
    countdown = countdown < 0 ? -1 : -2;
    veld_result_free(result);
    return status;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    veld_link_options options = {sizeof options, (const char *const *)argv + 1, .output = "out/linked"};
    size_t descriptors = count_entries("/proc/self/fd"), entries = count_entries("out");
    veld_status expected = link_failing_at(&options, -1);
    veld_input whole = expected == VELD_OK ? in_memory(options.output, "") : (veld_input){0};
    long allocation = 0;
    for (bool has_struck = true; has_struck; allocation++) {
        remove(options.output);
        veld_status status = link_failing_at(&options, allocation);
        has_struck = countdown == -1;
        // Memory may also run out after the output is whole, or while a hint is being sought.
        bool is_written = count_entries("out") == entries + 1;
        if ((status != expected && (status != VELD_OUT_OF_MEMORY || !has_struck)) ||
            (is_written ? !has_contents(options.output, whole.data, whole.size)
                        : status == VELD_OK || count_entries("out") != entries) ||
            count_entries("/proc/self/fd") != descriptors) {
            fprintf(stderr, "allocation %ld failed, and the link went wrong with status %d\n", allocation,
                    status);
            return 1;
        }
    }
    free((void *)whole.data);
    CHECK(allocation > 10);
    printf("%ld allocations\n", allocation - 1);
    return 0;
}
