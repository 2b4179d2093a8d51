#include "lto/library.h"

#include "base/diag.h"

#include <dlfcn.h>

#define LTO_ENTRY(Result, name, ...) {#name, offsetof(LtoLibrary, name)},

bool lto_library_load(Worker *worker, const char *path, LtoLibrary *library)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {LTO_FUNCTIONS(LTO_ENTRY)};
    // Without a slash, dlopen() would search the system's folders.
    void *handle = dlopen(strchr(path, '/') ? path : arena_format(&worker->arena, "./%s", path), RTLD_LAZY);
    if (!handle)
        return diag_error(worker, 0, "cannot load libLTO: %s", dlerror());
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = dlsym(handle, functions[i].name);
        if (!function)
            return diag_error(worker, 0, "%s is not libLTO, or is too old: it lacks %s", path,
                              functions[i].name);
        memcpy((char *)library + functions[i].offset, (const void *)&function, sizeof function);
    }
    library->path = path;
    return true;
}
