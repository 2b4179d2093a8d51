// Checks that docs/options.md and docs/veld.1 match the option table. Given the path of the first, writes
// both instead.
#include "base/file.h"
#include "options/help.h"

#include <cmocka.h>
#include <stdlib.h>

static const struct {
    const char *name;
    void (*write)(Arena *arena, TextBuffer *out);
} manuals[] = {{"options.md", options_write_manual}, {"veld.1", options_write_man_page}};

static void manuals_are_current(void **state)
{
    Worker *worker = *state;
    // A compiler cache may make __FILE__ relative, so the folder that tests/run names comes first.
    const char *root = getenv("ROOT");
    if (!root)
        root = path_join(&worker->arena, path_directory(&worker->arena, __FILE__), "../..");
    const char *folder = path_join(&worker->arena, root, "docs");
    for (size_t i = 0; i < COUNT_OF(manuals); i++) {
        TextBuffer manual = {0};
        manuals[i].write(&worker->arena, &manual);
        MappedFile file;
        assert_int_equal(file_open(worker, path_join(&worker->arena, folder, manuals[i].name), &file), 0);
        if (file.bytes.size != manual.count || memcmp(file.bytes.data, manual.items, manual.count) != 0)
            fail_msg("%s is out of date; run: build/unit/options_manual docs/options.md", manuals[i].name);
    }
}

static bool write_manuals(Worker *worker, const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(manuals); i++) {
        TextBuffer manual = {0};
        manuals[i].write(&worker->arena, &manual);
        if (!file_write_text(worker, path_join(&worker->arena, folder, manuals[i].name), &manual, 1))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    Runtime runtime;
    runtime_init(&runtime);
    int status;
    if (argc == 2) {
        status = !write_manuals(&runtime.main, path_directory(&runtime.main.arena, argv[1]));
    } else {
        const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(manuals_are_current, &runtime.main)};
        status = cmocka_run_group_tests(tests, NULL, NULL);
    }
    runtime_destroy(&runtime);
    return status;
}
