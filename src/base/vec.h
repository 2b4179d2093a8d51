// Growable arrays and text, on an arena. A zeroed one is empty.
#pragma once

#include "base/arena.h"

#define VEC(Type)                                                                                            \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

// Returns a copy of `items` with room for at least `needed` of them.
void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
               size_t item_size);

// These evaluate `vec` more than once. Growing moves the items. An item counts only once it is whole, as
// making it may run out of memory.
#define VEC_RESERVE(arena, vec, extra)                                                                       \
    ((size_t)(vec)->count + (extra) > (vec)->capacity                                                        \
         ? (void)((vec)->items =                                                                             \
                      vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity,                          \
                               (size_t)(vec)->count + (extra), sizeof(__typeof__(*(vec)->items))))           \
         : (void)0)
#define VEC_PUSH(arena, vec, ...)                                                                            \
    (VEC_RESERVE(arena, vec, 1), (vec)->items[(vec)->count] = __VA_ARGS__, (void)(vec)->count++)
#define VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])
// Declares `item` as a pointer to each item in turn. The loop must not grow the array.
#define VEC_EACH(item, vec)                                                                                  \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

typedef VEC(const char *) TextList;
typedef VEC(uint32_t) IndexList;

// `items` is NUL-terminated once anything has been added.
typedef VEC(char) TextBuffer;

void text_append(Arena *arena, TextBuffer *text, const void *bytes, size_t size);
void text_format(Arena *arena, TextBuffer *text, const char *format, ...) PRINTF_LIKE(3, 4);
