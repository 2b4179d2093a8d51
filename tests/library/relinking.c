// Incremental links through the library. The folder has main.o, and seven.o and eight.o, which define
// value().
#include "support.h"

#include <sys/stat.h>
#include <unistd.h>

static const veld_toolchain toolchain = {sizeof toolchain};
static const veld_input inputs[] = {{VELD_INPUT_FILE, "main.o"}, {VELD_INPUT_FILE, "value.o"}};

static veld_link_options program(uint32_t flags)
{
    return (veld_link_options){sizeof(veld_link_options), .inputs = inputs, .input_count = COUNT_OF(inputs),
                               .output = "app",           .flags = flags,   .toolchain = &toolchain};
}

static void use_object(const char *path)
{
    unlink("value.o");
    CHECK(link(path, "value.o") == 0);
}

static void check_outcome(veld_link_options options, veld_relink_kind kind, const char *reason)
{
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_OK);
    const veld_relink *relink = veld_result_relink(result);
    CHECK(relink && relink->kind == kind && (relink->bytes_written != 0) == (kind == VELD_RELINK_PATCHED));
    CHECK(reason ? relink->reason && strstr(relink->reason, reason) : !relink->reason);
    veld_result_free(result);
}

static void check_state(const veld_input *source)
{
    const veld_file *file, *app;
    veld_result *result, *app_result;
    struct stat status;
    CHECK(veld_read(source, &file, &result) == VELD_OK && file->format == VELD_FORMAT_STATE);
    CHECK(veld_read(&(veld_input){.name = "app"}, &app, &app_result) == VELD_OK && !app->state);
    CHECK(file->state->output_size == app->size && same(file->dependencies[0], app->dependencies[0]));
    CHECK(stat("value.o", &status) == 0);

    // The state knows where the object's code went: that is where the program has its function.
    const veld_symbol *function = NULL;
    for (size_t i = 0; i < app->symbol_count; i++)
        function = same(app->symbols[i]->name, "value") ? app->symbols[i] : function;
    unsigned found = 0;
    for (size_t i = 0; function && i < file->state->input_count; i++) {
        const veld_state_input *input = file->state->inputs[i];
        for (size_t j = 0; j < input->contribution_count; j++) {
            const veld_contribution *part = input->contributions[j];
            if (!same(part->section->name, ".text") ||
                function->value - part->section->address - part->offset >= part->size)
                continue;
            CHECK(same(input->path, "value.o") && !input->member && input->size == (uint64_t)status.st_size);
            CHECK(part->section->capacity >= part->section->size);
            found++;
        }
    }
    CHECK(found == 1);
    veld_result_free(result);
    veld_result_free(app_result);
}

static int count_down(void *context, const char *stage)
{
    (void)stage;
    return --*(int *)context == 0;
}

static void edit_and_relink(unsigned round)
{
    use_object(round % 2 ? "seven.o" : "eight.o");
    veld_link_options options = program(VELD_LINK_INCREMENTAL);
    CHECK(veld_link(&options, NULL) == VELD_OK);
}

int main(int argc, char **argv)
{
    (void)argv;
    veld_link_options options = program(0);
    veld_result *result;
    use_object("seven.o");
    CHECK(veld_link(&options, &result) == VELD_OK && !veld_result_relink(result) &&
          !veld_result_relink(NULL));
    veld_result_free(result);

    options = program(VELD_LINK_INCREMENTAL);
    check_outcome(options, VELD_RELINK_FULL, "no state");
    check_outcome(options, VELD_RELINK_REUSED, NULL);
    use_object("eight.o");
    check_outcome(options, VELD_RELINK_PATCHED, NULL);
    check_outcome(program(VELD_LINK_INCREMENTAL | VELD_LINK_TO_MEMORY), VELD_RELINK_FULL, "in memory");

    check_state(&(veld_input){.name = "app.veld"});
    veld_input copy = in_memory("app.veld", "copy");
    char *block = malloc(copy.size + 1);
    check_state(
        &(veld_input){VELD_INPUT_FILE, "unaligned", memcpy(block + 1, copy.data, copy.size), copy.size});
    free(block);
    free((void *)copy.data);

    // A relink that is cancelled, wherever that happens, leaves the old program and a state that still works.
    use_object("seven.o");
    veld_input old = in_memory("app", "app");
    for (int stages = 1;; stages++) {
        int left = stages;
        options.host = &(veld_host){sizeof(veld_host), &left, count_down};
        veld_status status = veld_link(&options, &result);
        const veld_relink *relink = veld_result_relink(result);
        CHECK(left ? status == VELD_OK && relink->kind == VELD_RELINK_PATCHED && stages > 1
                   : status == VELD_CANCELLED && !relink && has_contents("app", old.data, old.size));
        veld_result_free(result);
        if (left)
            break;
    }
    free((void *)old.data);

    check_for_leaks(edit_and_relink, 41, argc > 1);
    return 0;
}
