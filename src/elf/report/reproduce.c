// --reproduce: a tar file of the command line and every file that the link read.
//
// The arguments are kept as they were. The replay differs only in --replay, which makes the link look
// in the archive's copy of the file tree. So paths inside scripts, thin archives and libraries need no
// rewriting, and those that reach the output stay the same.
#include "base/tar.h"
#include "base/version.h"
#include "elf/input/inputs.h"
#include "elf/report/questions.h"
#include "elf/target.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

struct Reproducer {
    const char *path;
    const char *folder;    // that the archive unpacks into
    const char *directory; // where the link runs
    NameMap stored;        // by name in the archive, to the MappedFile
    bool has_failed;
};

// In the form that response files are read in.
static void append_word(Arena *arena, TextBuffer *out, const char *word)
{
    bool is_plain = word[0] && !word[strcspn(word, " \t\n\v\f\r\"'\\")];
    text_append(arena, out, "\"", !is_plain);
    for (; *word; word++) {
        text_append(arena, out, "\\", *word == '"' || *word == '\\');
        text_append(arena, out, word, 1);
    }
    text_format(arena, out, is_plain ? "\n" : "\"\n");
}

static void append_option(Arena *arena, TextBuffer *out, const char *option, const char *value)
{
    if (value)
        append_word(arena, out, arena_format(arena, "%s=%s", option, value));
}

// The last mention of an option wins, so these send every output to the folder where the replay runs.
static void append_overrides(const Link *link, TextBuffer *out)
{
    const Options *options = link->options;
    const struct {
        const char *option, *path;
    } outputs[] = {
        {"--output", options->output},
        {"-Map", options->map_file},
        {"--dependency-file", options->dependency_file},
        {"--why-extract", options->why_extract_file},
        {"--print-archive-stats", options->archive_stats_file},
        {"--print-symbol-order", options->print_symbol_order},
        {"--separate-debug-file", options->separate_debug_file ? options->debug_file : NULL},
        {"--out-implib", options->import_library},
        {"--time-trace", options->time_trace_file},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        append_option(link->arena, out, outputs[i].option,
                      outputs[i].path ? path_base_name(outputs[i].path) : NULL);
    append_option(link->arena, out, "--replay", link->reproducer->directory);
    if (options->emulation)
        append_word(link->arena, out, arena_format(link->arena, "-m%s", options->emulation));
    if (!options->rpaths.count)
        append_option(link->arena, out, "-rpath", options->ld_run_path);
    append_option(link->arena, out, "-rpath-link", options->ld_library_path);
}

// -R means -rpath if it names a directory, which may not be there where the link is replayed.
static bool is_run_path(const Options *options, const char *value)
{
    VEC_EACH (path, &options->rpaths)
        if (*path == value)
            return true;
    return false;
}

static TextBuffer response_file(const Link *link)
{
    const TextList *words = &link->options->words;
    TextBuffer out = {0};
    bool has_overrides = false;
    for (uint32_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!has_overrides && same_text(word, "--")) {
            append_overrides(link, &out);
            has_overrides = true;
        }
        if (same_text(word, "-R") && i + 1 < words->count && is_run_path(link->options, words->items[i + 1]))
            word = "-rpath";
        else if (starts_with(word, "-R") && is_run_path(link->options, word + 2))
            word = arena_format(link->arena, "-rpath=%s", word + 2);
        append_word(link->arena, &out, word);
    }
    if (!has_overrides)
        append_overrides(link, &out);
    return out;
}

static int store(const Link *link, int descriptor, const char *name, const void *bytes, size_t size)
{
    return tar_write_file(link->arena, descriptor, path_join(link->arena, link->reproducer->folder, name),
                          (Bytes){bytes, size});
}

static int store_input(Link *link, int descriptor, MappedFile *file)
{
    const char *name = path_in_reproducer(link->arena, link->reproducer->directory, file->path);
    void **known = name_map_at(link->arena, &link->reproducer->stored, name, strlen(name));
    const MappedFile *earlier = *known;
    *known = file;
    if (!earlier)
        return store(link, descriptor, name, file->bytes.data, file->bytes.size);
    if (earlier->bytes.data != file->bytes.data &&
        (earlier->bytes.size != file->bytes.size ||
         memcmp(earlier->bytes.data, file->bytes.data, file->bytes.size) != 0))
        diag_warning(link->worker, 0,
                     "--reproduce: %s and %s differ, but have one name once '..' is taken literally",
                     earlier->path, file->path);
    return 0;
}

static int start_archive(Link *link, int descriptor)
{
    static const char version[] = "veld " VELD_VERSION "\n";
    char directory[PATH_MAX];
    if (!getcwd(directory, sizeof directory))
        return errno;
    const char *name = path_base_name(link->reproducer->path), *suffix = strrchr(name, '.');
    bool has_suffix = suffix && same_text(suffix, ".tar") && name + strspn(name, ".") < suffix;
    link->reproducer->folder = has_suffix ? arena_text(link->arena, name, (size_t)(suffix - name))
                                          : arena_format(link->arena, "%s.files", name);
    link->reproducer->directory = arena_text(link->arena, directory, strlen(directory));
    TextBuffer response = response_file(link);
    int error = store(link, descriptor, "response.txt", response.items, response.count);
    return error ? error : store(link, descriptor, "version.txt", version, strlen(version));
}

static int extend_archive(Link *link, int descriptor)
{
    int error = !link->reproducer->folder                        ? start_archive(link, descriptor)
                : lseek(descriptor, -TAR_END_SIZE, SEEK_END) < 0 ? errno
                                                                 : 0;
    MappedFileList files = files_read(link);
    VEC_EACH (file, &files)
        error = error ? error : store_input(link, descriptor, file);
    return error ? error : tar_write_end(descriptor);
}

// Inputs are mapped, so truncating one would lose it and crash the link.
static bool is_an_input(Link *link, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    VEC_EACH (opened, &link->inputs->opened)
        if ((*opened)->file.identity.inode == status.st_ino &&
            (*opened)->file.identity.device == status.st_dev)
            return true;
    return false;
}

bool update_reproducer(Link *link)
{
    const Options *options = link->options;
    if (!(options->reproduce_file || options->reproduce_beside_output) || options->replay_directory ||
        !link->inputs || (link->reproducer && link->reproducer->has_failed))
        return true;
    bool is_new = !link->reproducer;
    Reproducer *reproducer = link->reproducer = is_new ? NEW(link->arena, Reproducer) : link->reproducer;
    reproducer->path = options->reproduce_file ? options->reproduce_file
                                               : arena_format(link->arena, "%s.repro.tar", options->output);
    if (is_new && is_an_input(link, reproducer->path)) {
        reproducer->has_failed = true;
        return diag_error(link->worker, 0, "--reproduce would overwrite the input %s", reproducer->path);
    }
    int descriptor =
        runtime_open(link->worker, reproducer->path, O_WRONLY | (is_new ? O_CREAT | O_TRUNC : 0), 0666);
    int error = descriptor < 0 ? errno : extend_archive(link, descriptor);
    int late_error = descriptor < 0 ? 0 : runtime_close(link->worker, descriptor);
    reproducer->has_failed = error || late_error;
    return !reproducer->has_failed || diag_error(link->worker, 0, "cannot write %s: %s", reproducer->path,
                                                 describe_errno(link->arena, error ? error : late_error));
}
