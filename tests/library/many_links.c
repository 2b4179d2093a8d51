// usage: many_links at-once | in-a-row COUNT [sanitized] | short-of-memory
// The folder has main.o, value.o, padding.o and `expected`, which `veld link` made of all three.
#include "support.h"

#include <pthread.h>
#include <sys/resource.h>

static const veld_toolchain toolchain = {sizeof toolchain};
static const veld_input inputs[] = {
    {VELD_INPUT_FILE, "main.o"}, {VELD_INPUT_FILE, "value.o"}, {VELD_INPUT_FILE, "padding.o"}};

static veld_link_options program(const char *output, uint32_t threads)
{
    return (veld_link_options){sizeof(veld_link_options), .inputs = inputs,   .input_count = COUNT_OF(inputs),
                               .output = output,          .threads = threads, .toolchain = &toolchain};
}

// The outputs share a folder, and are large enough that each link reuses the last one's file.
static void *link_repeatedly(void *name)
{
    veld_input expected = in_memory("expected", "");
    for (uint32_t round = 0; round < 6; round++) {
        veld_link_options options = program(name, 1 + round % 3);
        CHECK(veld_link(&options, NULL) == VELD_OK && has_contents(name, expected.data, expected.size));
    }
    free((void *)expected.data);
    return NULL;
}

static void link_at_once(void)
{
    static char names[8][2] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    pthread_t threads[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK(pthread_create(&threads[i], NULL, link_repeatedly, names[i]) == 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        pthread_join(threads[i], NULL);
}

static int cancel_at_write(void *context, const char *stage)
{
    (void)context;
    return same(stage, "write");
}

// Links end in each of the ways that they can. Most are small, to be quick.
static void link_once(unsigned round)
{
    veld_link_options options = {sizeof options, .inputs = &inputs[1], .input_count = 1, .output = "small.so",
                                 .kind = VELD_OUTPUT_SHARED_LIBRARY};
    veld_host host = {sizeof host, .progress = cancel_at_write};
    const char *const *missing = WORDS("missing.o"), *const *duplicate = WORDS("value.o");
    veld_status expected = VELD_OK;
    switch (round % 20) {
    case 0:
        options = program("large", 2);
        break;
    case 1:
        options.arguments = missing;
        expected = VELD_FAILED;
        break;
    case 2:
        options.arguments = duplicate;
        expected = VELD_FAILED;
        break;
    case 3:
        options.host = &host;
        expected = VELD_CANCELLED;
        break;
    case 4:
        options.kind = VELD_OUTPUT_STATIC_LIBRARY;
        break;
    default:
        options.flags = round % 2 ? VELD_LINK_TO_MEMORY : 0;
    }
    CHECK(veld_link(&options, NULL) == expected);
}

static void link_short_of_memory(void)
{
    struct rlimit unlimited;
    CHECK(getrlimit(RLIMIT_AS, &unlimited) == 0);
    size_t files = count_entries("."), descriptors = count_entries("/proc/self/fd"), refusals = 0;
    for (size_t room = 0;; room += 1 << 18, refusals++) {
        CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){address_space_bytes() + room, unlimited.rlim_max}) == 0);
        veld_link_options options = program("starved", 1);
        veld_status status = veld_link(&options, NULL);
        CHECK(setrlimit(RLIMIT_AS, &unlimited) == 0 && count_entries("/proc/self/fd") == descriptors);
        if (status == VELD_OK)
            break;
        CHECK(status == VELD_OUT_OF_MEMORY && count_entries(".") == files);
    }
    veld_input expected = in_memory("expected", "");
    CHECK(refusals && has_contents("starved", expected.data, expected.size));
    free((void *)expected.data);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    if (same(argv[1], "at-once"))
        link_at_once();
    else if (same(argv[1], "short-of-memory"))
        link_short_of_memory();
    else
        check_for_leaks(link_once, (unsigned)strtoul(argv[2], NULL, 10), argc > 3);
    return 0;
}
