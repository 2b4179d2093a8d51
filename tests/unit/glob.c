#include "script/glob.h"

#include "script_support.h"

#include <fnmatch.h>

static bool matches(Worker *worker, const char *pattern, const char *text)
{
    Glob glob = glob_compile(&worker->arena, (const char *)bytes_of(worker, pattern).data, strlen(pattern));
    return glob_match(&glob, (const char *)bytes_of(worker, text).data, strlen(text));
}

static void simple_forms_are_recognised(void **state)
{
    static const struct {
        const char *pattern, *literal;
        GlobKind kind;
    } cases[] = {
        {"", "", GLOB_EXACT},       {".text", ".text", GLOB_EXACT}, {"a\\*b", "a*b", GLOB_EXACT},
        {"a.*", "a.", GLOB_PREFIX}, {"a\\?**", "a?", GLOB_PREFIX},  {"**", "", GLOB_ALL},
        {"a*b", "a", GLOB_GENERAL}, {"[ab]", "", GLOB_GENERAL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Glob glob = glob_compile(&((Worker *)*state)->arena, cases[i].pattern, strlen(cases[i].pattern));
        assert_int_equal(glob.kind, cases[i].kind);
        assert_int_equal(glob.literal_size, strlen(cases[i].literal));
        assert_memory_equal(glob.literal, cases[i].literal, glob.literal_size);
    }
}

static void unfinished_syntax_stands_for_itself(void **state)
{
    assert_true(matches(*state, "a[b", "a[b"));
    assert_true(matches(*state, "*[]", "operator[]"));
    assert_true(matches(*state, "a\\", "a\\"));
    assert_false(matches(*state, "a[b", "ab"));
}

static void many_stars_do_not_backtrack_exponentially(void **state)
{
    Worker *worker = *state;
    const char *pattern = arena_format(&worker->arena, "%sb", repeat(worker, "*a", 100));
    assert_false(matches(worker, pattern, repeat(worker, "a", 2000)));
}

static void agrees_with_fnmatch(void **state)
{
    static const char *const pieces[] = {"a",    "b",    "c",      "*",    "*",     "?",
                                         "\\*",  "\\a",  "]",      "[ab]", "[a-c]", "[!a]",
                                         "[^b]", "[]a]", "[\\]*]", "[a-]", "-",     "/"};
    static const char letters[] = "aaabbc*]-/";
    Worker *worker = *state;
    uint64_t seed = 1;
    uint32_t matched = 0;
    for (int round = 0; round < 100000; round++) {
        TextBuffer pattern = {0};
        for (uint32_t count = 1 + random_below(&seed, 5); count; count--)
            text_format(&worker->arena, &pattern, "%s", pieces[random_below(&seed, COUNT_OF(pieces))]);
        char text[8] = {0};
        for (uint32_t size = random_below(&seed, 6); size--;)
            text[size] = letters[random_below(&seed, strlen(letters))];
        bool expected = fnmatch(pattern.items, text, 0) == 0;
        if (matches(worker, pattern.items, text) != expected)
            fail_msg("%s against %s", pattern.items, text);
        matched += expected;
    }
    assert_in_range(matched, 2000, 50000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(simple_forms_are_recognised),
        WORKER_TEST(unfinished_syntax_stands_for_itself),
        WORKER_TEST(many_stars_do_not_backtrack_exponentially),
        WORKER_TEST(agrees_with_fnmatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
