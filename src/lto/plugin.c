// A plugin expects a fatal message to end the process. So that it ends only the link, each call runs on a
// thread of its own, which is left waiting for ever while the link's thread goes on to report the error.
#include "lto/session.h"

#include "base/diag.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// Optimisers recurse deeply.
#define PLUGIN_STACK_SIZE (64 * MIB)

// The library's only writable global. A link holds `turn` from plugin_open() to plugin_close().
static struct {
    pthread_mutex_t turn;
    Plugin *plugin; // a stuck one stays for good
} process_plugin = {PTHREAD_MUTEX_INITIALIZER};

Plugin *plugin_current(void)
{
    return process_plugin.plugin;
}

bool plugin_locked(Plugin *plugin, bool (*body)(Worker *worker, void *context), void *context)
{
    pthread_mutex_lock(&plugin->lock);
    bool succeeded = runtime_guard(&plugin->runtime.main, body, context);
    pthread_mutex_unlock(&plugin->lock);
    return succeeded;
}

static void *run_call(void *argument)
{
    Plugin *plugin = argument;
    plugin->status = plugin->call(plugin);
    sem_post(&plugin->call_ended);
    return NULL;
}

static int start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PLUGIN_STACK_SIZE);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

// Returns 0, or the errno value for a thread that could not be started.
static int call_on_thread(Plugin *plugin, PluginStatus (*call)(Plugin *plugin))
{
    plugin->call = call;
    pthread_t thread;
    int error = start_thread(&thread, run_call, plugin);
    if (error)
        return error;
    while (sem_wait(&plugin->call_ended) != 0)
        continue;
    return plugin->is_stuck ? pthread_detach(thread) : pthread_join(thread, NULL);
}

// The list only grows, and growing leaves the old items where they were.
static PluginMessageList messages_so_far(Plugin *plugin)
{
    pthread_mutex_lock(&plugin->lock);
    PluginMessageList messages = plugin->messages;
    pthread_mutex_unlock(&plugin->lock);
    return messages;
}

static const char *copy_text(Arena *arena, const char *text)
{
    return arena_text(arena, text, strlen(text));
}

static TextList copy_texts(Arena *arena, const TextList *texts)
{
    TextList copy = {0};
    VEC_EACH (text, texts)
        VEC_PUSH(arena, &copy, copy_text(arena, *text));
    return copy;
}

// Returns false if any is an error.
static bool report_messages(Worker *worker, Plugin *plugin)
{
    PluginMessageList messages = messages_so_far(plugin);
    bool has_error = false;
    for (; plugin->messages_reported < messages.count; plugin->messages_reported++) {
        const PluginMessage *message = &messages.items[plugin->messages_reported];
        diag_add(worker, message->severity, 0, copy_text(&worker->arena, message->text));
        has_error |= message->severity == SEVERITY_ERROR;
    }
    return !has_error;
}

bool plugin_is_running(void)
{
    return plugin_current() && !plugin_current()->is_stuck;
}

void plugin_report_messages(Worker *worker)
{
    report_messages(worker, plugin_current());
}

static bool call_plugin(Worker *worker, Plugin *plugin, PluginStatus (*call)(Plugin *plugin), const char *aim)
{
    if (plugin->is_stuck)
        return false;
    int error = call_on_thread(plugin, call);
    if (error)
        return diag_error(worker, 0, "cannot start a thread for the LTO plugin: %s",
                          describe_errno(&worker->arena, error));
    bool failed = !report_messages(worker, plugin) || plugin->is_stuck || plugin->status != PLUGIN_OK;
    if (plugin->runtime.out_of_memory)
        arena_out_of_memory(&worker->arena);
    return !failed || diag_error(worker, 0, "the LTO plugin %s could not %s", plugin->setup.path, aim);
}

static PluginStatus call_onload(Plugin *plugin)
{
    return plugin->onload(plugin->services);
}

static bool adopt_setup(Worker *worker, void *context)
{
    Plugin *plugin = context;
    Arena *arena = &worker->arena;
    const PluginSetup given = plugin->setup;
    plugin->setup = (PluginSetup){copy_text(arena, given.path),
                                  copy_texts(arena, &given.options),
                                  copy_texts(arena, &given.wraps),
                                  copy_text(arena, given.output_path),
                                  given.output_kind,
                                  given.keeps_temporaries};
    plugin->services = plugin_services(arena, &plugin->setup);
    return true;
}

static bool load_library(Worker *worker, Plugin *plugin)
{
    // Unloading is the only way to reset a plugin, and LLVM's cannot be unloaded.
    const char *path = plugin->setup.path;
    void *resident = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (resident) {
        dlclose(resident);
        return diag_error(worker, 0, "the LTO plugin %s can serve only one link in a process", path);
    }
    plugin->library = dlopen(path, RTLD_LAZY);
    void *onload = plugin->library ? dlsym(plugin->library, "onload") : NULL;
    if (!onload)
        return diag_error(worker, 0, "cannot load the LTO plugin: %s", dlerror());
    memcpy((void *)&plugin->onload, (const void *)&onload, sizeof onload);
    return true;
}

bool plugin_open(Worker *worker, const PluginSetup *setup, Plugin **opened)
{
    pthread_mutex_lock(&process_plugin.turn);
    bool is_blocked = process_plugin.plugin != NULL;
    Plugin *plugin = is_blocked ? NULL : aligned_alloc(_Alignof(Plugin), sizeof(Plugin));
    if (!plugin) {
        pthread_mutex_unlock(&process_plugin.turn);
        if (!is_blocked)
            arena_out_of_memory(&worker->arena);
        return diag_error(worker, 0, "LTO cannot run again in this process after a plugin's fatal error");
    }
    *plugin = (Plugin){.lock = PTHREAD_MUTEX_INITIALIZER, .setup = *setup};
    runtime_init(&plugin->runtime);
    sem_init(&plugin->call_ended, 0, 0);
    *opened = process_plugin.plugin = plugin;
    if (!plugin_locked(plugin, adopt_setup, plugin))
        arena_out_of_memory(&worker->arena);
    if (!load_library(worker, plugin) || !call_plugin(worker, plugin, call_onload, "start"))
        return false;
    return (plugin->claim && plugin->compile) ||
           diag_error(worker, 0, "%s is not an LTO plugin: it compiles no files", setup->path);
}

static bool add_offered_file(Worker *worker, void *context)
{
    const PluginFileView *view = context;
    IrFile *file = plugin_current()->offered = NEW(&worker->arena, IrFile);
    file->view = (PluginFileView){copy_text(&worker->arena, view->path), -1, view->offset, view->size, file};
    return true;
}

static PluginStatus call_claim(Plugin *plugin)
{
    int claimed = 0;
    PluginStatus status = plugin->claim(&plugin->offered->view, &claimed);
    plugin->offered->is_claimed = claimed != 0;
    return status;
}

IrFile *plugin_offer(Worker *worker, Plugin *plugin, const MappedFile *input, bool is_thin_archive,
                     const char *name, Bytes bytes)
{
    Arena *arena = &worker->arena;
    const char *path = file_path_to_read(
        worker, is_thin_archive ? path_join(arena, path_directory(arena, input->path), name) : input->path);
    int64_t offset = is_thin_archive ? 0 : bytes.data - input->bytes.data;
    // The plugin reads the file for itself, so a pipe or memory will not do.
    struct stat status;
    if (name_map_get(&worker->runtime->memory_files, path, strlen(path)) ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        diag_error(worker, 0, "%s: an input for LTO must be a regular file", path);
        return NULL;
    }
    if (!plugin_locked(plugin, add_offered_file, &(PluginFileView){path, -1, offset, (int64_t)bytes.size}))
        arena_out_of_memory(arena);
    IrFile *file = plugin->offered;
    file->view.descriptor = runtime_open(worker, path, O_RDONLY, 0);
    if (file->view.descriptor < 0) {
        diag_error(worker, 0, "cannot open %s: %s", path, describe_errno(arena, errno));
        return NULL;
    }
    int descriptor = file->view.descriptor;
    bool succeeded = call_plugin(worker, plugin, call_claim, arena_format(arena, "read %s", path));
    runtime_close(worker, descriptor);
    file->view.descriptor = -1;
    return succeeded ? file : NULL;
}

static PluginStatus call_compile(Plugin *plugin)
{
    return plugin->compile();
}

bool plugin_compile(Worker *worker, Plugin *plugin, PluginProducts *products)
{
    Arena *arena = &worker->arena;
    if (!call_plugin(worker, plugin, call_compile, "generate code"))
        return false;
    *products = (PluginProducts){.libraries = copy_texts(arena, &plugin->libraries),
                                 .library_paths = copy_texts(arena, &plugin->library_paths)};
    VEC_EACH (message, &plugin->messages)
        VEC_PUSH(arena, &products->messages,
                 (PluginMessage){message->severity, copy_text(arena, message->text)});
    VEC_EACH (path, &plugin->files) {
        MappedFile file;
        int error = file_open(worker, copy_text(arena, *path), &file);
        if (error)
            return diag_error(worker, 0, "cannot open %s, which the LTO plugin named: %s", *path,
                              describe_errno(arena, error));
        VEC_PUSH(arena, &products->files, file);
    }
    return true;
}

static PluginStatus call_clean_up(Plugin *plugin)
{
    return plugin->clean_up();
}

void plugin_close(Plugin **opened)
{
    Plugin *plugin = *opened;
    if (!plugin)
        return;
    *opened = NULL;
    if (plugin->clean_up && !plugin->setup.keeps_temporaries)
        call_on_thread(plugin, call_clean_up);
    if (!plugin->is_stuck) {
        if (plugin->library)
            dlclose(plugin->library);
        sem_destroy(&plugin->call_ended);
        runtime_destroy(&plugin->runtime);
        free(plugin);
        process_plugin.plugin = NULL;
    }
    pthread_mutex_unlock(&process_plugin.turn);
}

typedef struct {
    Worker *worker;
    bool (*body)(Worker *worker, void *context);
    void *context;
    bool result;
} Turn;

static void *run_turn(void *argument)
{
    Turn *turn = argument;
    turn->result = runtime_guard(turn->worker, turn->body, turn->context);
    return NULL;
}

bool plugin_run_in_turn(Worker *worker, bool (*body)(Worker *worker, void *context), void *context)
{
    Turn turn = {worker, body, context};
    pthread_t thread;
    pthread_mutex_lock(&process_plugin.turn);
    int error = start_thread(&thread, run_turn, &turn);
    if (!error)
        pthread_join(thread, NULL);
    pthread_mutex_unlock(&process_plugin.turn);
    if (worker->runtime->out_of_memory)
        arena_out_of_memory(&worker->arena);
    if (error)
        diag_error(worker, 0, "cannot start a thread for LTO: %s", describe_errno(&worker->arena, error));
    return turn.result;
}
