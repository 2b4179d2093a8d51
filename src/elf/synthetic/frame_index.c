#include "elf/synthetic/frame_index.h"

#include "base/sort.h"
#include "elf/select/frames.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"

#define SIGN_BIT 0x80000000U

// DWARF pointer encodings.
enum { UNSIGNED_4 = 0x03, SIGNED_4 = 0x0b, FROM_FIELD = 0x10, FROM_TABLE = 0x30 };

// A script may pick frames by their files' names, which the terminator lacks. So it joins the last rule that
// has any. Rules are numbered in the script's order, and orphans come after them.
bool add_frame_terminator(Link *link)
{
    static const uint8_t terminator[4];
    bool has_frames = false;
    uint32_t last_rule = 0;
    VEC_EACH (file, &link->objects) {
        if (!(*file)->frames)
            continue;
        VEC_EACH (part, &(*file)->frames->parts) {
            if (section_is_live(part->section)) {
                has_frames = true;
                last_rule = (uint32_t)max_u64(last_rule, part->section->rule);
            }
        }
    }
    link_synthetic(link, SYNTHETIC_EH_FRAME_END)->rule = last_rule;
    return has_frames && synthetic_use(link, SYNTHETIC_EH_FRAME_END, sizeof terminator, terminator);
}

void size_frame_index(Link *link)
{
    if (!add_frame_terminator(link))
        return;
    uint64_t count = link->tables->total[SHARE_FDES];
    if (link->options->eh_frame_hdr && link->format == FORMAT_ELF &&
        synthetic_use(link, SYNTHETIC_EH_FRAME_HDR, FRAME_INDEX_HEADER_SIZE + 8 * count, NULL))
        link->tables->frame_index = NEW_ARRAY(link->arena, uint64_t, count);
}

void gather_frame_keys(const Link *link, Worker *worker, const InputFile *file)
{
    uint64_t table = synthetic_address(link, SYNTHETIC_EH_FRAME_HDR);
    uint64_t *key = link->tables->frame_index + file->tally->start[SHARE_FDES];
    VEC_EACH (fde, &file->frames->fdes) {
        uint64_t function = fde_function_address(link, fde) - table,
                 record = fde_address(link, file, fde) - table;
        if (link->form.is_64 && (function + SIGN_BIT > UINT32_MAX || record + SIGN_BIT > UINT32_MAX)) {
            file_error(worker, file, "section %s is more than 2 GiB from .eh_frame_hdr",
                       section_name(link, fde->function));
            return;
        }
        *key++ = (function + SIGN_BIT) << 32 | (uint32_t)record;
    }
}

// A script may put the frames behind other things, such as constants.
static uint64_t first_frame_address(const Link *link)
{
    const InputSection *end = link_synthetic(link, SYNTHETIC_EH_FRAME_END);
    VEC_EACH (member, &link->outputs.items[end->output]->members)
        if ((*member)->kind == SECTION_EH_FRAME)
            return section_address(link, *member);
    return section_address(link, end);
}

void write_frame_index(const Link *link, Worker *worker, uint8_t *to)
{
    bool big_endian = link->form.big_endian;
    uint64_t count = link->tables->total[SHARE_FDES], *keys = link->tables->frame_index;
    sort_by_high_half(
        keys, scratch_get(&worker->arena, &worker_state(link, worker)->temporary, count * sizeof *keys),
        count);

    const uint8_t header[] = {1, FROM_FIELD | SIGNED_4, UNSIGNED_4, FROM_TABLE | SIGNED_4};
    uint64_t frames = first_frame_address(link);
    memcpy(to, header, sizeof header);
    store_uint(to + 4, frames - (synthetic_address(link, SYNTHETIC_EH_FRAME_HDR) + 4), 4, big_endian);
    store_uint(to + 8, count, 4, big_endian);
    for (uint64_t i = 0; i < count; i++) {
        store_uint(to + FRAME_INDEX_HEADER_SIZE + 8 * i, keys[i] >> 32 ^ SIGN_BIT, 4, big_endian);
        store_uint(to + FRAME_INDEX_HEADER_SIZE + 8 * i + 4, keys[i], 4, big_endian);
    }
}
