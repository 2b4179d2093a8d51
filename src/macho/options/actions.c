// What each of ld64's options does to DarwinOptions.
#include "base/diag.h"
#include "macho/format.h"
#include "macho/options/parser.h"

#include <errno.h>
#include <stdlib.h>

#define LARGEST_ALIGNMENT 0x8000

static bool invalid(DarwinParser *parser, const DarwinRow *row, const char *value, const char *expected)
{
    return diag_error(parser->worker, parser->position, "invalid value for %s: '%s' (expected %s)", row->name,
                      value, expected);
}

static bool parse_number(DarwinParser *parser, const DarwinRow *row, const char *text, int base,
                         uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, base);
    bool may_be_negative = same_text(row->name, "-prune_interval_lto");
    return (end != text && !*end && !errno && (may_be_negative || !strchr(text, '-'))) ||
           invalid(parser, row, text, base == 16 ? "a hexadecimal number" : "a number");
}

static void parse_version(DarwinParser *parser, const DarwinRow *row, const char *text, uint32_t *version)
{
    if (!apple_version_parse(text, version))
        invalid(parser, row, text, "X[.Y[.Z]], up to 65535.255.255");
}

// Five parts, of 24 bits and then 10 each.
static bool parse_long_version(DarwinParser *parser, const DarwinRow *row, const char *text,
                               uint64_t parts[5])
{
    return (apple_version_parse_parts(text, parts, 5) && parts[0] < 1 << 24 &&
            (parts[1] | parts[2] | parts[3] | parts[4]) < 1 << 10) ||
           invalid(parser, row, text, "up to five numbers, with dots between them");
}

static void set_dylib_version(DarwinParser *parser, const DarwinRow *row, const char *text, uint32_t *version)
{
    uint64_t parts[5];
    if (apple_version_parse(text, version) || !parse_long_version(parser, row, text, parts))
        return;
    *version = APPLE_VERSION(min_u64(parts[0], UINT16_MAX), min_u64(parts[1], UINT8_MAX)) |
               (uint32_t)min_u64(parts[2], UINT8_MAX);
    VEC_PUSH(parser->arena, &parser->warnings,
             arena_format(parser->arena, "%s %s does not fit a load command, and becomes %s", row->name, text,
                          apple_version_text(parser->arena, *version)));
}

static void set_source_version(DarwinParser *parser, const DarwinRow *row, const char *text)
{
    uint64_t parts[5];
    if (parse_long_version(parser, row, text, parts))
        parser->options->source_version =
            parts[0] << 40 | parts[1] << 30 | parts[2] << 20 | parts[3] << 10 | parts[4];
}

static void add_arch(DarwinParser *parser, const DarwinRow *row, const char *name)
{
    MachoArch arch = macho_arch_by_name(name);
    VEC_EACH (known, &parser->options->archs)
        if (*known == arch)
            return;
    if (arch)
        VEC_PUSH(parser->arena, &parser->options->archs, arch);
    else
        invalid(parser, row, name, "x86_64, arm64 or arm64e");
}

static void set_platform(DarwinParser *parser, const DarwinRow *row, ApplePlatform platform,
                         const char *oldest)
{
    DarwinOptions *options = parser->options;
    if (parser->has_platform && options->platform != platform)
        diag_error(parser->worker, parser->position, "%s: veld cannot link for both %s and %s at once",
                   row->name, apple_platform_name(options->platform), apple_platform_name(platform));
    parser->has_platform = true;
    options->platform = platform;
    parse_version(parser, row, oldest, &options->min_version);
}

static void set_platform_version(DarwinParser *parser, const DarwinRow *row, const char *const *values)
{
    ApplePlatform platform = apple_platform_by_name(values[0]);
    if (platform)
        set_platform(parser, row, platform, values[1]);
    else
        invalid(parser, row, values[0], "a platform such as macos, ios or ios-simulator");
    parse_version(parser, row, values[2], &parser->options->sdk_version);
}

// The place of the value among the words of `choices`, which ", " parts. 0 after an error.
static unsigned choose(DarwinParser *parser, const DarwinRow *row, const char *value, const char *choices)
{
    const char *choice = choices;
    for (unsigned index = 0; *choice; index++) {
        size_t length = strcspn(choice, ",");
        if (strlen(value) == length && starts_with(choice, value))
            return index;
        choice += length + strspn(choice + length, ", ");
    }
    invalid(parser, row, value, arena_format(parser->arena, "one of %s", choices));
    return 0;
}

static void check_section_names(DarwinParser *parser, const DarwinRow *row, const char *const *names,
                                uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!names[i][0] || strlen(names[i]) > MACHO_NAME_SIZE)
            invalid(parser, row, names[i], "a name of 1 to 16 bytes");
}

static void align_section(DarwinParser *parser, const DarwinRow *row, const char *const *values)
{
    uint64_t alignment;
    check_section_names(parser, row, values, 2);
    if (!parse_number(parser, row, values[2], 16, &alignment))
        return;
    if (is_power_of_two(alignment) && alignment <= LARGEST_ALIGNMENT)
        VEC_PUSH(parser->arena, &parser->options->section_alignments,
                 (SectionAlignment){values[0], values[1], (uint32_t)__builtin_ctzll(alignment)});
    else
        invalid(parser, row, values[2], "a power of two up to 0x8000, in hexadecimal");
}

static uint32_t parse_protection(DarwinParser *parser, const DarwinRow *row, const char *text)
{
    if (text[strspn(text, "rwx-")])
        invalid(parser, row, text, "letters from rwx, or -");
    return (strchr(text, 'r') ? VM_PROT_READ : 0U) | (strchr(text, 'w') ? VM_PROT_WRITE : 0U) |
           (strchr(text, 'x') ? VM_PROT_EXECUTE : 0U);
}

static void apply_to_sections(DarwinParser *parser, const DarwinRow *row, const char *const *values)
{
    DarwinOptions *options = parser->options;
    uint32_t count = darwin_row_value_count(row);
    if (row->action == DO_CREATE_SECTION) {
        check_section_names(parser, row, values, 2);
        VEC_PUSH(parser->arena, &options->created_sections,
                 (CreatedSection){values[0], values[1], count == 3 ? values[2] : NULL});
    } else if (row->action == DO_RENAME) {
        check_section_names(parser, row, values, count);
        VEC_PUSH(parser->arena, &options->renames,
                 count == 4 ? (SectionRename){values[0], values[1], values[2], values[3]}
                            : (SectionRename){values[0], NULL, values[1], NULL});
    } else {
        check_section_names(parser, row, values, 1);
        uint32_t maximum = parse_protection(parser, row, values[1]);
        VEC_PUSH(parser->arena, &options->protections,
                 (SegmentProtection){values[0], maximum, parse_protection(parser, row, values[2])});
    }
}

static void apply_to_field(DarwinParser *parser, const DarwinRow *row, const char *const *values)
{
    void *field = (char *)parser->options + row->field_offset;
    OptionalValue *number = field;
    switch (row->action) {
    case DO_SET:
        store_uint(field, row->constant, row->field_size, HOST_IS_BIG_ENDIAN);
        break;
    case DO_TEXT:
        *(const char **)field = values[0];
        break;
    case DO_LIST:
        VEC_PUSH(parser->arena, (TextList *)field, values[0]);
        break;
    case DO_HEX:
    case DO_DECIMAL:
        number->given = parse_number(parser, row, values[0], row->action == DO_HEX ? 16 : 10, &number->value);
        break;
    case DO_DYLIB_VERSION:
        set_dylib_version(parser, row, values[0], field);
        break;
    case DO_SYMBOL:
        symbol_set_add(parser->arena, field, values[0]);
        break;
    default:
        darwin_read_symbol_file(parser, row->name, values[0], field);
    }
}

void darwin_apply(DarwinParser *parser, const DarwinRow *row, const char *const *values)
{
    DarwinOptions *options = parser->options;
    switch (row->action) {
    case DO_IGNORE:
        break;
    case DO_REFUSE:
        diag_error(parser->worker, parser->position, "unsupported option: %s: %s", row->name,
                   darwin_row_refusal(row));
        break;
    case DO_INPUT_PATH:
    case DO_INPUT_LIBRARY:
    case DO_INPUT_FRAMEWORK:
        VEC_PUSH(parser->arena, &options->inputs,
                 (DarwinInput){(DarwinInputKind)(row->action - DO_INPUT_PATH), row->constant, values[0]});
        break;
    case DO_ALIAS_FILE:
        darwin_read_alias_file(parser, values[0]);
        break;
    case DO_ARCH:
        add_arch(parser, row, values[0]);
        break;
    case DO_CREATE_SECTION:
    case DO_PROTECT:
    case DO_RENAME:
        apply_to_sections(parser, row, values);
        break;
    case DO_DYLD_ENVIRONMENT:
        if (!starts_with(values[0], "DYLD_") || !strchr(values[0], '='))
            invalid(parser, row, values[0], "DYLD_NAME=VALUE");
        VEC_PUSH(parser->arena, &options->dyld_environment, values[0]);
        break;
    case DO_FILE_LIST:
        darwin_read_file_list(parser, values[0]);
        break;
    case DO_FOLD:
        options->icf = (IcfMode)choose(parser, row, values[0], "none, safe, all");
        break;
    case DO_MIN_VERSION:
        set_platform(parser, row, (ApplePlatform)row->constant, values[0]);
        break;
    case DO_NO_EXPORTS:
        options->exported.given = true;
        break;
    case DO_STRIP:
        options->strip_debug_map = options->strip_locals = true;
        break;
    case DO_ONLY_VALUE:
        if (!same_text(values[0], row->values + 1))
            diag_error(parser->worker, parser->position, "unsupported option: %s %s: veld implements only%s",
                       row->name, values[0], row->values);
        break;
    case DO_ORDER_FILE:
        darwin_read_order_file(parser, values[0]);
        break;
    case DO_OUTPUT:
        parser->common->output = values[0];
        break;
    case DO_PLATFORM:
        set_platform_version(parser, row, values);
        break;
    case DO_SDK_VERSION:
        parse_version(parser, row, values[0], &options->sdk_version);
        break;
    case DO_SECTION_ALIGNMENT:
        align_section(parser, row, values);
        break;
    case DO_SOURCE_VERSION:
        set_source_version(parser, row, values[0]);
        break;
    case DO_SYMBOL_ALIAS:
        darwin_add_alias(parser, values[0], values[1]);
        break;
    case DO_UNDEFINED:
        options->undefined =
            (UndefinedTreatment)choose(parser, row, values[0], "error, warning, suppress, dynamic_lookup");
        break;
    case DO_WARNINGS:
        *(row->constant ? &parser->common->fatal_warnings : &parser->common->no_warnings) = true;
        break;
    default:
        apply_to_field(parser, row, values);
    }
}
