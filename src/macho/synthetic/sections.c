#include "base/diag.h"
#include "macho/input/object.h"
#include "macho/synthetic/synthetic.h"

// __objc_imageinfo is a version, and then these flags.
#define IMAGE_INFO_SIZE 8
#define HAS_SIGNED_CLASS_DATA 0x10U
#define IS_FOR_SIMULATOR 0x20U
#define HAS_CATEGORY_CLASS_PROPERTIES 0x40U
#define SWIFT_ABI_MASK 0xff00U

static bool create_section(MachoLink *link, const CreatedSection *created)
{
    MappedFile file = {0};
    int error = created->path ? file_open(link->worker, created->path, &file) : 0;
    if (error || file.bytes.size > UINT32_MAX)
        return diag_error(link->worker, 0, "-sectcreate: cannot read %s: %s", created->path,
                          error ? describe_errno(link->arena, error) : "it is 4 GiB or more");
    Atom *atom = macho_add_section(link, created->segment, created->section, S_REGULAR, 0, 1)->atoms;
    atom->data = file.bytes.data;
    atom->size = (uint32_t)file.bytes.size;
    return true;
}

static const MachoSection *image_info_of(const MachoFile *file)
{
    for (uint32_t i = 0; i < file->section_count; i++)
        if (file->sections[i].role == ROLE_IGNORED && same_text(file->sections[i].name, "__objc_imageinfo"))
            return &file->sections[i];
    return NULL;
}

// The image has a feature if every object has it, and the oldest version of Swift that any names.
static bool merge_image_info(MachoLink *link)
{
    const MachoFile *swift_file = NULL;
    uint32_t features = HAS_SIGNED_CLASS_DATA | HAS_CATEGORY_CLASS_PROPERTIES | IS_FOR_SIMULATOR;
    uint32_t swift_abi = 0, swift_version = 0, count = 0;
    VEC_EACH (file, &link->files) {
        const MachoSection *section = image_info_of(*file);
        if (!section)
            continue;
        if (section->size < IMAGE_INFO_SIZE || load_le32(section->data))
            return macho_damaged(link->worker, *file,
                                 "its __objc_imageinfo is too short, or of an unknown version");
        uint32_t flags = load_le32(section->data + 4);
        if (swift_file && (flags & SWIFT_ABI_MASK) && (flags & SWIFT_ABI_MASK) != swift_abi)
            return diag_error(link->worker, 0, "%s and %s were compiled for different Swift ABIs",
                              swift_file->name, (*file)->name);
        if (flags & SWIFT_ABI_MASK) {
            swift_file = *file;
            swift_abi = flags & SWIFT_ABI_MASK;
        }
        if (flags >> 16 && (!swift_version || flags >> 16 < swift_version))
            swift_version = flags >> 16;
        features &= flags;
        count++;
    }
    if (count) {
        uint8_t *bytes = arena_alloc(link->arena, IMAGE_INFO_SIZE, 4);
        store_le32(bytes + 4, swift_version << 16 | swift_abi | features);
        Atom *atom = macho_add_section(link, "__DATA", "__objc_imageinfo", S_REGULAR, 2, 1)->atoms;
        atom->data = bytes;
        atom->size = IMAGE_INFO_SIZE;
    }
    return true;
}

// Where initialisers are offsets, that of -init is the first of them, and has no load command.
static void add_first_initializer(MachoLink *link)
{
    Atom *atom = macho_add_section(link, "__TEXT", "__init_offsets", S_INIT_FUNC_OFFSETS, 2, 1)->atoms;
    atom->size = 4;
    atom->relocs = NEW(link->arena, MachoReloc);
    *atom->relocs = (MachoReloc){.kind = REF_IMAGE32, .symbol = link->initializer};
    atom->reloc_count = 1;
    atom_change_flags(atom, ATOM_ORDERED, 0);
    VEC_PUSH(link->arena, &link->ordered, atom);
}

bool macho_add_given_sections(MachoLink *link)
{
    if (link->initializer && link->initializer->atom &&
        darwin_uses_init_offsets(link->options, &link->target))
        add_first_initializer(link);
    VEC_EACH (created, &link->options->created_sections)
        if (!create_section(link, created))
            return false;
    return merge_image_info(link);
}
