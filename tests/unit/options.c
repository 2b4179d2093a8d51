#include "base/diag.h"
#include "base/file.h"
#include "options/table.h"

#include <cmocka.h>
#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

static Runtime runtime;
static Options options;
static char folder[] = "/tmp/veld-options-XXXXXX";

// Parses a line of words between single spaces. Returns the diagnostics, one to a line.
static const char *parse(const char *line)
{
    Arena *arena = &runtime.main.arena;
    runtime.main.diagnostics.count = runtime.error_count = 0;
    TextList words = {0};
    for (char *rest = arena_format(arena, "%s", line); rest;)
        VEC_PUSH(arena, &words, strsep(&rest, " "));
    options_init(&options);
    bool succeeded = options_parse(&runtime.main, &options, words.count, words.items);
    assert_int_equal(succeeded, runtime.error_count == 0);
    TextBuffer text = {0};
    DiagnosticList diagnostics = diag_collect(&runtime);
    VEC_EACH (diagnostic, &diagnostics)
        text_format(arena, &text, "%s%s", text.count ? "\n" : "", diagnostic->text);
    return text.count ? text.items : "";
}

#define ACCEPTS(line) assert_string_equal(parse(line), "")
#define SAYS(line, message) assert_string_equal(parse(line), message)
#define TEST(name) static void name(__attribute__((unused)) void **state)

static const char *input_names(void)
{
    TextBuffer text = {0};
    VEC_EACH (input, &options.inputs)
        text_format(&runtime.main.arena, &text, "[%s]", input->name);
    return text.items;
}

static void save(const char *path, const char *contents)
{
    TextBuffer text = {0};
    text_format(&runtime.main.arena, &text, "%s", contents);
    assert_true(file_write_text(&runtime.main, path, &text, 1));
}

TEST(every_spelling_finds_its_own_row)
{
    const OptionRow *option = NULL;
    for (const OptionRow *row = option_rows(); row->type != ROW_END; row++) {
        assert_non_null(memchr(row->name, 0, sizeof row->name));
        option = row->type == ROW_OPTION ? row : option;
        const char *name = without_dashes(row->name);
        if ((row->type == ROW_OPTION || row->type == ROW_ALIAS) && option_find(name, strlen(name)) != option)
            fail_msg("%s is in the table twice", row->name);
    }
}

TEST(every_option_survives_odd_values)
{
    static const char *const endings[] = {"", "=", "=0", "=x", "==", "=x=1", " 99999999999999999999999"};
    for (const OptionRow *row = option_rows(); row->type != ROW_END; row++) {
        for (size_t i = 0; row->type == ROW_OPTION && i < COUNT_OF(endings); i++) {
            const char *said = parse(arena_format(&runtime.main.arena, "%s%s", row->name, endings[i]));
            assert_true(row->action != ACTION_REFUSE || said[0]);
            assert_true(i || !starts_with(said, "unknown"));
        }
    }
}

TEST(syntax)
{
    ACCEPTS("-export-dynamic -omagic -hash-style=gnu -znow -z max-page-size=0x10000 -melf_i386 -O2 -- -s");
    assert_true(options.export_dynamic && !options.entry && !options.soname && options.magic == MAGIC_PAGED);
    assert_true(options.gnu_hash && !options.sysv_hash && options.bind_now && options.strip == STRIP_NONE);
    assert_string_equal(options.output, "magic");
    assert_string_equal(options.emulation, "elf_i386");
    assert_int_equal(options.max_page_size, 0x10000);
    assert_int_equal(options.optimize, 2);
    assert_string_equal(input_names(), "[-s]");
    ACCEPTS("--build-id a.o -lm -l :libc.a -Ttext.ld -Tbss2 --library=z");
    assert_string_equal(input_names(), "[a.o][m][:libc.a][text.ld][bss2][z]");
    assert_int_equal(options.build_id, BUILD_ID_FAST);
}

TEST(values)
{
    ACCEPTS("-Ttext 10 --section-start=.a=0x20 -Ttext=30 --build-id=0x01-aB --exclude-libs a,b:c -s -S "
            "-z nodelete -z origin -Map=%.txt -o out");
    assert_int_equal(options.section_starts.count, 2);
    assert_string_equal(options.section_starts.items[1].name, ".text");
    assert_int_equal(options.section_starts.items[1].value, 0x30);
    assert_int_equal(options.given_build_id.size, 2);
    assert_memory_equal(options.given_build_id.data, "\x01\xab", 2);
    assert_int_equal(options.exclude_libs.count, 3);
    assert_int_equal(options.strip, STRIP_ALL);
    assert_int_equal(options.dynamic_flags_1, DF_1_NODELETE | DF_1_ORIGIN);
    assert_string_equal(options.map_file, "out.txt");
}

TEST(positional_state)
{
    ACCEPTS("--as-needed a --push-state --no-as-needed -static --whole-archive b --pop-state --start-lib c "
            "--end-lib -b binary d");
    static const InputState expected[] = {{.as_needed = true},
                                          {.static_only = true, .whole_archive = true},
                                          {.as_needed = true, .lazy = true},
                                          {.as_needed = true, .binary = true}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_memory_equal(&options.inputs.items[i].state, &expected[i], sizeof(InputState));
    assert_false(options.is_static);
}

TEST(sysroot_prefixes)
{
    ACCEPTS("-L=/a -L $SYSROOT/b --rpath-link=/c -T =/d --sysroot=/root");
    assert_string_equal(options.library_paths.items[0], "/root/a");
    assert_string_equal(options.library_paths.items[1], "/root/b");
    assert_string_equal(options.rpath_links.items[0], "/c");
    assert_string_equal(input_names(), "[/root/d]");
    ACCEPTS("-L=/a");
    assert_string_equal(options.library_paths.items[0], "/a");
}

TEST(mistakes)
{
    SAYS("--gc-section --zzzzzz", "unknown option: --gc-section\n>>> did you mean --gc-sections?\n"
                                  "unknown option: --zzzzzz");
    SAYS("--whole-arch", "unknown option: --whole-arch\n>>> did you mean --whole-archive?");
    SAYS("-sS", "unknown option: -sS");
    SAYS("-z rellro", "unknown -z keyword: rellro\n>>> did you mean -z relro?");
    SAYS("--icf=some", "invalid value for --icf: 'some' (expected all, safe or none)");
    SAYS("-c x", "unsupported option: --mri-script (only for old formats and scripts)");
    SAYS("--sort-common=x", "invalid value for --sort-common: 'x' (expected descending or ascending)");
    SAYS("-z max-page-size=3", "invalid value for -z max-page-size: '3' (expected a power of two)");
    SAYS("--threads=-1", "invalid value for --threads: '-1' (expected a number)");
    SAYS("--shared=1", "--shared=1: this option takes no value");
    SAYS("-o", "missing value after -o");
    SAYS("-pie -r", "-r cannot be used with -pie");
    SAYS("--start-group", "--start-group without --end-group");
}

static uint64_t fingerprint(const char *line)
{
    ACCEPTS(line);
    return options.fingerprint;
}

TEST(fingerprint_follows_what_shapes_the_output)
{
    uint64_t plain = fingerprint("-pie --version-script=a -L/t1/raw-dylibs -e x");
    assert_int_equal(plain, fingerprint("--pic-executable a.o -lm -o b --version-script b --threads=3 --time "
                                        "--incremental -plugin-opt=z -L/t2/raw-dylibs --entry=x"));
    assert_int_not_equal(plain, fingerprint("-pie --version-script=a -L/t1/raw-dylibs -e y"));
    assert_int_not_equal(plain, fingerprint("-pie --version-script=a -L/t1 -e x"));
    assert_int_not_equal(plain, fingerprint("-pie -L/t1/raw-dylibs -e x"));
    assert_int_not_equal(fingerprint("--build-id=md5"), fingerprint("--build-id=sha1"));
}

TEST(response_files)
{
    save("outer", "\xEF\xBB\xBF'a b'\r\n\r\n@inner\t\"c\\\"'\" d\\ e '' @inner");
    save("inner", "x");
    ACCEPTS("@outer z");
    assert_string_equal(input_names(), "[a b][x][c\"'][d e][][x][z]");
    save("inner", "@./outer");
    SAYS("@outer", "response file ./outer includes itself");
    save("inner", "'x");
    SAYS("@inner", "response file inner ends inside quotes");
    save("inner", "\xFF\xFEx");
    SAYS("@inner", "response file inner is UTF-16 or UTF-32; save it as UTF-8");
    SAYS("@absent", "cannot open response file absent: No such file or directory");
}

static int set_up(__attribute__((unused)) void **state)
{
    runtime_init(&runtime);
    return !mkdtemp(folder) || chdir(folder);
}

static int tear_down(__attribute__((unused)) void **state)
{
    runtime_destroy(&runtime);
    unlink("outer");
    unlink("inner");
    return rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_finds_its_own_row),
        cmocka_unit_test(every_option_survives_odd_values),
        cmocka_unit_test(syntax),
        cmocka_unit_test(values),
        cmocka_unit_test(positional_state),
        cmocka_unit_test(sysroot_prefixes),
        cmocka_unit_test(mistakes),
        cmocka_unit_test(fingerprint_follows_what_shapes_the_output),
        cmocka_unit_test(response_files),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
