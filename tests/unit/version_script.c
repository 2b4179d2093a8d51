#include "script/version_script.h"

#include "script_support.h"

static VersionMatcher *compile(Worker *worker, const char *text)
{
    VersionScript *script = NEW(&worker->arena, VersionScript);
    if (!version_script_parse(worker, script, "v.map", bytes_of(worker, text)))
        fail_msg("%s", take_error(worker));
    return version_matcher_compile(&worker->arena, script);
}

static uint32_t match(Worker *worker, VersionMatcher *matcher, const char *name)
{
    return version_match(matcher, (const char *)bytes_of(worker, name).data, strlen(name), &worker->arena,
                         &(VersionScratch){0});
}

static void precedence(void **state)
{
    static const struct {
        const char *script;
        uint32_t result;
    } cases[] = {
        {"A { bar; };", VERSION_NO_MATCH},
        {"A { foo; }; B { f*; };", 0},
        {"A { global: f*; local: foo; };", VERSION_LOCAL},
        {"A { foo; }; B { foo; };", 0},
        {"A { local: foo; global: foo; };", 0},
        {"A { f*; }; B { *; };", 0},
        {"A { *; }; B { local: f?o; };", VERSION_LOCAL},
        {"A { global: f*; local: fo*; };", 0},
        {"A { f*; }; B { local: fo*; };", 0},
        {"A { fo*; }; B { *o; };", 1},
        {"A { *; }; B { *; };", 1},
        {"{ global: *; local: *; };", 0},
        {"{ global: \"f*\"; local: *; };", VERSION_LOCAL},
        {"A { f*; }; B { extern \"C++\" { foo }; }; C { f*; };", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (match(*state, compile(*state, cases[i].script), "foo") != cases[i].result)
            fail_msg("%s", cases[i].script);
}

static const char library[] = "\xEF\xBB\xBF# comment\r\n"
                              "A { global: plain; /* c */ extern \"C++\" { ns::*; \"f(int, char)\";\r\n"
                              "  extern \"C\" { _Z1gv; } }; local: *; };\r\n"
                              "B.1 { global; extern; missing; local: unseen; } A;\r\n"
                              "C {} B.1 A;\r\n";

static void languages_and_keywords(void **state)
{
    Worker *worker = *state;
    VersionMatcher *matcher = compile(worker, library);
    assert_int_equal(match(worker, matcher, "plain"), 0);
    assert_int_equal(match(worker, matcher, "_ZN2ns1fEv"), 0);
    assert_int_equal(match(worker, matcher, "_Z1fic"), 0);
    assert_int_equal(match(worker, matcher, "_Z1fi"), VERSION_LOCAL);
    assert_int_equal(match(worker, matcher, "_Z1gv"), 0);
    assert_int_equal(match(worker, matcher, "global"), 1);
    assert_int_equal(match(worker, matcher, "extern"), 1);
    VersionPatternList unmatched = version_matcher_unmatched(&worker->arena, matcher);
    assert_int_equal(unmatched.count, 1);
    assert_string_equal(unmatched.items[0]->text, "missing");

    VersionScratch scratch = {0};
    assert_int_equal(version_match_in_node(matcher, 0, true, "global", 6, &worker->arena, &scratch),
                     VERSION_LOCAL);
    assert_int_equal(version_match_in_node(matcher, 1, true, "plain", 5, &worker->arena, &scratch),
                     VERSION_NO_MATCH);
}

static void nodes_keep_their_parents(void **state)
{
    VersionScript script = {0};
    assert_true(version_script_parse(*state, &script, "v.map", bytes_of(*state, library)));
    assert_int_equal(version_script_find_node(&script, "C", 1), 2);
    assert_int_equal(version_script_find_node(&script, "B", 1), VERSION_NO_MATCH);
    assert_int_equal(script.nodes.items[2].parents.count, 2);
    assert_memory_equal(script.nodes.items[2].parents.items, ((uint32_t[]){1, 0}), 2 * sizeof(uint32_t));
}

static void only_stars_are_uniform(void **state)
{
    uint32_t result = 0;
    assert_true(version_matcher_is_uniform(compile(*state, "{ local: *; };"), &result));
    assert_int_equal(result, VERSION_LOCAL);
    assert_true(version_matcher_is_uniform(compile(*state, ""), &result));
    assert_int_equal(result, VERSION_NO_MATCH);
    assert_false(version_matcher_is_uniform(compile(*state, "{ a*; };"), &result));
}

static void dynamic_lists(void **state)
{
    Worker *worker = *state;
    VersionScript list = {0};
    assert_true(
        dynamic_list_parse(worker, &list, "list", bytes_of(worker, "{ a; }; { extern \"C++\" { f*; }; };")));
    dynamic_list_add(&worker->arena, &list, "b?");
    VersionMatcher *matcher = version_matcher_compile(&worker->arena, &list);
    assert_int_equal(match(worker, matcher, "a"), 0);
    assert_int_equal(match(worker, matcher, "_Z1fv"), 0);
    assert_int_equal(match(worker, matcher, "b1"), 0);
    assert_int_equal(match(worker, matcher, "b"), VERSION_NO_MATCH);
    assert_false(dynamic_list_parse(worker, &list, "list", bytes_of(worker, "{ local: a; };")));
    assert_contains(take_error(worker), "list:1:3: a dynamic list cannot have local symbols");
}

static void mistakes_are_named(void **state)
{
    Worker *worker = *state;
    const char *cases[][2] = {
        {"A {}; {};", "1:7: an anonymous version"},
        {"{}; A {};", "1:5: an anonymous version"},
        {"A {}; A {};", "1:7: version 'A' is already defined"},
        {"A {} A;", "1:6: version 'A' depends on 'A'"},
        {"A {}\nB {};", "2:1: expected ';', found 'B'"},
        {"A { a b };", "1:7: expected ';', found 'b'"},
        {"A {}; }", "1:7: expected a version name"},
        {"{ extern \"Ada\" {}; };", "\"Ada\" is not supported"},
        {arena_format(&worker->arena, "{%s", repeat(worker, "extern \"C\" {", 100000)),
         "more than 32 levels"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(
            version_script_parse(worker, &(VersionScript){0}, "v.map", bytes_of(worker, cases[i][0])));
        assert_contains(take_error(worker), cases[i][1]);
    }
}

static void damaged_text_gives_a_matcher_or_one_error(void **state)
{
    Worker *worker = *state;
    uint64_t seed = 2;
    for (int round = 0; round < 10000; round++) {
        VersionScript script = {0};
        worker->diagnostics.count = 0;
        if (version_script_parse(worker, &script, "v.map", mutate(worker, &seed, library))) {
            uint32_t result = match(worker, version_matcher_compile(&worker->arena, &script), "_ZN2ns1fEv");
            assert_true(result < script.nodes.count || result >= VERSION_LOCAL);
        } else {
            assert_true(starts_with(take_error(worker), "v.map:"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(precedence),
        WORKER_TEST(languages_and_keywords),
        WORKER_TEST(nodes_keep_their_parents),
        WORKER_TEST(only_stars_are_uniform),
        WORKER_TEST(dynamic_lists),
        WORKER_TEST(mistakes_are_named),
        WORKER_TEST(damaged_text_gives_a_matcher_or_one_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
