// What each option does to the Options.
#include "base/diag.h"
#include "base/elf_abi.h"
#include "base/file.h"
#include "base/hash.h"
#include "options/parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define LARGEST_RESERVE_PERCENT 1000

// One appearance of an option on the command line.
typedef struct {
    Parser *parser;
    const OptionRow *option;
    const OptionRow *row; // has the action: the option, or one of its values
    const char *value;
} Use;

static bool bad_value(const Use *use, const char *expected)
{
    return diag_error(use->parser->worker, use->parser->position, "invalid value for %s: '%s' (expected %s)",
                      use->option->name, use->value, expected);
}

static const char *list_values(Arena *arena, const OptionRow *option)
{
    TextBuffer list = {0};
    for (const OptionRow *row = option_after_aliases(option); row->type == ROW_VALUE; row++) {
        const char *separator = !list.count ? "" : row[1].type == ROW_VALUE ? ", " : " or ";
        if (row->name[0])
            text_format(arena, &list, "%s%s", separator, same_text(row->name, "*") ? "0xHEX" : row->name);
    }
    return list.items;
}

// A radix of 0 reads the number as C does.
static bool read_number(const Use *use, const char *text, int radix, uint64_t limit, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, radix);
    if (!isxdigit((unsigned char)text[0]) || *end)
        return bad_value(use, radix == 16 ? "a hexadecimal number" : "a number");
    return (!errno && *number <= limit) ||
           bad_value(use, arena_format(use->parser->arena, "at most %llu", (unsigned long long)limit));
}

// A later value for a name replaces an earlier one, and moves it to the end.
static void set_named_value(Arena *arena, NamedValueList *list, const char *name, uint64_t value)
{
    uint32_t kept = 0;
    VEC_EACH (earlier, list)
        if (!same_text(earlier->name, name))
            list->items[kept++] = *earlier;
    list->count = kept;
    VEC_PUSH(arena, list, (NamedValue){name, value});
}

static void read_named_value(const Use *use, NamedValueList *list, int radix)
{
    Arena *arena = use->parser->arena;
    const char *equals = strrchr(use->value, '=');
    uint64_t number;
    if (!equals || equals == use->value)
        bad_value(use, option_text(use->option).value + 1);
    else if (read_number(use, equals + 1, radix, UINT64_MAX, &number))
        set_named_value(arena, list, arena_text(arena, use->value, (size_t)(equals - use->value)), number);
}

// SEED or GLOB=SEED. With neither, the row has the seed, and -1 reverses.
static void read_shuffle(const Use *use)
{
    Arena *arena = use->parser->arena;
    const char *equals = use->value ? strrchr(use->value, '=') : NULL,
               *digits = equals ? equals + 1 : use->value;
    uint64_t seed = (uint64_t)sign_extend(use->row->constant, 32);
    if (digits && same_text(digits, "-1"))
        seed = SEED_REVERSES;
    else if (digits && !read_number(use, digits, 0, UINT64_MAX, &seed))
        return;
    set_named_value(arena, &use->parser->options->shuffles,
                    equals ? arena_text(arena, use->value, (size_t)(equals - use->value)) : "*", seed);
}

// FORMAT or FORMAT:LEVEL.
static Compression read_compression(const Use *use, const char *text)
{
    static const struct {
        char name[sizeof "zlib-gabi"];
        uint8_t format, lowest, highest;
    } formats[] = {{"none", COMPRESS_NONE},
                   {"zlib", COMPRESS_ZLIB, 0, 9},
                   {"zlib-gabi", COMPRESS_ZLIB, 0, 9},
                   {"zstd", COMPRESS_ZSTD, 1, 22}};
    const char *level = strchr(text, ':');
    size_t length = strcspn(text, ":"), i = 0;
    while (i < COUNT_OF(formats) &&
           (strlen(formats[i].name) != length || !starts_with(text, formats[i].name)))
        i++;
    if (i == COUNT_OF(formats) || (level && formats[i].format == COMPRESS_NONE)) {
        bad_value(use, same_text(text, "zlib-gnu") ? "zlib, since no current tool needs .zdebug sections"
                                                   : "none, zlib or zstd");
        return (Compression){0};
    }
    char *end = NULL;
    long number = level ? strtol(level + 1, &end, 10) : 0;
    if (level && (end == level + 1 || *end || number < formats[i].lowest || number > formats[i].highest))
        diag_error(use->parser->worker, use->parser->position,
                   "%s=%s: the %s level must be between %d and %d", use->option->name, use->value,
                   formats[i].name, formats[i].lowest, formats[i].highest);
    return (Compression){formats[i].format, {level != NULL, (uint64_t)number}};
}

static void read_compression_rule(const Use *use)
{
    Arena *arena = use->parser->arena;
    const char *equals = strrchr(use->value, '=');
    if (!equals || equals == use->value)
        bad_value(use, "GLOB=FORMAT");
    else
        VEC_PUSH(arena, &use->parser->options->compression_rules,
                 (CompressionRule){arena_text(arena, use->value, (size_t)(equals - use->value)),
                                   read_compression(use, equals + 1)});
}

static void read_section_order(const Use *use)
{
    const char *expected =
        parse_section_order(use->parser->arena, use->value, &use->parser->options->section_order);
    if (expected)
        bad_value(use, expected);
}

// Pairs of hexadecimal digits after 0x, which dashes and colons may separate.
static void read_build_id(const Use *use)
{
    Parser *parser = use->parser;
    uint8_t *bytes = arena_alloc(parser->arena, strlen(use->value) + 1, 1);
    size_t size = 0;
    const char *at = use->value;
    if (starts_with(at, "0x") || starts_with(at, "0X")) {
        for (at += 2; isxdigit((unsigned char)at[0]) && isxdigit((unsigned char)at[1]);) {
            bytes[size++] = (uint8_t)strtoul((char[]){at[0], at[1], 0}, NULL, 16);
            at += 2 + strspn(at + 2, "-:");
        }
    }
    if (*at || !size)
        bad_value(use, list_values(parser->arena, use->option));
    parser->options->build_id = BUILD_ID_GIVEN;
    parser->options->given_build_id = (Bytes){bytes, size};
}

// Reads %XX or a name such as %[comma] into `character`. Returns its length, or 0 if `text` is neither.
static size_t read_escape(const char *text, char *character)
{
    static const struct {
        char name[11], character;
    } named[] = {
        {"%[comma]", ','}, {"%[lbrace]", '{'}, {"%[quot]", '"'}, {"%[rbrace]", '}'}, {"%[space]", ' '}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (starts_with(text, named[i].name)) {
            *character = named[i].character;
            return strlen(named[i].name);
        }
    }
    if (text[0] != '%' || !isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
        return 0;
    *character = (char)strtoul((char[]){text[1], text[2], 0}, NULL, 16);
    return 3;
}

// The escapes let JSON pass through -Wl, and the shell.
static void read_package_metadata(const Use *use)
{
    TextBuffer json = {0};
    for (const char *at = use->value; at && *at;) {
        char character = *at;
        at += max_u64(read_escape(at, &character), 1);
        if (!character)
            bad_value(use, "text without %00");
        text_append(use->parser->arena, &json, &character, 1);
    }
    use->parser->options->package_metadata = json.items;
}

static void add_split(Arena *arena, TextList *list, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        VEC_PUSH(arena, list, arena_text(arena, text, length));
        text += length;
    }
}

static void add_to_fingerprint(Options *options, const char *text)
{
    options->fingerprint = XXH3_64bits_withSeed(text, strlen(text) + 1, options->fingerprint);
}

static void add_library_path(Parser *parser, const char *path)
{
    VEC_PUSH(parser->arena, &parser->options->library_paths, path);
    // rustc passes this directory under a new temporary parent on every build.
    const char *name = path_base_name(path);
    add_to_fingerprint(parser->options, "-L");
    add_to_fingerprint(parser->options, same_text(name, "raw-dylibs") ? name : path);
}

static void apply_to_field(const Use *use)
{
    const OptionRow *row = use->row;
    Parser *parser = use->parser;
    void *record = row->action == ACTION_STATE ? (void *)&parser->state : parser->options;
    void *field = (char *)record + row->field_offset;
    uint64_t number = row->constant;
    switch (row->action) {
    case ACTION_TEXT:
        *(const char **)field = use->value;
        return;
    case ACTION_LIST:
        VEC_PUSH(parser->arena, (TextList *)field, use->value);
        return;
    case ACTION_ADDRESS:
        if (read_number(use, use->value, (int)row->constant, UINT64_MAX, &number))
            *(OptionalValue *)field = (OptionalValue){true, number};
        return;
    case ACTION_BITS:
        number |= load_uint(field, row->field_size, HOST_IS_BIG_ENDIAN);
        break;
    case ACTION_NUMBER:
        read_number(use, use->value, 0, UINT64_MAX >> (64 - 8 * row->field_size), &number);
        break;
    case ACTION_PAGE_SIZE:
        if (read_number(use, use->value, 0, 4 * GIB, &number) && !is_power_of_two(number))
            bad_value(use, "a power of two");
        break;
    }
    store_uint(field, number, row->field_size, HOST_IS_BIG_ENDIAN);
}

static void unbalanced(const Use *use, const char *problem)
{
    diag_error(use->parser->worker, use->parser->position, "%s %s", use->option->name, problem);
}

// Returns false if the action is not about inputs.
static bool apply_to_inputs(const Use *use)
{
    Parser *parser = use->parser;
    const char *value = use->value;
    switch (use->row->action) {
    case ACTION_INPUT:
        parser_add_input(parser, (InputKind)use->row->constant, value);
        return true;
    case ACTION_LIBRARY_PATH:
        add_library_path(parser, value);
        return true;
    case ACTION_LATE_LIBRARY_PATHS:
        // Solaris writes P, first.
        add_split(parser->arena, &parser->options->late_library_paths,
                  value + (starts_with(value, "P,") ? 2 : 0), ":");
        return true;
    case ACTION_DEFSYM:
        if (value[0] == '=' || !strchr(value, '='))
            bad_value(use, "SYMBOL=EXPRESSION");
        parser_add_input(parser, INPUT_DEFSYM, value);
        return true;
    case ACTION_JUST_SYMBOLS:
        // Other Unix linkers spell -rpath as -R.
        if (is_directory(value) || (use->row->constant && !file_exists(value)))
            VEC_PUSH(parser->arena, &parser->options->rpaths, value);
        else
            parser_add_input(parser, INPUT_JUST_SYMBOLS, value);
        return true;
    case ACTION_INPUT_FORMAT:
        parser->state.binary = same_text(value, "binary");
        if (!parser->state.binary && !same_text(value, "default") && !starts_with(value, "elf"))
            bad_value(use, "binary, default or an ELF format");
        return true;
    case ACTION_START_LIB:
        if (parser->state.lazy)
            unbalanced(use, "inside another --start-lib");
        parser->state.lazy = true;
        return true;
    case ACTION_END_LIB:
        if (!parser->state.lazy)
            unbalanced(use, "without --start-lib");
        parser->state.lazy = false;
        return true;
    case ACTION_START_GROUP:
        if (!parser->open_groups++)
            parser->state.group = (uint8_t)(1 + parser->started_groups++ % INT8_MAX);
        return true;
    case ACTION_END_GROUP:
        if (!parser->open_groups)
            unbalanced(use, "without --start-group");
        else if (!--parser->open_groups)
            parser->state.group = 0;
        return true;
    case ACTION_PUSH_STATE:
        VEC_PUSH(parser->arena, &parser->saved_states, parser->state);
        return true;
    case ACTION_POP_STATE:
        if (parser->saved_states.count) {
            InputState inner = parser->state;
            parser->state = parser->saved_states.items[--parser->saved_states.count];
            parser->state.lazy = inner.lazy;
            parser->state.group = inner.group;
        } else {
            unbalanced(use, "without --push-state");
        }
        return true;
    }
    return false;
}

// Returns false if the action is not one that has to check or convert its value.
static bool apply_value(const Use *use)
{
    Arena *arena = use->parser->arena;
    Options *options = use->parser->options;
    const char *value = use->value;
    uint64_t number = 0;
    switch (use->row->action) {
    case ACTION_COMPRESS:
        options->debug_compression = read_compression(use, value);
        return true;
    case ACTION_COMPRESS_SECTIONS:
        read_compression_rule(use);
        return true;
    case ACTION_SECTION_ORDER:
        read_section_order(use);
        return true;
    case ACTION_SHUFFLE:
        read_shuffle(use);
        return true;
    case ACTION_DEBUG_FILE:
        options->separate_debug_file = true;
        options->debug_file = value && value[0] ? value : NULL;
        return true;
    case ACTION_DEAD_RELOC:
        read_named_value(use, &options->dead_reloc_values, 0);
        return true;
    case ACTION_DISCARD_SECTION:
        set_named_value(arena, &options->discarded_sections, value, use->row->constant);
        return true;
    case ACTION_SECTION_ALIGN:
        read_named_value(use, &options->section_alignments, 0);
        if (options->section_alignments.count &&
            !is_power_of_two(VEC_LAST(&options->section_alignments)->value))
            bad_value(use, "SECTION=BYTES, where BYTES must be a power of 2");
        return true;
    case ACTION_TEXT_SEGMENT:
        options->image_base.given = options->pie_is_fixed =
            read_number(use, value, 16, UINT64_MAX, &options->image_base.value);
        return true;
    case ACTION_UNIQUE:
        options->unique_orphans |= !value;
        if (value)
            VEC_PUSH(arena, &options->unique_sections, value);
        return true;
    case ACTION_SECTION_START:
        read_named_value(use, &options->section_starts, 16);
        return true;
    case ACTION_NAMED_SECTION_START:
        if (read_number(use, value, 16, UINT64_MAX, &number))
            set_named_value(arena, &options->section_starts,
                            arena_format(arena, ".%s", use->option->name + strlen("-T")), number);
        return true;
    case ACTION_SIZE_BUDGET:
        if (!parse_size_budgets(arena, value, &options->size_budgets))
            bad_value(use, "a list such as file=2M,.text=500000");
        return true;
    case ACTION_LLVM_OPTION:
        VEC_PUSH(arena, &options->llvm_options,
                 value ? arena_format(arena, "%s=%s", use->option->name, value) : use->option->name);
        return true;
    case ACTION_GIVEN_BUILD_ID:
        read_build_id(use);
        return true;
    case ACTION_PACKAGE_METADATA:
        read_package_metadata(use);
        return true;
    case ACTION_EXCLUDE_LIBS:
        add_split(arena, &options->exclude_libs, value, ",:");
        return true;
    case ACTION_OUTPUT_FORMAT:
        options->output_format = value;
        if (!starts_with(value, "elf") && !starts_with(value, "pei-") && !same_text(value, "binary") &&
            !same_text(value, "ihex") && !same_text(value, "srec") && !same_text(value, "amigahunk"))
            bad_value(use, "binary, ihex, srec, amigahunk or an ELF format");
        return true;
    case ACTION_RESERVE:
        read_number(use, value, 10, LARGEST_RESERVE_PERCENT, &number);
        options->incremental_reserve = (uint32_t)number;
        return true;
    case ACTION_THREADS:
        if (value && read_number(use, value, 10, UINT32_MAX, &number) && !number)
            bad_value(use, "at least 1");
        options->threads = (uint32_t)number;
        return true;
    }
    return false;
}

// Returns false if the action is not one that sets several fields, or depends on earlier options.
static bool apply_combination(const Use *use)
{
    Options *options = use->parser->options;
    uint32_t constant = use->row->constant;
    switch (use->row->action) {
    case ACTION_DEMANGLE:
        options->demangle = !use->value || !same_text(use->value, "none");
        return true;
    case ACTION_DYNAMIC_LINKER:
        options->dynamic_linker = use->value;
        options->no_dynamic_linker = false;
        return true;
    case ACTION_GROUP:
        options->dynamic_flags_1 |= DF_1_GROUP;
        options->undefined_in_objects = options->undefined_in_libraries = REPORT_ERROR;
        return true;
    case ACTION_HASH_STYLE:
        options->gnu_hash = constant & HASH_GNU;
        options->sysv_hash = constant & HASH_SYSV;
        return true;
    case ACTION_MAGIC:
        options->magic = (MagicMode)constant;
        use->parser->state.static_only = true;
        return true;
    case ACTION_ORIGIN:
        options->dynamic_flags |= DF_ORIGIN;
        options->dynamic_flags_1 |= DF_1_ORIGIN;
        return true;
    case ACTION_PACK_RELOCS:
        options->pack_relative_relocs = constant & PACK_RELR;
        options->android_packed_relocs = constant & PACK_ANDROID;
        return true;
    case ACTION_PRINT_MAP:
        options->map_file = "-";
        return true;
    case ACTION_RELOCATABLE:
        use->parser->relocatable = true;
        return true;
    case ACTION_SEPARATE:
        options->separate_code = constant >= SEPARATE_CODE ? CHOICE_YES : CHOICE_NO;
        options->separate_segments = constant == SEPARATE_SEGMENTS;
        return true;
    case ACTION_STRIP_DEBUG:
        options->strip = options->strip == STRIP_ALL ? STRIP_ALL : STRIP_DEBUG;
        return true;
    case ACTION_TIME_TRACE:
        options->time_trace = true;
        options->time_trace_file = use->value;
        return true;
    case ACTION_UNRESOLVED:
        options->undefined_in_objects = constant & IN_OBJECTS ? REPORT_ERROR : REPORT_IGNORE;
        options->undefined_in_libraries = constant & IN_LIBRARIES ? REPORT_ERROR : REPORT_IGNORE;
        return true;
    case ACTION_WARN_TEXTREL:
        if (options->text_relocations != REPORT_ERROR)
            options->text_relocations = (Report)constant;
        return true;
    }
    return false;
}

bool is_number(const char *text)
{
    const char *digits = text + (*text == '-');
    const char *allowed = starts_with(digits, "0x") ? "x0123456789abcdefABCDEF" : "0123456789.";
    return *digits && !digits[strspn(digits, allowed)];
}

void parser_apply(Parser *parser, const OptionRow *option, const char *value)
{
    Use use = {parser, option, option, value};
    if (option->action == ACTION_BY_VALUE && !(use.row = option_find_value(option, value ? value : ""))) {
        bad_value(&use, list_values(parser->arena, option));
        return;
    }
    if (use.row->action == ACTION_IGNORE) {
        // If the value was forgotten, the word that stands in its place may be an input.
        if (use.row->constant && value && !is_number(value))
            bad_value(&use, "a number");
        return;
    }
    if (use.row->action == ACTION_REFUSE) {
        const char *refused_value = use.row == option ? "" : use.row->name;
        diag_error(parser->worker, parser->position, "unsupported option: %s%s%s (%s)", option->name,
                   refused_value[0] ? "=" : "", refused_value, option_refusal(use.row));
        return;
    }
    VEC_PUSH(parser->arena, &parser->options->effective_options, option->name);
    if (option_is_only_for_windows(option) && !parser->options->pe.first_given)
        parser->options->pe.first_given = option->name;
    if (use.row->hashed != HASHED_NOTHING)
        add_to_fingerprint(parser->options, option->name);
    if (use.row->hashed == HASHED_WHOLE && value)
        add_to_fingerprint(parser->options, value);
    if (!apply_to_inputs(&use) && !apply_value(&use) && !apply_combination(&use))
        apply_to_field(&use);
}
