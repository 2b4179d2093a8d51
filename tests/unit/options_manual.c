// Checks that docs/options.md matches the option table. Given a path, writes the manual there instead.
#include "base/file.h"
#include "options/help.h"

#include <stdlib.h>

#include <cmocka.h>

static void manual_is_current(void **state)
{
    Worker *worker = *state;
    TextBuffer manual = {0};
    options_write_manual(&worker->arena, &manual);
    // A compiler cache may make __FILE__ relative, so the folder that tests/run names comes first.
    const char *root = getenv("ROOT");
    if (!root)
        root = path_join(&worker->arena, path_directory(&worker->arena, __FILE__), "../..");
    const char *path = path_join(&worker->arena, root, "docs/options.md");
    MappedFile file;
    assert_int_equal(file_open(worker, path, &file), 0);
    if (file.bytes.size != manual.count || memcmp(file.bytes.data, manual.items, manual.count) != 0)
        fail_msg("out of date; run: build/unit/options_manual docs/options.md");
}

int main(int argc, char **argv)
{
    Runtime runtime;
    runtime_init(&runtime);
    int status;
    if (argc == 2) {
        TextBuffer manual = {0};
        options_write_manual(&runtime.main.arena, &manual);
        status = !file_write_text(&runtime.main, argv[1], &manual, 1);
    } else {
        const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(manual_is_current, &runtime.main)};
        status = cmocka_run_group_tests(tests, NULL, NULL);
    }
    runtime_destroy(&runtime);
    return status;
}
