// usage: macho plain|sanitized
// Mach-O links in memory, whose outputs must equal the command's.
#include "support.h"

#include <pthread.h>

#define TARGET "-arch", "arm64", "-platform_version", "macos", "13.0", "13.0"

enum { MAIN, FOLDER, VALUE, ARCHIVE, SYSTEM, STUB, INPUT_COUNT };

static veld_input inputs[INPUT_COUNT];

static void check_output(veld_link_options options, const char *expected)
{
    options.struct_size = sizeof options;
    options.inputs = inputs;
    options.input_count = options.kind == VELD_OUTPUT_RELOCATABLE ? SYSTEM : INPUT_COUNT;
    options.output = "exe";
    options.flags |= VELD_LINK_TO_MEMORY;
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_OK && !veld_result_diagnostic(result, 0));
    size_t size;
    const void *bytes = veld_result_output(result, &size);
    CHECK(has_contents(expected, bytes, size));
    const veld_relink *relink = veld_result_relink(result);
    CHECK(options.flags & VELD_LINK_INCREMENTAL ? relink && relink->kind == VELD_RELINK_FULL : !relink);
    veld_result_free(result);
}

static void check_failure(void)
{
    veld_link_options options = {sizeof options,   WORDS(TARGET, "-arch", "x86_64"), inputs, 1, "exe",
                                 .program = "ld64"};
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_FAILED);
    const veld_diagnostic *first = veld_result_diagnostic(result, 0);
    CHECK(first && same(first->code, "undefined-symbol") && same(first->subject, "_printf"));
    CHECK(says(result, "memory/main.o") && says(result, "in the link for x86_64"));
    veld_result_free(result);
}

static void link_each_way(unsigned round)
{
    uint32_t threads = 1 + round % 4;
    check_output((veld_link_options){.arguments = WORDS("-flavor", "darwin", TARGET), .threads = threads},
                 "thin");
    veld_link_options options = {.arguments = WORDS(TARGET, "-arch", "x86_64"),
                                 .flags = VELD_LINK_INCREMENTAL,
                                 .threads = threads,
                                 .program = "ld64.veld"};
    check_output(options, "universal");
    options.arguments = WORDS(TARGET);
    options.kind = VELD_OUTPUT_RELOCATABLE;
    check_output(options, "joined");
    options.kind = VELD_OUTPUT_SHARED_LIBRARY;
    options.flags = VELD_LINK_STRIP;
    check_output(options, "library");
    check_failure();
}

static void *link_on_thread(void *unused)
{
    for (unsigned round = 0; round < 4; round++)
        link_each_way(round);
    return unused;
}

static int count_down(void *context, const char *stage)
{
    (void)stage;
    return (*(int *)context)-- == 0;
}

static void cancel_at_each_stage(const char *const *arguments)
{
    for (int stages = 0;; stages++) {
        int left = stages;
        veld_host host = {sizeof host, &left, .progress = count_down};
        veld_link_options options = {sizeof options, arguments,     inputs,           INPUT_COUNT,
                                     "cancelled",    .host = &host, .program = "ld64"};
        veld_status status = veld_link(&options, NULL);
        CHECK(status == (left < 0 ? VELD_CANCELLED : VELD_OK));
        CHECK((remove("cancelled") == 0) == (status == VELD_OK));
        if (status == VELD_OK) {
            CHECK(stages > 1);
            return;
        }
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    inputs[MAIN] = in_memory("main.o", "memory/main.o");
    inputs[FOLDER] = (veld_input){VELD_INPUT_DIRECTORY, "memory"};
    inputs[VALUE] = (veld_input){VELD_INPUT_LIBRARY, "value"};
    inputs[ARCHIVE] = in_memory("libvalue.a", "memory/libvalue.a");
    inputs[SYSTEM] = (veld_input){VELD_INPUT_LIBRARY, "System"};
    inputs[STUB] = in_memory("libSystem.tbd", "memory/libSystem.tbd");
    inputs[ARCHIVE].kind = inputs[STUB].kind = VELD_INPUT_UNLISTED;

    cancel_at_each_stage(WORDS(TARGET));
    cancel_at_each_stage(WORDS(TARGET, "-arch", "x86_64"));
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, link_on_thread, NULL) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    if (same(argv[1], "plain"))
        check_for_leaks(link_each_way, 8, false);
    for (size_t i = 0; i < INPUT_COUNT; i++)
        free((void *)inputs[i].data);
    return 0;
}
