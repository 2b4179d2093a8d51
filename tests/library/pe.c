// usage: pe plain|sanitized
// Links for Windows in memory, whose outputs must equal the command's. The first input chooses the format.
#include "support.h"

enum { START, FOLDER, VALUE, ARCHIVE, INPUT_COUNT };

static veld_input inputs[INPUT_COUNT];

static void check_output(veld_link_options options, const char *expected)
{
    options.struct_size = sizeof options;
    options.inputs = inputs;
    options.input_count = INPUT_COUNT;
    options.flags |= VELD_LINK_TO_MEMORY;
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_OK && !veld_result_diagnostic(result, 0));
    size_t size;
    const void *bytes = veld_result_output(result, &size);
    CHECK(has_contents(expected, bytes, size));
    veld_result_free(result);
}

static void link_each_way(unsigned round)
{
    check_output((veld_link_options){.threads = 1 + round % 4}, "program.exe");
    check_output((veld_link_options){.arguments = WORDS("-e", "mainCRTStartup"),
                                     .output = "value.dll",
                                     .kind = VELD_OUTPUT_SHARED_LIBRARY,
                                     .flags = VELD_LINK_STRIP},
                 "expected/value.dll");
    veld_result *result;
    CHECK(veld_link(&(veld_link_options){sizeof(veld_link_options), NULL, inputs, 1}, &result) ==
          VELD_FAILED);
    const veld_diagnostic *first = veld_result_diagnostic(result, 0);
    CHECK(first && same(first->code, "undefined-symbol") && same(first->subject, "value"));
    veld_result_free(result);
}

static int cancel_at_write(void *context, const char *stage)
{
    (void)context;
    return same(stage, "write");
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    inputs[START] = in_memory("start.o", "memory/start.o");
    inputs[FOLDER] = (veld_input){VELD_INPUT_DIRECTORY, "memory"};
    inputs[VALUE] = (veld_input){VELD_INPUT_LIBRARY, "value"};
    inputs[ARCHIVE] = in_memory("libvalue.a", "memory/libvalue.a");
    inputs[ARCHIVE].kind = VELD_INPUT_UNLISTED;

    link_each_way(1);
    veld_host host = {sizeof host, .progress = cancel_at_write};
    CHECK(veld_link(&(veld_link_options){sizeof(veld_link_options), NULL, inputs, INPUT_COUNT, .host = &host},
                    NULL) == VELD_CANCELLED);
    if (same(argv[1], "plain"))
        check_for_leaks(link_each_way, 8, false);
    for (size_t i = 0; i < INPUT_COUNT; i++)
        free((void *)inputs[i].data);
    return 0;
}
