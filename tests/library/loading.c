// usage: loading COUNT [sanitized]
// Loads the objects that behaviour/library/loading.sh compiles.
#include "support.h"

#include <pthread.h>
#include <sys/mman.h>

static char events[256];

static void note(const char *event)
{
    strncat(events, event, sizeof events - strlen(events) - 1);
}

static bool happened(const char *expected)
{
    bool matches = same(events, expected);
    if (!matches)
        fprintf(stderr, "the events were: %s\n", events);
    events[0] = 0;
    return matches;
}

static long twice(long value)
{
    return 2 * value;
}

// Two blocks that are too far apart for any image to reach both with 32 bits.
static struct {
    long number;
    double real;
    long (*function)(long);
    char bytes[8];
} *far_low, *far_high;

static void *resolve(void *context, const char *name)
{
    CHECK(context == events);
    return same(name, "note")   ? (void *)note
           : same(name, "low")  ? (void *)far_low
           : same(name, "high") ? (void *)far_high
           : same(name, "labs") ? (void *)twice
                                : NULL;
}

static veld_status try_load(const char *const *arguments, uint32_t flags, veld_image **image,
                            veld_result **result)
{
    veld_link_options options = {sizeof options, arguments};
    veld_load_options load = {sizeof load, flags, events, resolve};
    return veld_load(&options, &load, image, result);
}

static veld_image *load(const char *const *arguments)
{
    veld_image *image;
    veld_result *result;
    if (try_load(arguments, 0, &image, &result) != VELD_OK)
        fprintf(stderr, "%s\n", veld_result_diagnostic(result, 0)->text);
    veld_result_free(result);
    CHECK(image && !count_mappings(" rwx"));
    return image;
}

static long call(const veld_image *image, const char *name)
{
    long (*function)(void) = (long (*)(void))veld_image_symbol(image, name);
    CHECK(function != NULL);
    return function();
}

static void reaches_far_symbols(const char *object)
{
    *far_low = (__typeof__(*far_low)){5, 1.5, twice, "abc"};
    *far_high = (__typeof__(*far_high)){700, 2.5, twice, "xyz"};
    veld_image *image = load(WORDS(object));
    CHECK(call(image, "sum") == 705 && call(image, "product") == 15 && call(image, "indirect") == 1420);
    CHECK(call(image, "where") == (long)far_high->bytes - (long)far_low &&
          call(image, "from_callback") == -6);
    CHECK(call(image, "change") == 1 && far_low->number == 6 && far_high->number == 9);
    CHECK(same(far_low->bytes, "Abc") && same(far_high->bytes, "xyb"));
    veld_unload(image);
}

static void reaches_with_any_instruction(void)
{
    far_low->number = 5, far_high->number = 700;
    veld_image *image = load(WORDS("instructions.o"));
    CHECK(call(image, "every_form") == 0);
    veld_unload(image);
}

static void finds_its_own_symbols(void)
{
    veld_input input = in_memory("symbols.o", "symbols.o");
    veld_link_options options = {sizeof options, WORDS("--entry=hidden"), &input, 1};
    veld_image *image, *second = NULL;
    CHECK(veld_load(&options, NULL, &image, NULL) == VELD_OK &&
          veld_load(&options, NULL, &second, NULL) == VELD_OK);
    free(memset((void *)input.data, 0, input.size));
    CHECK(call(image, "chosen") == 2 && call(image, "calls_chosen") == 4);
    CHECK(!veld_image_symbol(image, "hidden") && !veld_image_symbol(image, "absent") &&
          !veld_image_symbol(image, "puts"));
    CHECK(((long (*)(void))veld_image_entry(image))() == 9);
    *(long *)veld_image_symbol(image, "counter") += 10;
    CHECK(call(image, "count") == 12 && call(second, "count") == 2);
    veld_unload(image);
    CHECK(call(second, "count") == 3);
    veld_unload(second);
}

static void runs_constructors_and_destructors(void)
{
    veld_image *image = load(WORDS("lifetime.o", "-lstdc++"));
    CHECK(happened("first second object ") && call(image, "catches") == 42);
    veld_unload(image);
    CHECK(happened("atexit ~object last "));
    // With the C library named, its own atexit() is linked in.
    veld_unload(load(WORDS("lifetime.o", "-lstdc++", "-lc")));
    CHECK(happened("first second object atexit ~object last "));
}

typedef struct {
    veld_image *image;
    pthread_barrier_t step;
} Meeting;

static void *use_thread_locals(void *context)
{
    Meeting *meeting = context;
    pthread_barrier_wait(&meeting->step);
    CHECK(call(meeting->image, "bump") == 41);
    CHECK(call(meeting->image, "bump") == 43);
    CHECK(*(long *)veld_image_symbol(meeting->image, "slot") == 42 &&
          call(meeting->image, "make_object") == 1);
    pthread_barrier_wait(&meeting->step);
    pthread_barrier_wait(&meeting->step);
    return NULL;
}

// The thread is older than the image, and outlives the call to unload it.
static void gives_each_thread_its_own(const char *object)
{
    Meeting meeting;
    pthread_t thread;
    pthread_barrier_init(&meeting.step, NULL, 2);
    CHECK(pthread_create(&thread, NULL, use_thread_locals, &meeting) == 0);
    meeting.image = load(WORDS(object, "-lstdc++"));
    CHECK(call(meeting.image, "bump") == 41);
    pthread_barrier_wait(&meeting.step);
    pthread_barrier_wait(&meeting.step);
    CHECK(*(long *)veld_image_symbol(meeting.image, "slot") == 41);
    veld_unload(meeting.image);
    CHECK(happened("") && count_mappings("memfd:veld"));
    pthread_barrier_wait(&meeting.step);
    pthread_join(thread, NULL);
    CHECK(happened("~local ") && !count_mappings("memfd:veld"));
}

static void check_refuses(const char *const *arguments, const char *message)
{
    veld_image *image;
    veld_result *result;
    CHECK(try_load(arguments, 0, &image, &result) == VELD_FAILED && !image);
    check(says(result, message), veld_result_diagnostic(result, 0)->text, message, __LINE__);
    veld_result_free(result);
}

static void refuses_what_it_cannot_load(void)
{
    check_refuses(WORDS("lifetime.o", "-lstdc++", "--wrap=note"), "undefined symbol: __wrap_note");
    check_refuses(WORDS("symbols.o", "symbols.o"), "duplicate symbol");
    check_refuses(WORDS("unreachable.o"), "cannot reach its address");
    check_refuses(WORDS("symbols.o", "-pie"), "cannot be loaded");
    check_refuses(WORDS("symbols.o", "-r"), "-r cannot be used");
    check_refuses(WORDS("symbols.o", "-Tplaced.ld"), "addresses of its own");
    check_refuses(WORDS("writable-code.o"), "both writable and executable");
    CHECK(happened(""));
    veld_image *image;
    CHECK(veld_load(&(veld_link_options){sizeof(veld_link_options), .output = "a"}, NULL, &image, NULL) ==
          VELD_INVALID_CALL);
}

static void load_once(unsigned round)
{
    static const char objects[][16] = {"symbols.o", "locals-pic.o", "locals-pie.o", "unreachable.o"};
    veld_image *image;
    bool needs_library = round % 16 == 1 || round % 16 == 2;
    const char *object = objects[round % 16 < COUNT_OF(objects) ? round % 16 : 0];
    veld_status status = try_load(WORDS(object, needs_library ? "-lstdc++" : NULL),
                                  round % 2 ? VELD_LOAD_DEBUG : 0, &image, NULL);
    CHECK(status == (round % 16 == 3 ? VELD_FAILED : VELD_OK));
    veld_unload(image);
}

int main(int argc, char **argv)
{
    const size_t span = (size_t)16 << 30;
    char *space = mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(argc > 1 && space != MAP_FAILED);
    far_low = (void *)(space + span / 4);
    far_high = (void *)(space + span / 4 * 3);
    CHECK(mprotect(far_low, 4096, PROT_READ | PROT_WRITE) == 0 &&
          mprotect(far_high, 4096, PROT_READ | PROT_WRITE) == 0);

    reaches_far_symbols("far-O0.o");
    reaches_far_symbols("far-O2.o");
    reaches_far_symbols("far-pic.o");
    reaches_with_any_instruction();
    finds_its_own_symbols();
    runs_constructors_and_destructors();
    gives_each_thread_its_own("locals-pie.o");
    gives_each_thread_its_own("locals-pic.o");
    gives_each_thread_its_own("locals-descriptors.o");
    refuses_what_it_cannot_load();
    check_for_leaks(load_once, (unsigned)strtoul(argv[1], NULL, 10), argc > 2);
    return 0;
}
