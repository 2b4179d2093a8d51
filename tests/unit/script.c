#include "script/script.h"

#include "script_support.h"

#include <elf.h>
#include <errno.h>

static int open_included(void *context, const char *name, const ScriptSource *including,
                         const ScriptParse *so_far, ScriptSource *found)
{
    (void)including;
    (void)so_far;
    static const char *const files[][2] = {
        {"region.ld", "rom : o = 0, l = 1K"},
        {"rule.ld", "*(.included)"},
        {"self.ld", "INCLUDE self.ld"},
        {"broken.ld", "\n  a = ;"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (same_text(name, files[i][0])) {
            *found = (ScriptSource){name, bytes_of(context, files[i][1])};
            return 0;
        }
    }
    return ENOENT;
}

static bool try_parse(Worker *worker, Script *script, Bytes text, ScriptParse *parsed)
{
    return script_parse(worker, script, "s.ld", text, &(ScriptIncluder){open_included, worker}, parsed);
}

static ScriptParse parse(Worker *worker, Script *script, const char *text)
{
    ScriptParse parsed;
    if (!try_parse(worker, script, bytes_of(worker, text), &parsed))
        fail_msg("%s", take_error(worker));
    return parsed;
}

static const char *error_of(Worker *worker, const char *text)
{
    if (try_parse(worker, &(Script){0}, bytes_of(worker, text), &(ScriptParse){0}))
        fail_msg("accepted: %s", text);
    return take_error(worker);
}

static const char library[] =
    "\xEF\xBB\xBF\r\n/* stub */ OUTPUT_FORMAT(elf64-x86-64) OUTPUT_FORMAT(\"a\", \"b\", \"c\")\r\n"
    "INPUT(a.o, \"b c.o\" , -lm) SEARCH_DIR(\"=/lib\"); INPUT()\r\n"
    "GROUP ( /lib/libé.so.6 AS_NEEDED ( -l:x.so ) ) LIB(lazy.o) STARTUP(crt0.o) # done\r\n";

static void inputs_come_in_order(void **state)
{
    static const ScriptInput expected[] = {
        {.name = "a.o,"},
        {.name = "b c.o"},
        {.name = "m", .is_library = true},
        {.name = "/lib/libé.so.6", .group = 1},
        {.name = ":x.so", .group = 1, .is_library = true, .as_needed = true},
        {.name = "lazy.o", .group = 2, .is_lazy = true},
        {.name = "crt0.o", .is_startup = true},
    };
    Script script = {0};
    ScriptParse parsed = parse(*state, &script, library);
    assert_string_equal(script.big_endian_format.text, "elf64-x86-64");
    assert_string_equal(parsed.search_directories.items[0], "=/lib");
    assert_int_equal(parsed.inputs.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const ScriptInput *input = &parsed.inputs.items[i];
        assert_string_equal(input->name, expected[i].name);
        assert_int_equal(input->group, expected[i].group);
        assert_int_equal(input->is_library, expected[i].is_library);
        assert_int_equal(input->as_needed, expected[i].as_needed);
        assert_int_equal(input->is_lazy, expected[i].is_lazy);
        assert_int_equal(input->is_startup, expected[i].is_startup);
    }
}

static const char declarations[] =
    "ENTRY(start) EXTERN(a, b c) OUTPUT_ARCH(i386:x86-64) LD_FEATURE(\"SANE_EXPR\") FORCE_COMMON_ALLOCATION\n"
    "MEMORY { ram (rw!x) : ORIGIN = 4K, LENGTH = 1M INCLUDE region.ld } REGION_ALIAS(\"code\", rom)\n"
    "PHDRS { text PT_LOAD FILEHDR PHDRS AT(8) FLAGS(5); other 0x60000000; }\n"
    "NOCROSSREFS_TO(.a .b) VERSION { V1 { global: f; }; } OVERWRITE_SECTIONS { .x : { *(.y) } }\n";

static void declarations_are_recorded(void **state)
{
    Script script = {0};
    parse(*state, &script, declarations);
    assert_string_equal(script.entry.text, "start");
    assert_int_equal(script.externs.count, 3);
    assert_string_equal(script.output_arch.text, "i386:x86-64");
    assert_true(script.sane_expressions && script.force_common_allocation && !script.has_sections);
    const MemoryRegion *regions = script.regions.items;
    assert_int_equal(regions[0].attributes, REGION_READ_ONLY | REGION_WRITABLE);
    assert_int_equal(regions[0].negated_attributes, REGION_EXECUTABLE);
    assert_int_equal(regions[1].length->number, 1024);
    assert_string_equal(script.region_aliases.items[0].region.text, "rom");
    const SegmentDescription *segments = script.segments.items;
    assert_int_equal(segments[0].type->number, PT_LOAD);
    assert_true(segments[0].has_file_header && segments[0].has_program_headers && !segments[1].flags);
    assert_int_equal(segments[0].flags->number, 5);
    assert_true(script.cross_reference_bans.items[0].only_to_first);
    assert_string_equal(script.versions.nodes.items[0].name, "V1");
    assert_string_equal(script.overwrites.items[0]->name, ".x");
}

static const char sections[] =
    "SECTIONS {\n"
    "  .a-b (8) (NOLOAD) : SUBALIGN(2) ALIGN(4) ONLY_IF_RW {\n"
    "    KEEP(INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) SORT(lib*.a:x.o)(.a\n"
    "      SORT_BY_ALIGNMENT(SORT(EXCLUDE_FILE(:p.o q.a:) .b.*)) REVERSE(.c)))\n"
    "    dir/*.o INCLUDE rule.ld . += 4; PROVIDE_HIDDEN(end=.); SQUAD(1) FILL((0x123)) ASCIZ \"a\\n\\101\"\n"
    "    SORT(CONSTRUCTORS) ASSERT(1, \"x\");\n"
    "  } >ram AT>rom :text :note =0x90 /DISCARD/ : { *(.note) } = 0x1 + 2,\n"
    "  .n (READONLY (TYPE = SHT_NOTE)) : AT(3) {}\n"
    "  OVERLAY 16 : NOCROSSREFS AT(32) { .o1 { *(.o1) } .o2 { *(.o2) } :text } >ram\n"
    "  MEMORY = 1;;\n"
    "}\n";

static void output_sections_keep_their_attributes(void **state)
{
    Script script = {0};
    parse(*state, &script, sections);
    assert_true(script.has_sections);
    assert_int_equal(script.statements.count, 5);
    const Statement *statements = script.statements.items;
    const SectionDescription *section = statements[0].section;
    assert_string_equal(section->name, ".a-b");
    assert_true(section->no_load && section->constraint == CONSTRAINT_ONLY_IF_RW);
    assert_int_equal(section->address->number, 8);
    assert_int_equal(section->subalignment->number, 2);
    assert_int_equal(statements[2].section->load_address->number, 3);
    assert_int_equal(section->alignment->number, 4);
    assert_string_equal(section->placement.region.text, "ram");
    assert_string_equal(section->placement.load_region.text, "rom");
    assert_int_equal(section->placement.segments.count, 2);
    assert_int_equal(section->placement.fill.bytes.size, 1);
    assert_true(statements[1].section->discard && statements[1].section->placement.fill.value);
    assert_true(statements[2].section->read_only && statements[2].section->type->number == SHT_NOTE);
    assert_true(statements[3].overlay->no_cross_references && statements[3].overlay->sections.count == 2);
    assert_string_equal(statements[4].assignment.name, "MEMORY");
}

static void output_sections_keep_their_contents(void **state)
{
    Script script = {0};
    parse(*state, &script, sections);
    const StatementList *list = &script.statements.items[0].section->statements;
    assert_int_equal(list->count, 10);
    const Statement *statements = list->items;
    const InputRule *rule = statements[0].rule;
    assert_true(rule->keep && rule->sort_files && rule->file.kind == FILE_PATTERN_MEMBER);
    assert_true(glob_match(&rule->file.archive, "libc.a", 6) && glob_match(&rule->file.file, "x.o", 3));
    assert_true(rule->required_flags == SHF_ALLOC && rule->forbidden_flags == SHF_WRITE);
    const SectionPattern *patterns = rule->sections.items;
    assert_true(!patterns[0].sort && !patterns[0].excluded.count);
    assert_true(patterns[1].sort == SORT_BY_ALIGNMENT && patterns[1].then_sort == SORT_BY_NAME);
    assert_int_equal(patterns[1].excluded.items[0].kind, FILE_PATTERN_NO_MEMBER);
    assert_int_equal(patterns[1].excluded.items[1].file.kind, GLOB_ALL);
    assert_true(patterns[2].reverse && patterns[2].sort == SORT_BY_NAME);
    assert_string_equal(statements[1].rule->file.text, "dir/*.o");
    assert_int_equal(statements[1].rule->sections.items[0].name.kind, GLOB_ALL);
    assert_string_equal(statements[2].position.source->path, "rule.ld");
    assert_null(statements[3].assignment.name);
    assert_int_equal(statements[3].assignment.value->operands[0]->kind, EXPR_DOT);
    assert_true(statements[4].assignment.provide && statements[4].assignment.hidden);
    assert_true(statements[5].data.size == 8 && statements[5].data.is_signed);
    assert_memory_equal(statements[6].fill.bytes.data, "\x01\x23", 2);
    assert_int_equal(statements[7].string.size, 4);
    assert_string_equal(statements[7].string.data, "a\nA");
    assert_int_equal(statements[8].kind, STATEMENT_WITHOUT_EFFECT);
    assert_int_equal(statements[9].kind, STATEMENT_ASSERT);
}

static void insert_moves_only_its_own_statements(void **state)
{
    Script script = {0};
    assert_true(script_parse_defsym(*state, &script, "a=1"));
    parse(*state, &script, "SECTIONS { .a : {} } INSERT AFTER .text; b = 1; INSERT BEFORE .bss");
    assert_true(script.has_insert);
    const Statement *statements = script.statements.items;
    assert_true(statements[2].insert.first == 1 && !statements[2].insert.before);
    assert_true(statements[4].insert.first == 3 && statements[4].insert.before);
    assert_string_equal(statements[4].insert.section, ".bss");
}

static void errors_show_the_line(void **state)
{
    assert_string_equal(error_of(*state, "\xEF\xBB\xBF/* a */\r\n\té = 1 2;\r\n"),
                        "s.ld:2:8: expected ';', found '2'\n>>> \té = 1 2;\n>>> \t      ^");
}

static void mistakes_are_named(void **state)
{
    Worker *worker = *state;
    const char *cases[][2] = {
        {"foo=1;", "1:1: 'foo=1' is read as one name"},
        {"SECTIONS { .a : { .=ALIGN(8); } }", "1:19: '.=ALIGN' is read as one name"},
        {"SECTIONS { .a: { } }", "put a space before the ':'"},
        {"SECTIONS { .a : { *(.a)\n\n", "1:24: expected '}', found the end"},
        {"SECTIONS { .a : AT(1) AT(2) {} }", "AT is given twice"},
        {"SECTIONS { .a : AT(1) {} AT>r }", "both a load address and a load region"},
        {"SECTIONS { .a : { SORT_BY_ALIGNMENT(*)(.a) } }", "only be sorted by name"},
        {"PROVIDE(a-=1);", "expected a symbol and a plain '='"},
        {"MEMORY { a : o=0, l=1 a : o=1, l=1 }", "'a' is already declared"},
        {"PHDRS { a PT_LAOD; }", "unknown program header type 'PT_LAOD'"},
        {"a = 1; /* b", "1:8: unclosed comment: no */ follows"},
        {"INPUT(\"a)", "1:7: this quotation mark is never closed"},
        {"\x7F"
         "ELF",
         "found the byte 0x7f"},
        {"\xFF\xFEI", "UTF-16"},
        {"INCLUDE absent.ld", "1:9: cannot open absent.ld"},
        {"INCLUDE broken.ld", "broken.ld:2:7: expected an expression"},
        {"INCLUDE self.ld", "more than 10 levels"},
        {arena_format(&worker->arena, "INPUT(%s", repeat(worker, "AS_NEEDED(", 100000)),
         "more than 32 levels"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(error_of(worker, cases[i][0]), cases[i][1]);
}

static void damaged_text_gives_a_script_or_one_error(void **state)
{
    const char *const originals[] = {library, declarations, sections};
    Worker *worker = *state;
    uint64_t seed = 4;
    for (size_t round = 0; round < 20000; round++) {
        Bytes text = mutate(worker, &seed, originals[round % COUNT_OF(originals)]);
        if (try_parse(worker, &(Script){0}, text, &(ScriptParse){0}))
            assert_int_equal(worker->diagnostics.count, 0);
        else
            assert_contains(take_error(worker), ".ld:");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(inputs_come_in_order),
        WORKER_TEST(declarations_are_recorded),
        WORKER_TEST(output_sections_keep_their_attributes),
        WORKER_TEST(output_sections_keep_their_contents),
        WORKER_TEST(insert_moves_only_its_own_statements),
        WORKER_TEST(errors_show_the_line),
        WORKER_TEST(mistakes_are_named),
        WORKER_TEST(damaged_text_gives_a_script_or_one_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
