// The containers and readers of src/base.
#include "base/file.h"
#include "base/name_map.h"
#include "base/reader.h"
#include "base/sort.h"

#include "support.h"

static void allocations_are_zeroed_aligned_and_apart(void **state)
{
    enum { COUNT = 2000 };
    Worker *worker = *state;
    Bytes blocks[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        size_t alignment = (size_t)1 << random_below(&seed, 7);
        size_t size = random_below(&seed, i % 100 ? 200 : 100 * KIB);
        uint8_t *block = arena_alloc(&worker->arena, size, alignment);
        assert_int_equal((uintptr_t)block % alignment, 0);
        for (size_t at = 0; at < size; at++)
            assert_int_equal(block[at], 0);
        blocks[i] = (Bytes){memset(block, (int)(1 + i % 255), size), size};
    }
    for (size_t i = 0; i < COUNT; i++)
        for (size_t at = 0; at < blocks[i].size; at++)
            assert_int_equal(blocks[i].data[at], 1 + i % 255);
}

static bool allocate_array(Worker *worker, void *count)
{
    NEW_ARRAY(&worker->arena, uint64_t, *(size_t *)count);
    return true;
}

static void an_array_whose_size_wraps_is_out_of_memory(void **state)
{
    Worker *worker = *state;
    assert_true(runtime_guard(worker, allocate_array, &(size_t){16}));
    assert_false(worker->runtime->out_of_memory);
    assert_false(runtime_guard(worker, allocate_array, &(size_t){SIZE_MAX / 8 + 2}));
    assert_true(worker->runtime->out_of_memory);
}

static void formatted_text_of_any_length_is_whole(void **state)
{
    Worker *worker = *state;
    for (int width = 1; width < 600; width++) {
        TextBuffer text = {0};
        text_append(&worker->arena, &text, "<", 1);
        text_format(&worker->arena, &text, "%*d>", width, 7);
        assert_int_equal(text.count, width + 2);
        assert_string_equal(text.items, arena_format(&worker->arena, "<%*d>", width, 7));
    }
}

static void a_name_map_keeps_its_values_as_it_grows(void **state)
{
    enum { COUNT = 3000 };
    Worker *worker = *state;
    NameMap map = {0};
    assert_null(name_map_get(&map, "absent", 6));
    // Each key is a prefix of the next, and the first is empty.
    char *keys = (char *)repeat(worker, "k", COUNT);
    for (size_t size = 0; size < COUNT; size++) {
        void **value = name_map_at(&worker->arena, &map, keys, size);
        assert_null(*value);
        *value = keys + size;
    }
    const char *copy = repeat(worker, "k", COUNT);
    for (size_t size = 0; size < COUNT; size++)
        assert_ptr_equal(name_map_get(&map, copy, size), keys + size);
    assert_null(name_map_get(&map, copy, COUNT));
}

static int compare_high_halves(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(*(const uint64_t *)a >> 32, *(const uint64_t *)b >> 32);
}

// The low half of each key is its first position, so a stable sort leaves the whole keys rising.
static void both_sorts_are_stable(void **state)
{
    static const uint32_t varying_bits[] = {0, 0x3, 0xff00, 0x81000001, 0x00ffffff, 0xffffffff};
    Arena *arena = &((Worker *)*state)->arena;
    uint64_t seed = 2;
    for (size_t count = 0; count < 300; count++) {
        uint64_t *keys = NEW_ARRAY(arena, uint64_t, count), *merged = NEW_ARRAY(arena, uint64_t, count);
        uint64_t *radix = NEW_ARRAY(arena, uint64_t, count);
        uint32_t mask = varying_bits[count % COUNT_OF(varying_bits)];
        for (size_t i = 0; i < count; i++)
            keys[i] = merged[i] = radix[i] = (uint64_t)(random_below(&seed, UINT32_MAX) & mask) << 32 | i;
        sort_stable(arena, merged, count, sizeof *merged, compare_high_halves, NULL);
        sort_by_high_half(radix, NEW_ARRAY(arena, uint64_t, count), count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(merged[i], keys[(uint32_t)merged[i]]);
            assert_int_equal(radix[i], merged[i]);
            assert_true(i == 0 || merged[i - 1] < merged[i]);
        }
    }
}

static void a_reader_decodes_both_byte_orders(void **state)
{
    Bytes bytes = unterminated(*state, "\x01\x02\x03\x04\xe5\x8e\x26text", 12);
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        Reader reader = reader_over(bytes, big_endian);
        assert_int_equal(read_uint(&reader, 4), big_endian ? 0x01020304 : 0x04030201);
        assert_int_equal(read_uleb128(&reader), 624485);
        assert_string_equal(read_text(&reader), "text");
        assert_false(reader.overrun || reader.left);
    }
}

static void a_reader_that_overruns_stays_failed(void **state)
{
    Reader reader = reader_over(bytes_of(*state, "abc"), false);
    assert_int_equal(read_uint(&reader, 4), 0);
    assert_int_equal(read_uint(&reader, 1), 0);
    assert_true(reader.overrun);

    reader = reader_over(bytes_of(*state, "no terminator"), false);
    assert_string_equal(read_text(&reader), "");
    assert_true(reader.overrun);

    reader = reader_over(bytes_of(*state, repeat(*state, "\xff", 30)), false);
    assert_int_equal(read_uleb128(&reader), UINT64_MAX);
    assert_true(reader.overrun);
}

static void a_range_that_wraps_does_not_fit(void **state)
{
    (void)state;
    assert_true(range_fits(4, 6, 10) && range_fits(10, 0, 10));
    assert_false(range_fits(4, 7, 10) || range_fits(11, 0, 10));
    assert_false(range_fits(2, UINT64_MAX, 10) || range_fits(UINT64_MAX, 2, 10));
}

static void paths_are_split_and_joined(void **state)
{
    Arena *arena = &((Worker *)*state)->arena;
    assert_string_equal(path_base_name("a/b/c.o"), "c.o");
    assert_string_equal(path_directory(arena, "a/b/c.o"), "a/b");
    assert_string_equal(path_directory(arena, "c.o"), ".");
    assert_string_equal(path_join(arena, path_directory(arena, "/c.o"), "d.o"), "/d.o");
    assert_string_equal(path_join(arena, "a", "b/c.o"), "a/b/c.o");
    assert_string_equal(path_join(arena, "a", "/c.o"), "/c.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(allocations_are_zeroed_aligned_and_apart),
        WORKER_TEST(an_array_whose_size_wraps_is_out_of_memory),
        WORKER_TEST(formatted_text_of_any_length_is_whole),
        WORKER_TEST(a_name_map_keeps_its_values_as_it_grows),
        WORKER_TEST(both_sorts_are_stable),
        WORKER_TEST(a_reader_decodes_both_byte_orders),
        WORKER_TEST(a_reader_that_overruns_stays_failed),
        WORKER_TEST(a_range_that_wraps_does_not_fit),
        WORKER_TEST(paths_are_split_and_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
