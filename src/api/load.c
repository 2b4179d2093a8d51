// veld_load(), and what can be done with an image.
#include "elf/load/load.h"

#include "api/request.h"
#include "base/diag.h"
#include "elf/load/image.h"
#include "toolchain/command.h"

typedef struct {
    const veld_link_options *options;
    const veld_load_options *given;
    bool has_place_for_image;
    veld_load_options load;
    veld_image *image;
} Loading;

// -l finds what it would in `veld link`. The process has the C library already.
static TextList command_for_loading(const Job *job, const veld_load_options *load)
{
    TextList words = {0}, named = command_for_plain_link(job);
    add_words(job->arena, &words, loader_arguments());
    if (!(load->flags & VELD_LOAD_DEBUG))
        ADD_WORDS(job->arena, &words, "--strip-all");
    VEC_EACH (word, &named)
        VEC_PUSH(job->arena, &words, *word);
    Platform platform;
    platform_parse(job->arena, "x86_64-linux-gnu", &platform);
    System system = system_find(job, &platform);
    command_add_search_path(job->arena, &system, &words);
    ADD_WORDS(job->arena, &words, "--no-whole-archive", system.gcc ? "-lgcc" : system.builtins);
    return words;
}

static bool load_as_asked(Worker *worker, void *context)
{
    Loading *loading = context;
    Job job;
    if (!request_accept(worker, loading->options, &job) ||
        !COPY_VERSIONED(worker, veld_load_options, envp, &loading->load, loading->given))
        return false;
    if (!loading->has_place_for_image || (loading->load.flags & ~(uint32_t)VELD_LOAD_DEBUG))
        return invalid_call(worker, "veld_load() needs a place for the image, and only flags that it knows");
    if (job.link.output || job.link.kind || job.link.toolchain || (job.link.flags & VELD_LINK_TO_MEMORY))
        return invalid_call(worker, "veld_load() makes no output file, and takes no toolchain");
    if (!job.link.input_count && !job.argument_count)
        return diag_error(worker, 0, "no input files");
    job.link.flags |= VELD_LINK_TO_MEMORY;

    Loader *loader = loader_start(worker, &loading->load);
    if (!loader)
        return false;
    loading->image = loader_image(loader);
    TextList words = command_for_loading(&job, &loading->load);
    bool loaded = request_parse(&job, words.count, words.items) &&
                  request_link(&job, loader_observer(loader)) && !worker->runtime->error_count &&
                  loader_finish(loader);
    worker->runtime->memory_output.bytes = (Bytes){0};
    return loaded;
}

veld_status veld_load(const veld_link_options *options, const veld_load_options *load, veld_image **image,
                      veld_result **result)
{
    Loading loading = {options, load, image != NULL};
    veld_status status = result_run(result, load_as_asked, &loading);
    if (image)
        *image = status == VELD_OK ? loading.image : NULL;
    if (status == VELD_OK)
        image_run_constructors(loading.image, loading.load.argv, loading.load.envp);
    else
        veld_unload(loading.image);
    return status;
}

void *veld_image_symbol(const veld_image *image, const char *name)
{
    return image && name ? image_find_symbol(image, name) : NULL;
}

void *veld_image_entry(const veld_image *image)
{
    return image ? image->entry : NULL;
}

void veld_unload(veld_image *image)
{
    if (image)
        image_release(image);
}
