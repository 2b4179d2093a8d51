#include "cli/inspect.h"

#include "base/diag.h"
#include "base/output_file.h"
#include "cli/words.h"
#include "inspect/listing.h"
#include "inspect/read.h"
#include "inspect/treemap.h"

#include <stdlib.h>

#define USUAL_ROWS 20

static const char help[] =
    "usage: veld inspect [OPTION...] FILE...\n"
    "Shows what objects, archives, programs, shared libraries and the state of incremental links hold.\n"
    "\n"
    "  --headers, --dependencies, --sections   List these (default)\n"
    "  --symbols, --relocations                List these\n"
    "  --all                                   List all five\n"
    "  --json                                  Print JSON, with names as the file has them\n"
    "  --no-demangle                           Leave C++ and Rust names so in text too\n"
    "\n"
    "  --sizes          Show where the bytes go, by section, input file and symbol\n"
    "  --diff           Show how those changed from the first file to the second\n"
    "  --treemap PAGE   Draw them in an HTML page that needs no other file\n"
    "  --map MAP        Learn the input files from this link map, instead of FILE.map; once for each file\n"
    "  --top COUNT      Show this many rows of each kind; 0 for all (default 20, or all with --json)\n"
    "\n"
    "Example:\n"
    "  veld inspect --diff old/app new/app\n";

static const struct {
    char name[16];
    unsigned parts;
} listings[] = {
    {"--headers", LIST_HEADERS},         {"--sections", LIST_SECTIONS},         {"--symbols", LIST_SYMBOLS},
    {"--relocations", LIST_RELOCATIONS}, {"--dependencies", LIST_DEPENDENCIES}, {"--all", LIST_ALL},
};

typedef struct {
    Worker *worker;
    TextList paths, maps;
    unsigned parts;
    bool wants_help, wants_sizes, wants_diff, wants_json, keeps_mangling;
    const char *treemap, *top;
    uint64_t most_rows;
} Request;

static bool take_switch(Words *words, Request *request)
{
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        if (take_flag(words, listings[i].name)) {
            request->parts |= listings[i].parts;
            return true;
        }
    }
    bool *flag = take_flag(words, "--help")          ? &request->wants_help
                 : take_flag(words, "--sizes")       ? &request->wants_sizes
                 : take_flag(words, "--diff")        ? &request->wants_diff
                 : take_flag(words, "--json")        ? &request->wants_json
                 : take_flag(words, "--no-demangle") ? &request->keeps_mangling
                                                     : NULL;
    if (flag)
        *flag = true;
    return flag != NULL;
}

static void read_options(Words *words, Request *request)
{
    Arena *arena = &request->worker->arena;
    for (const char *value; words_left(words);) {
        if (take_operand(words, &value))
            VEC_PUSH(arena, &request->paths, value);
        else if (take_value(words, "--map", &value))
            VEC_PUSH(arena, &request->maps, value);
        else if (!take_switch(words, request) && !take_value(words, "--treemap", &request->treemap) &&
                 !take_value(words, "--top", &request->top))
            refuse_word(words);
    }
}

static bool settle_options(Request *request)
{
    Worker *worker = request->worker;
    if (request->top && request->top[strspn(request->top, "0123456789")])
        return diag_error(worker, 0, "invalid value for --top: '%s' (expected a number)", request->top);
    request->most_rows = request->top          ? strtoull(request->top, NULL, 10)
                         : request->wants_json ? 0
                                               : USUAL_ROWS;
    if (!request->paths.count)
        return diag_error(worker, 0, "no input files");
    if (request->wants_diff && (request->paths.count != 2 || request->parts || request->wants_sizes))
        return diag_error(worker, 0, "--diff takes two files, and no other report");
    if (request->treemap && request->paths.count != 1)
        return diag_error(worker, 0, "--treemap takes one file");
    if (request->maps.count && request->maps.count != request->paths.count)
        return diag_error(worker, 0, "give --map once for each file, or not at all");
    if (!request->parts && !request->wants_sizes && !request->wants_diff && !request->treemap)
        request->parts = LIST_HEADERS | LIST_DEPENDENCIES | LIST_SECTIONS;
    return true;
}

// State that is stale or damaged only costs the breakdown by input, so it is passed over in silence.
static OriginList ask_state(Worker *worker, const veld_file *file, FileIdentity identity)
{
    MappedFile mapped;
    if (file_open(worker, arena_format(&worker->arena, "%s.veld", file->name), &mapped))
        return (OriginList){0};
    worker->runtime->is_muted = true;
    const veld_file *saved = read_file(worker, &mapped, READ_EVERYTHING);
    worker->runtime->is_muted = false;
    return saved && saved->state ? origins_from_state(&worker->arena, saved->state, file, identity)
                                 : (OriginList){0};
}

// A map that merely lies beside the file may be left from an older link.
static OriginList find_origins(const Request *request, uint32_t index, const veld_file *file,
                               FileIdentity identity)
{
    Worker *worker = request->worker;
    bool is_given = request->maps.count;
    OriginList origins = is_given ? (OriginList){0} : ask_state(worker, file, identity);
    if (origins.count)
        return origins;
    const char *path =
        is_given ? request->maps.items[index] : arena_format(&worker->arena, "%s.map", file->name);
    MappedFile map;
    if ((!is_given && !file_exists(path)) || !file_require(worker, path, &map))
        return origins;
    const char *fault = origins_from_map(&worker->arena, map.bytes, file, &origins);
    if (!fault)
        return origins;
    diag_add(worker, is_given ? SEVERITY_ERROR : SEVERITY_WARNING, 0,
             arena_format(&worker->arena, "%s is not a map of %s: %s", path, file->name, fault));
    return (OriginList){0};
}

typedef struct {
    const veld_file *file;
    Sizes sizes;
} Subject;

static void read_subject(const Request *request, uint32_t index, Subject *subject)
{
    Worker *worker = request->worker;
    MappedFile file;
    if (file_require(worker, request->paths.items[index], &file))
        subject->file =
            read_file(worker, &file, request->parts & LIST_RELOCATIONS ? READ_EVERYTHING : READ_SYMBOLS);
    if (!subject->file || !(request->wants_sizes || request->wants_diff || request->treemap))
        return;
    if (subject->file->state)
        diag_error(worker, 0, "%s is the state of a link; for sizes, name its output", file.path);
    else
        subject->sizes = measure_file(&worker->arena, subject->file,
                                      find_origins(request, index, subject->file, file.identity));
}

static void remark_on_inputs(Printer *printer, const Subject *subject)
{
    if (!subject->sizes.knows_inputs && subject->file->kind != VELD_FILE_OBJECT)
        print_remark(printer, arena_format(printer->arena, "(for sizes by input file, link with %s%s.map)",
                                           subject->file->format == VELD_FORMAT_MACHO ? "-map " : "-Map=",
                                           subject->file->name));
}

static void print_comparison(Printer *printer, const Request *request, const Subject *pair)
{
    begin_group(printer, NULL, NULL);
    print_field(printer, text_cell("old", pair[0].file->name));
    print_field(printer, text_cell("new", pair[1].file->name));
    remark_on_inputs(printer, &pair[pair[0].sizes.knows_inputs]);
    print_size_changes(printer, &pair[0].sizes, &pair[1].sizes, request->most_rows);
    end_group(printer);
}

static void print_each(Printer *printer, const Request *request, const Subject *subjects)
{
    begin_group(printer, NULL, NULL);
    begin_list(printer, "files");
    for (const Subject *subject = subjects; subject < subjects + request->paths.count; subject++) {
        begin_group(printer, NULL, subject->file->name);
        if (printer->is_json)
            print_field(printer, text_cell("name", subject->file->name));
        if (request->parts)
            list_file(printer, subject->file, request->parts);
        if (request->wants_sizes) {
            begin_group(printer, "sizes", request->parts ? "sizes" : NULL);
            remark_on_inputs(printer, subject);
            print_sizes(printer, &subject->sizes, request->most_rows);
            end_group(printer);
        }
        end_group(printer);
    }
    end_list(printer);
    end_group(printer);
}

// The page replaces what is at its path, which must not be a program that was named there by mistake.
static bool save_treemap(const Request *request, const Subject *subject)
{
    Worker *worker = request->worker;
    MappedFile old;
    struct stat status;
    if (stat(request->treemap, &status) == 0 && S_ISREG(status.st_mode) &&
        !file_open(worker, request->treemap, &old) && detect_format(old.bytes) > VELD_FORMAT_TEXT)
        return diag_error(worker, 0, "--treemap would replace %s, which is not a page", request->treemap);
    TextBuffer page = {0};
    write_treemap(&worker->arena, &page, &subject->sizes, !request->keeps_mangling);
    OutputFile file;
    if (!output_open(worker, &file, request->treemap, page.count, false))
        return false;
    output_write(&file, 0, page.items, page.count);
    return output_commit(worker, &file);
}

int run_inspect_subcommand(Worker *worker, size_t count, const char *const *arguments)
{
    Runtime *runtime = worker->runtime;
    Request request = {worker};
    Words words;
    if (words_start(&words, worker, "inspect", count, arguments))
        read_options(&words, &request);
    if (request.wants_help && !runtime->error_count) {
        text_append(&worker->arena, &runtime->printed, help, strlen(help));
        return 0;
    }
    if (runtime->error_count || !settle_options(&request))
        return 1;
    Subject *subjects = NEW_ARRAY(&worker->arena, Subject, request.paths.count);
    for (uint32_t i = 0; i < request.paths.count; i++)
        read_subject(&request, i, &subjects[i]);
    if (runtime->error_count || (request.treemap && !save_treemap(&request, subjects)))
        return 1;

    Printer printer = {&worker->arena, &runtime->printed, request.wants_json,
                       !request.wants_json && !request.keeps_mangling};
    if (request.wants_diff)
        print_comparison(&printer, &request, subjects);
    else if (request.parts || request.wants_sizes)
        print_each(&printer, &request, subjects);
    text_append(&worker->arena, &runtime->printed, "\n", request.wants_json && runtime->printed.count);
    return 0;
}
