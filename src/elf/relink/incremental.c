// Choosing between reuse, a patch and a full link.
#include "elf/relink/incremental.h"

#include "base/trace.h"
#include "elf/input/inputs.h"
#include "elf/relink/image.h"
#include "elf/relink/obstacles.h"
#include "elf/relink/paths.h"
#include "elf/relink/prepare.h"
#include "elf/report/questions.h"
#include "elf/target.h"

#include <unistd.h>

static bool plan_and_patch(Relink *relink, Image *image)
{
    do {
        trace_phase(relink->worker, "small link");
        if (!run_small_link(relink) || (image->descriptor < 0 && !image_map(relink, image)))
            return false;
    } while (relink->has_grown || (place_participants(relink) && relink->has_grown));
    if (!still_possible(relink) || !update_output(relink))
        return false;
    trace_phase(relink->worker, "update state");
    return update_state(relink);
}

static bool changes_output(Relink *relink)
{
    VEC_EACH (participant, &relink->participants)
        if ((*participant)->was_linked || (*participant)->file)
            return true;
    return false;
}

static bool list_dependencies(Relink *relink, Link *link)
{
    State *state = &relink->state;
    MappedFileList files = {0};
    for (uint32_t i = 1; i < state_count(state, TABLE_PATHS); i++)
        if (stored_path(state, i)->role > PATH_ABSENT)
            VEC_PUSH(link->arena, &files, (MappedFile){state_text(state, stored_path(state, i)->name)});
    TextList lists = list_paths(link->arena, link->options);
    VEC_EACH (path, &lists)
        VEC_PUSH(link->arena, &files, (MappedFile){*path});
    return write_dependencies(link, files) || give_up(relink, "the dependency file cannot be written");
}

static bool try_relink(Relink *relink, Image *image, RelinkOutcome *outcome)
{
    trace_phase(relink->worker, "find changes");
    const char *fault = state_open(relink->worker, &relink->state, image->state_descriptor);
    if (fault)
        return give_up(relink, "%s", fault);
    Link *blank = NEW(relink->arena, Link);
    *blank = *relink->blank;
    blank->target = target_by_emulation(state_text(&relink->state, relink->state.header.emulation));
    if (!blank->target || !blank->target->bypasses_got)
        return give_up(relink, STATE_IS_DAMAGED);
    blank->form = blank->target->form;
    relink->blank = blank;
    if (!image_check(relink, image) || !find_changes(relink) ||
        (relink->participants.count && !plan_and_patch(relink, image)))
        return false;
    if (blank->options->dependency_file && !list_dependencies(relink, blank))
        return false;
    if (!runtime_enter_stage(relink->worker, "commit"))
        return give_up(relink, "the link was cancelled");
    relink->state.header.keeps_image |= image->has_image;
    outcome->kind = changes_output(relink) ? RELINK_PATCHED : RELINK_REUSED;
    if (outcome->kind == RELINK_PATCHED)
        return image_commit(relink, image, &outcome->bytes_written);
    image_unmap(relink, image);
    return image_reuse(relink, image);
}

// cargo deletes the output before every link.
static bool comes_from_cargo(const Options *options)
{
    VEC_EACH (argument, &options->inputs) {
        const char *suffix = strrchr(argument->name, '.');
        if (suffix && same_text(suffix, ".rlib"))
            return true;
    }
    return false;
}

static bool link_and_prepare(Link *blank, FullLink link_in_full, Image *image, const StateHeader *before,
                             RelinkOutcome *outcome)
{
    Link preparing = *blank;
    Preparation *preparation = preparing.preparation = NEW(blank->arena, Preparation);
    *preparation = (Preparation){.start_time = time_now(),
                                 .got_relaxation = blank->got_relaxation,
                                 .keeps_image = before->keeps_image == 1 || image->was_deleted ||
                                                comes_from_cargo(blank->options),
                                 .hashes_output = image->was_touched};
    uint32_t first_stage = blank->worker->runtime->stage;
    Link *link = link_in_full(&preparing);
    // Without the reserves it may fit, and if not, the message should have a plain link's addresses.
    if (!link && preparation->has_reserves && !blank->worker->runtime->is_cancelled) {
        runtime_discard_output(blank->worker->runtime);
        preparation->obstacle = "the link fails with reserves";
        diag_forget(blank->worker->runtime, first_stage);
        link = link_in_full(blank);
    }
    if (!link) {
        image_keep(image);
        return false;
    }
    image_start_afresh(image, !preparation->obstacle, preparation->keeps_image);
    if (!preparation->obstacle)
        preparation->obstacle = save_state(link, image->state_descriptor);
    if (preparation->obstacle) {
        outcome->reason = preparation->obstacle;
        image_start_afresh(image, false, false);
        (void)!ftruncate(image->state_descriptor, 0);
    }
    return true;
}

bool link_incrementally(Link *blank, FullLink link_in_full, RelinkOutcome *outcome)
{
    Worker *worker = blank->worker;
    const Options *options = blank->options;
    Relink *relink = NEW(blank->arena, Relink);
    Image image;
    bool linked;
    *outcome = (RelinkOutcome){.reason = obstacle_in_options(blank->arena, options)};
    if (!outcome->reason && (worker->runtime->memory_files.count || worker->runtime->memory_output.path))
        outcome->reason = "an input or the output is in memory";
    if (!outcome->reason)
        outcome->reason = image_lock(worker, &image, options->output);
    if (outcome->reason) {
        linked = link_in_full(blank) != NULL;
    } else {
        *relink = (Relink){blank, worker, blank->arena, .start_time = time_now(),
                           .first_stage = worker->runtime->stage};
        linked = options->incremental == INCREMENTAL_PREPARE
                     ? give_up(relink, "--incremental=prepare asks for one")
                     : try_relink(relink, &image, outcome);

        image_unmap(relink, &image);
        patch_close(worker, &relink->state.file);
        if (!linked) {
            *outcome = (RelinkOutcome){.reason = relink->reason};
            diag_forget(worker->runtime, relink->first_stage);
            linked = link_and_prepare(blank, link_in_full, &image, &relink->state.header, outcome);
        }
        image_unlock(worker, &image);
    }
    if (linked && options->incremental_explain)
        explain_relink(worker, options->output, outcome, relink->changes.items);
    return linked;
}
