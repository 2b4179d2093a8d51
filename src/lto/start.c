#include "lto/start.h"

#include "base/diag.h"
#include "lto/llvm.h"

static TextList options_for_llvm(Arena *arena, const TextList *given, const TextList *lld_options,
                                 uint32_t threads)
{
    TextList list = {0};
    if (threads)
        VEC_PUSH(arena, &list, arena_format(arena, "jobs=%u", threads));
    VEC_EACH (option, given)
        VEC_PUSH(arena, &list, *option);
    llvm_translate_options(arena, lld_options, &list);
    return list;
}

bool plugin_start(Worker *worker, PluginSetup setup, const TextList *lld_options, uint32_t threads,
                  Plugin **opened)
{
    const char *exiting = NULL;
    if (is_llvm_plugin(setup.path)) {
        setup.options = options_for_llvm(&worker->arena, &setup.options, lld_options, threads);
        exiting = llvm_exiting_option(&setup.options);
    }
    const RuntimeHost *host = &worker->runtime->host;
    if (host->plugin_starting)
        host->plugin_starting(host->context);
    else if (exiting)
        return diag_error(
            worker, 0, "%s makes LLVM's plugin end the process, which this program does not allow", exiting);
    return plugin_open(worker, &setup, opened);
}

const char *why_ir_is_not_compiled(Arena *arena, bool is_bitcode, const char *plugin_path, bool is_after_lto)
{
    const char *cause = "which needs gcc's LTO plugin; link with gcc -flto, or veld link --linker gcc";
    if (is_after_lto)
        cause = "and is needed only by the code that LTO generated; compile it with -fno-lto";
    else if (plugin_path)
        cause = arena_format(
            arena, "which the LTO plugin %s does not read; link with the compiler that made it", plugin_path);
    else if (is_bitcode)
        cause = "but LLVM's LTO plugin, LLVMgold.so, was not found; install it, or name it with -plugin";
    return arena_format(arena, "holds only %s, %s", is_bitcode ? "LLVM bitcode" : "GCC's IR", cause);
}
