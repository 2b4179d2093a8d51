// Which output section each live section goes to, and in what order.
#include "base/pool.h"
#include "base/sort.h"
#include "pe/arch/target.h"
#include "pe/input/inputs.h"
#include "pe/input/long_imports.h"
#include "pe/layout/layout.h"

#define FILES_PER_TASK 16
#define ACCESS_FLAGS (COFF_SECTION_READ | COFF_SECTION_WRITE | COFF_SECTION_EXECUTE | COFF_SECTION_SHARED)
#define OWN_FLAGS                                                                                            \
    (COFF_SECTION_CODE | COFF_SECTION_DATA | COFF_SECTION_DISCARDABLE | COFF_SECTION_NOT_CACHED |            \
     COFF_SECTION_NOT_PAGED)

// What a run of files has for one group.
typedef struct {
    PeSectionList members;
    uint32_t flags;
    uint8_t alignment;
    bool has_bytes, has_size;
} Share;

typedef struct {
    const PeLink *link;
    Share (*shares)[PE_GROUP_COUNT]; // by task
} Gatherer;

// Padding would end these lists early, and GNU's import libraries align their slots too little.
static void adjust_alignment(const PeLink *link, PeSection *section)
{
    switch (section->group) {
    case PE_GROUP_CTORS:
    case PE_GROUP_DTORS:
    case PE_GROUP_IMPORT_LOOKUPS:
    case PE_GROUP_IMPORT_ADDRESSES:
        section->alignment = (uint8_t)__builtin_ctz(link->target->word_size);
        break;
    case PE_GROUP_EH_FRAME:
    case PE_GROUP_PDATA:
    case PE_GROUP_PSEUDO_RELOCS:
    case PE_GROUP_IMPORT_DESCRIPTORS:
        section->alignment = 2;
        break;
    }
}

static void add_to_share(Arena *arena, Share *share, PeSection *section)
{
    VEC_PUSH(arena, &share->members, section);
    if (!section->size)
        return;
    share->flags |= section->flags & (pe_group_info(section->group)->lends_access ? ~0U : ~ACCESS_FLAGS);
    share->alignment = (uint8_t)max_u64(share->alignment, section->alignment);
    share->has_bytes |= section->bytes != NULL;
    share->has_size = true;
}

static void gather_files(void *context, Worker *worker, uint32_t task)
{
    const Gatherer *gatherer = context;
    const PeLink *link = gatherer->link;
    for (uint32_t i = task * FILES_PER_TASK; i < min_u64(link->files.count, (task + 1ULL) * FILES_PER_TASK);
         i++) {
        VEC_EACH (place, &link->files.items[i]->kept) {
            if (pe_is_live(*place)) {
                adjust_alignment(link, *place);
                add_to_share(&worker->arena, &gatherer->shares[task][(*place)->group], *place);
            }
        }
    }
}

static void join(Arena *arena, Share *all, const Share *some)
{
    if (!some->members.count)
        return;
    VEC_RESERVE(arena, &all->members, some->members.count);
    memcpy(all->members.items + all->members.count, some->members.items,
           some->members.count * sizeof(PeSection *));
    all->members.count += some->members.count;
    all->flags |= some->flags;
    all->alignment = (uint8_t)max_u64(all->alignment, some->alignment);
    all->has_bytes |= some->has_bytes;
    all->has_size |= some->has_size;
}

static int compare_names(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp((*(PeSection *const *)a)->name, (*(PeSection *const *)b)->name);
}

static int compare_commons(const void *a, const void *b, const void *options)
{
    int order = compare_u64((*(PeSection *const *)a)->alignment, (*(PeSection *const *)b)->alignment);
    return ((const Options *)options)->sort_common == SORT_COMMON_ASCENDING ? order : -order;
}

static uint32_t archive_order(const PeLink *link, const PeFile *file)
{
    return file == link->internal ? UINT32_MAX
           : file->archive        ? link->inputs->by_file[file->id]->first_file + 1
                                  : 0;
}

// An import library names its members so that its head sorts first and its tail last.
static int compare_names_and_files(const void *a, const void *b, const void *link)
{
    const PeFile *left = (*(PeSection *const *)a)->file, *right = (*(PeSection *const *)b)->file;
    int order = compare_names(a, b, NULL);
    order = order ? order : compare_u64(archive_order(link, left), archive_order(link, right));
    return order ? order : strcmp(left->path, right->path);
}

static uint32_t flags_of(const PeLink *link, const char *name, PeGroup group, const Share *share)
{
    uint32_t flags = pe_group_info(group)->flags | (share->flags & ACCESS_FLAGS);
    if (group == PE_GROUP_CUSTOM)
        flags |= (share->flags & OWN_FLAGS) | (share->has_bytes ? 0 : COFF_SECTION_ZEROS);
    if (share->has_bytes && !(flags & COFF_SECTION_CODE))
        flags = (flags & ~COFF_SECTION_ZEROS) | COFF_SECTION_DATA;
    // SHARED alone must not leave a section that nothing can read.
    VEC_EACH (asked, &link->inputs->def.sections)
        if (same_text(asked->name, name))
            flags = (asked->flags == COFF_SECTION_SHARED ? flags : flags & ~ACCESS_FLAGS) | asked->flags;
    return flags;
}

static void add_output(PeLink *link, const char *name, PeGroup first, PeGroup last, const Share *share)
{
    VEC_PUSH(link->arena, &link->outputs,
             (PeOutput){name, flags_of(link, name, first, share), .members = share->members,
                        .alignment = share->alignment, .first_group = (uint8_t)first,
                        .last_group = (uint8_t)last, .is_empty = !share->has_size,
                        .is_debug = first == PE_GROUP_DEBUG});
}

typedef struct {
    const char *name;
    Share share;
} Named;

// Each name, up to any $, has an output section of its own. They are in the order of the inputs.
static void add_named_outputs(PeLink *link, PeGroup group, const PeSectionList *members)
{
    NameMap by_name = {0};
    VEC(Named *) all = {0};
    VEC_EACH (member, members) {
        size_t length = strcspn((*member)->name, "$");
        void **known = name_map_at(link->arena, &by_name, (*member)->name, length);
        Named *named = *known;
        if (!named) {
            *known = named = NEW(link->arena, Named);
            named->name = arena_text(link->arena, (*member)->name, length);
            VEC_PUSH(link->arena, &all, named);
        }
        add_to_share(link->arena, &named->share, *member);
    }
    VEC_EACH (named, &all) {
        PeSectionList *list = &(*named)->share.members;
        if (pe_group_info(group)->order == PE_ORDER_NAME)
            sort_stable(link->arena, list->items, list->count, sizeof *list->items, compare_names, NULL);
        add_output(link, (*named)->name, group, group, &(*named)->share);
    }
    // The group's markers need a place even if it has no members.
    if (!all.count)
        add_output(link, "", group, group, &(Share){0});
}

void pe_gather_outputs(PeLink *link)
{
    uint32_t tasks = (link->files.count + FILES_PER_TASK - 1) / FILES_PER_TASK;
    Gatherer gatherer = {link, arena_alloc_array(link->arena, tasks, sizeof *gatherer.shares, 64)};
    parallel_for(link->worker, "gather sections", tasks, gather_files, &gatherer);
    Share all = {0};
    for (PeGroup group = 0, first = 0; group < PE_GROUP_COUNT; group++) {
        const PeGroupInfo *info = pe_group_info(group);
        uint32_t start = all.members.count, count = 0;
        for (uint32_t task = 0; task < tasks; task++)
            count += gatherer.shares[task][group].members.count;
        VEC_RESERVE(link->arena, &all.members, count);
        for (uint32_t task = 0; task < tasks; task++)
            join(link->arena, &all, &gatherer.shares[task][group]);
        if (count && info->output[0] && info->order != PE_ORDER_INPUT)
            sort_stable(link->arena, all.members.items + start, count, sizeof(PeSection *),
                        info->order == PE_ORDER_NAME ? compare_names : compare_names_and_files, link);
        if (count && group == PE_GROUP_COMMON && link->options->sort_common)
            sort_stable(link->arena, all.members.items + start, count, sizeof(PeSection *), compare_commons,
                        link->options);
        if (count && group == PE_GROUP_IMPORT_ADDRESSES)
            pe_check_long_imports(link, all.members.items + start, count);
        if (!info->output[0])
            add_named_outputs(link, group, &all.members);
        else if (!same_text(info->output, pe_group_info(group + 1)->output))
            add_output(link, info->output, first, group, &all);
        else
            continue;
        all = (Share){0};
        first = group + 1;
    }
}
