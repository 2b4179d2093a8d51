// Arm's build attributes, after the "Addenda to, and Errata in, the ABI for the Arm Architecture".
#include "elf/arch/arm/arm.h"

enum {
    TAG_RAW_NAME = 4,
    TAG_NAME,
    TAG_PROFILE = 7,
    TAG_FP_ARCH = 10,
    TAG_WCHAR_SIZE = 18,
    TAG_FP_NUMBERS = 23,
    TAG_ENUM_SIZE = 26,
    TAG_VFP_ARGUMENTS = 28
};
enum { ARGUMENTS_IN_VFP = 1, ARGUMENTS_NOT_FLOATING = 3 };
enum { ENUMS_SUIT_EITHER = 3 };

// The numbers are in the order of invention, which is not quite that of ability.
static uint64_t architecture_rank(uint64_t architecture)
{
    static const uint8_t ranks[] = {[ARCH_V6K] = 7,    [ARCH_V6KZ] = 8,  [ARCH_V6_M] = 9,
                                    [ARCH_V6S_M] = 10, [ARCH_V6T2] = 11, [ARCH_V7] = 12};
    return architecture < COUNT_OF(ranks) && ranks[architecture] ? ranks[architecture] : architecture;
}

static uint64_t unite_architectures(uint64_t a, uint64_t b)
{
    uint64_t greater = architecture_rank(a) < architecture_rank(b) ? b : a, lesser = a + b - greater;
    if (greater == ARCH_V6T2 && (lesser == ARCH_V6K || lesser == ARCH_V6KZ))
        return ARCH_V7;
    return greater == ARCH_V8_M_BASELINE && (lesser == ARCH_V7 || lesser == ARCH_V7E_M) ? ARCH_V8_M_MAINLINE
                                                                                        : greater;
}

// From 3 on, an odd number has 32 registers, and the next is the same version with 16.
static uint64_t unite_float_units(uint64_t a, uint64_t b)
{
    uint64_t newer = max_u64(a, b), older = min_u64(a, b);
    return older >= 3 && older % 2 && newer % 2 == 0 ? newer - 1 : newer;
}

static void merge_profile(Link *link, const InputFile *file, const Attributes *own, Attributes *merged)
{
    // S stands for either A or R.
    uint64_t profile = own->numbers[TAG_PROFILE], *known = &merged->numbers[TAG_PROFILE];
    if (*known == 'S' && profile && profile != 'M')
        *known = 0;
    if (profile != 'S' || !*known || *known == 'M')
        merge_agreed_bits(link, file, own, TAG_PROFILE, UINT64_MAX, "the processor's profile");
}

// Code that has no floating-point numbers suits either convention.
static void merge_convention(Link *link, const InputFile *file, const Attributes *own, Attributes *merged)
{
    uint64_t convention = own->numbers[TAG_VFP_ARGUMENTS], *known = &merged->numbers[TAG_VFP_ARGUMENTS];
    const InputFile **source = &merged->sources[TAG_VFP_ARGUMENTS];
    bool matters = own->numbers[TAG_FP_NUMBERS] && convention != ARGUMENTS_NOT_FLOATING;
    if (matters && *source && convention != *known)
        report_incompatible(link, file, *source, "the floating-point ABI (VFP register arguments)");
    if (*source)
        return;
    *known = matters || convention == ARGUMENTS_IN_VFP ? convention : *known;
    *source = matters ? file : NULL;
}

// Compilers state these sizes whether or not the type is ever passed on, so a difference may be harmless.
static void merge_size(Link *link, const InputFile *file, const Attributes *own, unsigned tag, bool is_quiet)
{
    Attributes *merged = &link->machine->attributes;
    uint64_t size = own->numbers[tag], *known = &merged->numbers[tag];
    bool is_enum = tag == TAG_ENUM_SIZE;
    if (size && (!*known || (is_enum && *known == ENUMS_SUIT_EITHER))) {
        *known = size;
        merged->sources[tag] = file;
    } else if (size && size != *known && !(is_enum && size == ENUMS_SUIT_EITHER) && !is_quiet &&
               !link->options->allow_abi_mismatch) {
        diag_warning(link->worker, 0,
                     "%s and %s differ in the size of %s, so passing one between them may fail",
                     file_display_name(link->arena, merged->sources[tag]),
                     file_display_name(link->arena, file), is_enum ? "an enum" : "a wchar_t");
    }
}

static void merge(Link *link, const InputFile *file, const Attributes *own, Attributes *merged)
{
    uint64_t united = unite_architectures(merged->numbers[TAG_CPU_ARCH], own->numbers[TAG_CPU_ARCH]);
    if (united != merged->numbers[TAG_CPU_ARCH])
        merged->texts[TAG_NAME] = united == own->numbers[TAG_CPU_ARCH] ? own->texts[TAG_NAME] : NULL;
    merged->numbers[TAG_CPU_ARCH] = united;
    merged->numbers[TAG_FP_ARCH] = unite_float_units(merged->numbers[TAG_FP_ARCH], own->numbers[TAG_FP_ARCH]);
    merge_profile(link, file, own, merged);
    merge_convention(link, file, own, merged);
    merge_size(link, file, own, TAG_WCHAR_SIZE, link->options->no_wchar_size_warning);
    merge_size(link, file, own, TAG_ENUM_SIZE, link->options->no_enum_size_warning);
}

static const AttributeRule rules[ATTRIBUTE_TAGS] = {
    [TAG_NAME] = {MERGE_BY_HOOK},
    [TAG_CPU_ARCH] = {MERGE_BY_HOOK},
    [TAG_PROFILE] = {MERGE_BY_HOOK},
    [TAG_FP_ARCH] = {MERGE_BY_HOOK},
    [TAG_VFP_ARGUMENTS] = {MERGE_BY_HOOK},
    // Which instructions are used: Arm, Thumb, WMMX, NEON, half precision, MP, divide, DSP, MVE, PAC, BTI.
    [8] = {MERGE_GREATEST},
    [9] = {MERGE_GREATEST},
    [11] = {MERGE_GREATEST},
    [12] = {MERGE_GREATEST},
    [36] = {MERGE_GREATEST},
    [42] = {MERGE_GREATEST},
    [44] = {MERGE_GREATEST},
    [46] = {MERGE_GREATEST},
    [48] = {MERGE_GREATEST},
    [50] = {MERGE_GREATEST},
    [52] = {MERGE_GREATEST},
    // How data is addressed, and the sizes of wchar_t and enums.
    [14] = {MERGE_FIRST},
    [15] = {MERGE_LEAST},
    [16] = {MERGE_LEAST},
    [17] = {MERGE_GREATEST},
    [TAG_WCHAR_SIZE] = {MERGE_BY_HOOK},
    [TAG_ENUM_SIZE] = {MERGE_BY_HOOK},
    // What floating-point code relies on.
    [19] = {MERGE_GREATEST},
    [20] = {MERGE_GREATEST},
    [21] = {MERGE_GREATEST},
    [22] = {MERGE_GREATEST},
    [TAG_FP_NUMBERS] = {MERGE_GREATEST},
    [27] = {MERGE_FIRST},
    [29] = {MERGE_AGREED, "WMMX register arguments"},
    [38] = {MERGE_AGREED, "the format of 16-bit floats"},
    // Alignment that is needed and that is kept, and unaligned access.
    [24] = {MERGE_GREATEST},
    [25] = {MERGE_LEAST},
    [34] = {MERGE_GREATEST},
    // Virtualisation, and whether all code uses BTI and signed returns.
    [68] = {MERGE_BITS},
    [74] = {MERGE_LEAST},
    [76] = {MERGE_LEAST},
};

const AttributeScheme arm_attributes = {
    SHT_ARM_ATTRIBUTES, ".ARM.attributes", "aeabi", 1 << TAG_RAW_NAME | 1 << TAG_NAME, rules, merge};

// Objects tell their convention by an attribute, and linked files by a flag too, which the loader checks.
static void flag_float_abi(Link *link)
{
    Machine *machine = link->machine;
    const InputFile *source = machine->attributes.sources[TAG_VFP_ARGUMENTS];
    uint32_t flag = machine->attributes.numbers[TAG_VFP_ARGUMENTS] == ARGUMENTS_IN_VFP
                        ? EF_ARM_ABI_FLOAT_HARD
                        : EF_ARM_ABI_FLOAT_SOFT;
    VEC_EACH (library, &link->libraries) {
        uint32_t theirs = (*library)->elf_flags & (EF_ARM_ABI_FLOAT_HARD | EF_ARM_ABI_FLOAT_SOFT);
        // A library with no floating point is flagged as soft, so only the other flag is a promise.
        if (source && theirs == EF_ARM_ABI_FLOAT_HARD && flag != theirs)
            report_incompatible(link, *library, source, "the floating-point ABI (VFP register arguments)");
    }
    if (!link_is_relocatable(link) && EF_ARM_EABI_VERSION(machine->elf_flags) == EF_ARM_EABI_VER5)
        machine->elf_flags |= flag;
}

void arm_prepare(Link *link)
{
    const uint64_t *numbers = link->machine->attributes.numbers;
    uint64_t architecture = numbers[TAG_CPU_ARCH];
    bool is_v6_m = architecture == ARCH_V6_M || architecture == ARCH_V6S_M;
    ArmState *state = link->machine->own = NEW(link->arena, ArmState);
    bool may_be_arm1176 = architecture <= ARCH_V6K && architecture != ARCH_V6T2;
    state->has_blx = architecture >= ARCH_V5T && !(may_be_arm1176 && link->options->fix_arm1176);
    state->has_long_thumb_calls = architecture == ARCH_V6T2 || architecture >= ARCH_V7;
    state->has_movw = state->has_long_thumb_calls && !is_v6_m;
    state->is_thumb_only = numbers[TAG_PROFILE] == 'M' || is_v6_m || architecture == ARCH_V7E_M ||
                           architecture == ARCH_V8_M_BASELINE || architecture == ARCH_V8_M_MAINLINE ||
                           architecture == ARCH_V8_1_M;
    flag_float_abi(link);
}
