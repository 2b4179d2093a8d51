// The functions that a plugin calls, on any of its threads.
#include "lto/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// As 100 * major + minor. No gold version is given, for gcc's plugin would then work around gold.
#define GNU_LD_VERSION 244

static PluginStatus serve(bool (*body)(Worker *worker, void *context), void *context)
{
    return plugin_locked(plugin_current(), body, context) ? PLUGIN_OK : PLUGIN_FAILED;
}

static PluginStatus set_claim_hook(PluginClaimHook hook)
{
    plugin_current()->claim = hook;
    return PLUGIN_OK;
}

static PluginStatus set_compile_hook(PluginHook hook)
{
    plugin_current()->compile = hook;
    return PLUGIN_OK;
}

static PluginStatus set_cleanup_hook(PluginHook hook)
{
    plugin_current()->clean_up = hook;
    return PLUGIN_OK;
}

static bool record_message(Worker *worker, void *context)
{
    const PluginMessage *message = context;
    if (!message->text)
        arena_out_of_memory(&worker->arena);
    size_t length = strlen(message->text);
    while (length && message->text[length - 1] == '\n')
        length--;
    VEC_PUSH(&worker->arena, &plugin_current()->messages,
             (PluginMessage){message->severity, arena_text(&worker->arena, message->text, length)});
    return true;
}

PRINTF_LIKE(2, 3) static PluginStatus take_message(PluginSeverity severity, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    PluginMessage message = {severity == PLUGIN_INFO      ? SEVERITY_NOTE
                             : severity == PLUGIN_WARNING ? SEVERITY_WARNING
                                                          : SEVERITY_ERROR,
                             text};
    PluginStatus status = serve(record_message, &message);
    free(text);
    if (severity != PLUGIN_FATAL)
        return status;
    Plugin *plugin = plugin_current();
    plugin->is_stuck = true;
    sem_post(&plugin->call_ended);
    for (;;)
        pause();
}

typedef struct {
    IrFile *file;
    const IrSymbol *symbols;
    int count;
    uint32_t meaningful_bits; // of kind_and_type
} NewSymbols;

static const char *copy_unless_empty(Arena *arena, const char *text)
{
    return text && text[0] ? arena_text(arena, text, strlen(text)) : NULL;
}

static bool record_symbols(Worker *worker, void *context)
{
    const NewSymbols *added = context;
    Arena *arena = &worker->arena;
    for (int i = 0; i < added->count; i++) {
        IrSymbol symbol = added->symbols[i];
        symbol.name = arena_text(arena, symbol.name, strlen(symbol.name));
        symbol.version = copy_unless_empty(arena, symbol.version);
        symbol.comdat_key = copy_unless_empty(arena, symbol.comdat_key);
        symbol.kind_and_type &= added->meaningful_bits;
        VEC_PUSH(arena, &added->file->symbols, symbol);
    }
    return true;
}

static PluginStatus add_symbols(void *handle, int count, const IrSymbol *symbols)
{
    return serve(record_symbols, &(NewSymbols){handle, symbols, count, 0xff});
}

static PluginStatus add_typed_symbols(void *handle, int count, const IrSymbol *symbols)
{
    return serve(record_symbols, &(NewSymbols){handle, symbols, count, 0xffff});
}

static PluginStatus get_fates_2(const void *handle, int count, IrSymbol *symbols)
{
    const IrFile *file = handle;
    if (count < 0 || (uint32_t)count > file->symbols.count)
        return PLUGIN_BAD_HANDLE;
    for (int i = 0; i < count; i++)
        symbols[i].fate = file->is_linked ? file->symbols.items[i].fate : FATE_LOSES_TO_OBJECT;
    return PLUGIN_OK;
}

static PluginStatus get_fates_1(const void *handle, int count, IrSymbol *symbols)
{
    PluginStatus status = get_fates_2(handle, count, symbols);
    for (int i = 0; i < count; i++)
        if (symbols[i].fate == FATE_WINS_AND_IS_EXPORTED)
            symbols[i].fate = FATE_WINS_AND_IS_NEEDED;
    return status;
}

static PluginStatus get_fates_3(const void *handle, int count, IrSymbol *symbols)
{
    return ((const IrFile *)handle)->is_linked ? get_fates_2(handle, count, symbols) : PLUGIN_FILE_NOT_LINKED;
}

static PluginStatus get_wraps(uint64_t *count, const char ***names)
{
    *count = plugin_current()->setup.wraps.count;
    *names = plugin_current()->setup.wraps.items;
    return PLUGIN_OK;
}

static PluginStatus open_file(void *handle, PluginFileView *view)
{
    IrFile *file = handle;
    if (file->view.descriptor < 0)
        file->view.descriptor = open(file->view.path, O_RDONLY | O_CLOEXEC);
    *view = file->view;
    return view->descriptor < 0 ? PLUGIN_FAILED : PLUGIN_OK;
}

static PluginStatus close_file(void *handle)
{
    IrFile *file = handle;
    if (file->view.descriptor >= 0)
        close(file->view.descriptor);
    file->view.descriptor = -1;
    return PLUGIN_OK;
}

typedef struct {
    const PluginFileView *view;
    const void **bytes;
} BytesRequest;

static bool map_bytes(Worker *worker, void *context)
{
    const BytesRequest *request = context;
    const PluginFileView *view = request->view;
    void **known = name_map_at(&worker->arena, &plugin_current()->mapped, view->path, strlen(view->path));
    if (!*known) {
        *known = NEW(&worker->arena, MappedFile);
        file_open(worker, view->path, *known);
    }
    Bytes whole = ((const MappedFile *)*known)->bytes;
    if (!whole.data || !range_fits((uint64_t)view->offset, (uint64_t)view->size, whole.size))
        return false;
    *request->bytes = whole.data + view->offset;
    return true;
}

static PluginStatus get_bytes(const void *handle, const void **bytes)
{
    return serve(map_bytes, &(BytesRequest){&((const IrFile *)handle)->view, bytes});
}

typedef struct {
    TextList *list;
    const char *text;
} Addition;

static bool record_addition(Worker *worker, void *context)
{
    const Addition *addition = context;
    VEC_PUSH(&worker->arena, addition->list,
             arena_text(&worker->arena, addition->text, strlen(addition->text)));
    return true;
}

static PluginStatus add_file(const char *path)
{
    return serve(record_addition, &(Addition){&plugin_current()->files, path});
}

static PluginStatus add_library(const char *name)
{
    return serve(record_addition, &(Addition){&plugin_current()->libraries, name});
}

static PluginStatus add_library_path(const char *path)
{
    return serve(record_addition, &(Addition){&plugin_current()->library_paths, path});
}

#define SERVICE(tag, name) {tag, .function = (void (*)(void))(name)}

const PluginEntry *plugin_services(Arena *arena, const PluginSetup *setup)
{
    // Messages come first, since a plugin may complain of what follows as it reads it.
    const PluginEntry fixed[] = {
        SERVICE(TAG_MESSAGE, take_message),
        {TAG_INTERFACE_VERSION, .number = 1},
        {TAG_GNU_LD_VERSION, .number = GNU_LD_VERSION},
        {TAG_OUTPUT_KIND, .number = (int)setup->output_kind},
        {TAG_OUTPUT_PATH, .text = setup->output_path},
        SERVICE(TAG_SET_CLAIM_HOOK, set_claim_hook),
        SERVICE(TAG_SET_COMPILE_HOOK, set_compile_hook),
        SERVICE(TAG_SET_CLEANUP_HOOK, set_cleanup_hook),
        SERVICE(TAG_ADD_SYMBOLS, add_symbols),
        SERVICE(TAG_ADD_TYPED_SYMBOLS, add_typed_symbols),
        SERVICE(TAG_GET_FATES_1, get_fates_1),
        SERVICE(TAG_GET_FATES_2, get_fates_2),
        SERVICE(TAG_GET_FATES_3, get_fates_3),
        SERVICE(TAG_GET_WRAPS, get_wraps),
        SERVICE(TAG_OPEN_FILE, open_file),
        SERVICE(TAG_CLOSE_FILE, close_file),
        SERVICE(TAG_GET_BYTES, get_bytes),
        SERVICE(TAG_ADD_FILE, add_file),
        SERVICE(TAG_ADD_LIBRARY, add_library),
        SERVICE(TAG_ADD_LIBRARY_PATH, add_library_path),
    };
    PluginEntry *entries = NEW_ARRAY(arena, PluginEntry, COUNT_OF(fixed) + setup->options.count + 1);
    PluginEntry *next = mempcpy(entries, fixed, sizeof fixed);
    VEC_EACH (option, &setup->options)
        *next++ = (PluginEntry){TAG_OPTION, .text = *option};
    next->tag = TAG_END;
    return entries;
}
