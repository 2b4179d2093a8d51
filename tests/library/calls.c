// One link at a time: inputs and outputs, results, callbacks, and the caller's mistakes.
// The folder has main.o, value.o, libvalue.a and `expected`, which `veld link main.o value.o` made.
#include "support.h"

#include <pthread.h>
#include <unistd.h>

static const veld_toolchain toolchain = {sizeof toolchain};
static const veld_input on_disk[] = {{VELD_INPUT_FILE, "main.o"}, {VELD_INPUT_FILE, "value.o"}};

static veld_link_options program(const char *output)
{
    return (veld_link_options){sizeof(veld_link_options), .inputs = on_disk, .input_count = 2,
                               .output = output, .toolchain = &toolchain};
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void check_gives_expected_bytes(veld_link_options options)
{
    options.flags |= VELD_LINK_TO_MEMORY;
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_OK && !veld_result_diagnostic(result, 0));
    size_t size;
    const void *bytes = veld_result_output(result, &size);
    CHECK(has_contents("expected", bytes, size) && !exists(options.output));
    veld_result_free(result);
}

static void links_from_arguments(void)
{
    veld_link_options options = {sizeof options,
                                 WORDS("-shared", "value.o", "-o", "libraw.so", "--print-map")};
    veld_result *result;
    size_t size = 1;
    CHECK(veld_link(&options, &result) == VELD_OK && exists("libraw.so"));
    CHECK(strstr(veld_result_printed(result), "value.o") && !veld_result_output(result, &size) && !size);
    veld_result_free(result);

    options = (veld_link_options){sizeof options,
                                  .inputs = &on_disk[1],
                                  .input_count = 1,
                                  .output = "libraw.so",
                                  .kind = VELD_OUTPUT_SHARED_LIBRARY,
                                  .flags = VELD_LINK_TO_MEMORY};
    CHECK(veld_link(&options, &result) == VELD_OK);
    const void *bytes = veld_result_output(result, &size);
    CHECK(has_contents("libraw.so", bytes, size));
    veld_result_free(result);
}

static void links_from_and_to_memory(void)
{
    veld_input main_object = in_memory("main.o", "-odd name.o"), value = in_memory("value.o", "@value.o");
    char *block = malloc(value.size + 1), *unaligned = block + 1;
    veld_input inputs[] = {
        main_object, {VELD_INPUT_FILE, value.name, memcpy(unaligned, value.data, value.size), value.size}};
    veld_link_options options = program("never-written");
    options.inputs = inputs;
    check_gives_expected_bytes(options);

    // An unlisted file is found by whatever names it, a library search included.
    veld_input archive = in_memory("libvalue.a", "nowhere/libvalue.a");
    archive.kind = VELD_INPUT_UNLISTED;
    veld_input searching[] = {
        main_object, archive, {VELD_INPUT_DIRECTORY, "nowhere"}, {VELD_INPUT_LIBRARY, "value"}};
    options.inputs = searching;
    options.input_count = COUNT_OF(searching);
    options.output = "from-memory";
    CHECK(veld_link(&options, NULL) == VELD_OK);

    value.name = "value.o";
    options = (veld_link_options){sizeof options, .inputs = &value, .input_count = 1,
                                  .kind = VELD_OUTPUT_STATIC_LIBRARY, .flags = VELD_LINK_TO_MEMORY};
    veld_result *result;
    size_t size;
    CHECK(veld_link(&options, &result) == VELD_OK);
    const void *bytes = veld_result_output(result, &size);
    CHECK(has_contents("libvalue.a", bytes, size));
    veld_result_free(result);
    free(block);
    free((void *)main_object.data);
    free((void *)value.data);
    free((void *)archive.data);
}

static void gives_structured_diagnostics(void)
{
    veld_input input = in_memory("main.o", strdup("lent.o"));
    veld_link_options options = program("undefined");
    options.inputs = &input;
    options.input_count = 1;
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_FAILED && !exists("undefined"));
    // The result owes nothing to what the call was lent.
    free(memset((void *)input.data, 0, input.size));
    free(memset((void *)input.name, 0, strlen(input.name)));
    const veld_diagnostic *error = veld_result_diagnostic(result, 0);
    CHECK(error && error->severity == VELD_ERROR && same(error->message, "undefined symbol: value"));
    CHECK(same(error->code, "undefined-symbol") && same(error->subject, "value") && error->detail_count);
    const veld_detail *use = error->details[0];
    CHECK(use->kind == VELD_DETAIL_REFERENCE && same(use->object, "lent.o") && same(use->section, ".text"));
    CHECK(same(use->symbol, "main") && strstr(use->source_file, "main.c") && use->line == 2);
    CHECK(error->line == 2 && strstr(error->text, ">>> referenced by") && !veld_result_diagnostic(result, 1));
    veld_result_free(result);
}

typedef struct {
    unsigned stages, cancel_at, commits, batches;
} Watch;

static int count_stage(void *context, const char *stage)
{
    Watch *watch = context;
    CHECK(stage[0] && !watch->commits);
    return ++watch->stages == watch->cancel_at;
}

static void count_commit(void *context, const char *path)
{
    veld_input expected = in_memory("expected", "");
    CHECK(same(path, "watched") && has_contents(path, expected.data, expected.size));
    free((void *)expected.data);
    ((Watch *)context)->commits++;
}

static void can_be_cancelled_at_every_stage(void)
{
    Watch watch = {0};
    veld_host host = {sizeof host, &watch, count_stage, count_commit};
    veld_link_options options = program("watched");
    options.host = &host;
    CHECK(veld_link(&options, NULL) == VELD_OK && watch.stages > 5 && watch.commits == 1);
    CHECK(unlink("watched") == 0);
    size_t files = count_entries(".");
    for (unsigned stage = watch.stages; stage; stage--) {
        watch = (Watch){.cancel_at = stage};
        CHECK(veld_link(&options, NULL) == VELD_CANCELLED);
        CHECK(watch.stages == stage && !watch.commits && count_entries(".") == files);
    }
}

typedef struct {
    void (*work)(void *job, unsigned index);
    void *job;
    unsigned index;
} Piece;

static void *run_piece(void *context)
{
    const Piece *piece = context;
    piece->work(piece->job, piece->index);
    return NULL;
}

enum { POOL_SIZE = 3 };

static unsigned pool_size(void *context, unsigned useful)
{
    CHECK(useful > 1 && !((Watch *)context)->batches);
    return POOL_SIZE;
}

static void run_on_threads(void *context, unsigned count, void (*work)(void *job, unsigned index), void *job)
{
    pthread_t threads[POOL_SIZE];
    Piece pieces[POOL_SIZE];
    CHECK(count <= POOL_SIZE);
    for (unsigned i = 0; i < count; i++) {
        pieces[i] = (Piece){work, job, i};
        CHECK(pthread_create(&threads[i], NULL, run_piece, &pieces[i]) == 0);
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    ((Watch *)context)->batches++;
}

static size_t threads_at_start;

static void run_backwards(void *context, unsigned count, void (*work)(void *job, unsigned index), void *job)
{
    CHECK(count_entries("/proc/self/task") == threads_at_start);
    while (count--)
        work(job, count);
    ((Watch *)context)->batches++;
}

static void uses_the_callers_pool(void)
{
    threads_at_start = count_entries("/proc/self/task");
    for (int is_threaded = 0; is_threaded < 2; is_threaded++) {
        Watch watch = {0};
        veld_host host = {sizeof host, &watch, .thread_count = pool_size,
                          .run_parallel = is_threaded ? run_on_threads : run_backwards};
        veld_link_options options = program("never-written");
        options.host = &host;
        options.threads = 8;
        check_gives_expected_bytes(options);
        CHECK(watch.batches > 3);
    }
}

static void reads_only_the_environment_that_it_is_given(void)
{
    CHECK(setenv("LD_RUN_PATH", "/from/the/process", 1) == 0 && setenv("VELD_THREADS", "many", 1) == 0);
    veld_link_options options = program("never-written");
    check_gives_expected_bytes(options);
    options.environment = WORDS("VELD_THREADS=few");
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_FAILED && says(result, "'few'"));
    veld_result_free(result);
}

static int pretend_to_link(void *context, const char *const *argv, int quiet)
{
    CHECK(same(argv[0], "/opt/tools/ld") && same(argv[1], "-m") && !quiet);
    return *(const int *)context;
}

static void leaves_outside_tools_to_the_caller(void)
{
    int status = 0;
    veld_toolchain outside = {sizeof outside, .linker = "/opt/tools/ld"};
    veld_host host = {sizeof host, &status, .run_tool = pretend_to_link};
    veld_link_options options = program("never-written");
    options.toolchain = &outside;
    CHECK(veld_link(&options, NULL) == VELD_INVALID_CALL);
    options.host = &host;
    CHECK(veld_link(&options, NULL) == VELD_OK);
    status = 3;
    veld_result *result;
    CHECK(veld_link(&options, &result) == VELD_FAILED && says(result, "failed with status 3"));
    veld_result_free(result);
    options.flags = VELD_LINK_TO_MEMORY;
    CHECK(veld_link(&options, NULL) == VELD_INVALID_CALL);
}

static void check_is_invalid(const veld_link_options *options, const char *message)
{
    veld_result *result;
    CHECK(veld_link(options, &result) == VELD_INVALID_CALL && says(result, message));
    veld_result_free(result);
}

static void refuses_mistakes(void)
{
    check_is_invalid(NULL, "null");
    check_is_invalid(&(veld_link_options){0}, "struct_size");
    const size_t size = sizeof(veld_link_options);
    check_is_invalid(&(veld_link_options){size, .host = &(veld_host){8}}, "veld_host has a struct_size of 8");
    check_is_invalid(&(veld_link_options){size, .flags = 1 << 20}, "unknown");
    check_is_invalid(&(veld_link_options){size, .input_count = 1}, "null");
    const veld_input bad[] = {{VELD_INPUT_FILE},
                              {VELD_INPUT_FILE, "a", NULL, 4},
                              {VELD_INPUT_LIBRARY, "a", "x", 1},
                              {VELD_INPUT_FILE, "a", "x", 1},
                              {VELD_INPUT_FILE, "a", "yz", 2}};
    check_is_invalid(&(veld_link_options){size, .inputs = &bad[0], .input_count = 1}, "no name");
    check_is_invalid(&(veld_link_options){size, .inputs = &bad[1], .input_count = 1}, "no data");
    check_is_invalid(&(veld_link_options){size, .inputs = &bad[2], .input_count = 1}, "not a file");
    check_is_invalid(&(veld_link_options){size, .inputs = &bad[3], .input_count = 2}, "two inputs");
    CHECK(!veld_result_diagnostic(NULL, 0) && same(veld_result_printed(NULL), "") &&
          !veld_result_output(NULL, NULL));
    veld_result_free(NULL);

    // A caller built for a later version is served, unless it asks for something new.
    struct {
        veld_link_options known;
        uint64_t later;
    } newer = {program("newer")};
    newer.known.struct_size = sizeof newer;
    CHECK(veld_link(&newer.known, NULL) == VELD_OK);
    newer.later = 1;
    check_is_invalid(&newer.known, "does not have");
}

static void check_main_object(const veld_file *file)
{
    CHECK(file->format == VELD_FORMAT_ELF && file->kind == VELD_FILE_OBJECT && file->architecture);
    const veld_relocation *call = NULL;
    for (size_t i = 0; i < file->relocation_count; i++)
        if (file->relocations[i]->symbol && same(file->relocations[i]->symbol->name, "value"))
            call = file->relocations[i];
    CHECK(call && call->symbol->flags == (VELD_SYMBOL_GLOBAL | VELD_SYMBOL_UNDEFINED) &&
          !call->symbol->section);
    CHECK(same(call->section->name, ".text") &&
          call->section->flags == (VELD_SECTION_READ | VELD_SECTION_EXECUTE));
    CHECK(same(call->type_name, "R_X86_64_PLT32") && call->addend == -4);
    CHECK(((const uint8_t *)call->section->data)[call->offset - 1] == 0xe8);
}

static void reads_files(void)
{
    const veld_file *file;
    veld_result *result;
    veld_input input = in_memory("main.o", "lent.o");
    CHECK(veld_read(&input, &file, &result) == VELD_OK);
    check_main_object(file);
    veld_result_free(result);
    input.size = 100;
    CHECK(veld_read(&input, &file, &result) == VELD_FAILED && !file && says(result, "lent.o: truncated"));
    veld_result_free(result);
    free((void *)input.data);

    CHECK(veld_read(&(veld_input){.name = "libvalue.a"}, &file, &result) == VELD_OK);
    CHECK(file->kind == VELD_FILE_ARCHIVE && file->member_count == 1 &&
          same(file->members[0]->name, "value.o"));
    const veld_symbol *last = file->members[0]->symbols[file->members[0]->symbol_count - 1];
    CHECK(same(last->name, "value") && last->kind == VELD_SYMBOL_FUNCTION && last->size);
    veld_result_free(result);
    CHECK(veld_read(&on_disk[0], &file, NULL) == VELD_INVALID_CALL);
}

static void detects_formats(void)
{
    static const struct {
        char start[72];
        veld_format format;
    } cases[] = {
        {"\177ELF", VELD_FORMAT_ELF},
        {"!<thin>\n", VELD_FORMAT_ARCHIVE},
        {"BC\xc0\xde", VELD_FORMAT_BITCODE},
        {"\x64\x86\x03", VELD_FORMAT_COFF},
        {"\0\0\xff\xff\0\0\x64\xaa", VELD_FORMAT_COFF},
        {{'M', 'Z', [0x3c] = 0x40, [0x40] = 'P', 'E'}, VELD_FORMAT_PE},
        {{'M', 'Z', [0x3c] = 0x70}, VELD_FORMAT_UNKNOWN},
        {"\xcf\xfa\xed\xfe", VELD_FORMAT_MACHO},
        {"\xca\xfe\xba\xbe\0\0\0\x02", VELD_FORMAT_MACHO},
        {"\xca\xfe\xba\xbe\0\0\0\x34", VELD_FORMAT_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK(veld_detect_format(cases[i].start, sizeof cases[i].start) == cases[i].format);
    CHECK(veld_detect_format("INPUT(a.o)", 10) == VELD_FORMAT_TEXT);
    CHECK(veld_detect_format("", 0) == VELD_FORMAT_UNKNOWN &&
          veld_detect_format(NULL, 0) == VELD_FORMAT_UNKNOWN);
}

int main(void)
{
    links_from_arguments();
    links_from_and_to_memory();
    gives_structured_diagnostics();
    can_be_cancelled_at_every_stage();
    uses_the_callers_pool();
    reads_only_the_environment_that_it_is_given();
    leaves_outside_tools_to_the_caller();
    refuses_mistakes();
    reads_files();
    detects_formats();
    return 0;
}
