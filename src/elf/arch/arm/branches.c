// Branches between Arm and Thumb code, and the thunks for those that cannot reach or cannot change state.
// A thunk is entered in its caller's state, and may change only ip, unless it is for a TLS descriptor.
#include "elf/arch/arm/arm.h"

#define ARM_BL 0xeb000000U
#define ARM_BLX 0xfa000000U
#define THUMB_BL HALVES(0xf000, 0xd000)
#define THUMB_STAYS_THUMB 0x10000000U // the bit that makes a BLX a BL
#define THUMB_WIDE_NOP 0x8000f3afU

// Bits 23 and 22 are stored inverted, unless the distance is negative.
static const InstructionField thumb_branch = {
    {{1, 11, 16}, {12, 10, 0}, {22, 1, 27}, {23, 1, 29}, {24, 1, 10}}};

static uint64_t flip_for_sign(uint64_t distance)
{
    return distance >> 24 & 1 ? distance : distance ^ 3 << 22;
}

uint32_t thumb_branch_insert(uint32_t instruction, uint64_t distance)
{
    return (uint32_t)field_insert(&thumb_branch, instruction, flip_for_sign(distance), 0);
}

int64_t thumb_branch_extract(uint32_t instruction)
{
    return (int64_t)flip_for_sign((uint64_t)field_extract(&thumb_branch, instruction));
}

bool is_typed_function(const InputFile *file, uint32_t symbol, Referent referent)
{
    return symbol < file->first_global ? elf_symbol_type(&file->symbols[symbol]) == STT_FUNC
                                       : referent.flags & IS_FUNCTION;
}

typedef struct {
    uint32_t instruction;
    uint64_t place;
    uint64_t destination; // with the lowest bit set for Thumb code
    bool from_thumb, is_call, is_defined;
    uint8_t bits; // of the distance
} Branch;

ALWAYS_INLINE Branch read_branch(const Link *link, RelocSite site, Referent referent)
{
    const ArmState *state = arm_state(link);
    uint32_t type = site.reloc->type, instruction = load_le32(site.run->input + site.offset);
    Branch branch = {instruction, site.run->address + site.offset,
                     .from_thumb =
                         type == ARM_THM_CALL || type == R_ARM_THM_JUMP24 || type == R_ARM_THM_JUMP19};
    bool exchanges = branch.from_thumb ? type == ARM_THM_CALL && !(instruction & THUMB_STAYS_THUMB)
                                       : (instruction & 0xfe000000) == ARM_BLX;
    branch.is_call =
        branch.from_thumb ? type == ARM_THM_CALL : exchanges || (instruction & 0xff000000) == ARM_BL;
    branch.bits = !branch.from_thumb            ? 26
                  : type == R_ARM_THM_JUMP19    ? 21
                  : state->has_long_thumb_calls ? 25
                                                : 23;
    // The addend takes off what the processor adds to the branch's own address.
    branch.is_defined = call_destination(link, referent, site.reloc->addend + (branch.from_thumb ? 4 : 8),
                                         &branch.destination);
    bool to_thumb = branch.from_thumb != exchanges;
    if (state->is_thumb_only)
        to_thumb = true;
    else if (referent.flags & NEEDS_PLT)
        to_thumb = false;
    else if (is_typed_function(site.run->file, site.reloc->symbol, referent))
        to_thumb = referent.address & 1;
    branch.destination = (uint32_t)(branch.destination & ~(uint64_t)1) | to_thumb;
    return branch;
}

ALWAYS_INLINE bool changes_state(const Branch *branch)
{
    return (branch->destination & 1) != branch->from_thumb;
}

ALWAYS_INLINE uint64_t branch_distance(const Branch *branch)
{
    uint64_t from = !branch->from_thumb ? branch->place + 8
                                        : align_down(branch->place + 4, changes_state(branch) ? 4 : 2);
    return (uint64_t)sign_extend((branch->destination & ~(uint64_t)1) - from, 32);
}

enum {
    THUNK_ARM_LOAD, // changes state only since ARMv5
    THUNK_ARM_EXCHANGE,
    THUNK_ARM_RELATIVE,
    THUNK_MOVW,
    THUNK_MOVW_RELATIVE,
    THUNK_STACK, // for ARMv6-M
    THUNK_STACK_RELATIVE,
    THUNK_THROUGH_ARM,
    THUNK_THROUGH_ARM_RELATIVE,
    THUNK_ARM_DESCRIPTOR,
    THUNK_THUMB_DESCRIPTOR,
    THUNK_DETOUR,
};

static const ThunkKind thunk_kinds[] = {
    [THUNK_ARM_LOAD] = {8, {{"$a", 0}, {"$d", 4}}},
    [THUNK_ARM_EXCHANGE] = {12, {{"$a", 0}, {"$d", 8}}},
    [THUNK_ARM_RELATIVE] = {16, {{"$a", 0}, {"$d", 12}}},
    [THUNK_MOVW] = {12, {{"$t", 0}}, true},
    [THUNK_MOVW_RELATIVE] = {12, {{"$t", 0}}, true},
    [THUNK_STACK] = {12, {{"$t", 0}, {"$d", 8}}, true},
    [THUNK_STACK_RELATIVE] = {16, {{"$t", 0}, {"$d", 12}}, true},
    [THUNK_THROUGH_ARM] = {16, {{"$t", 0}, {"$a", 4}, {"$d", 12}}, true},
    [THUNK_THROUGH_ARM_RELATIVE] = {20, {{"$t", 0}, {"$a", 4}, {"$d", 16}}, true},
    [THUNK_ARM_DESCRIPTOR] = {12, {{"$a", 0}}, false, "__tls_descriptor_veneer"},
    [THUNK_THUMB_DESCRIPTOR] = {8, {{"$t", 0}}, true, "__tls_descriptor_veneer"},
    [THUNK_DETOUR] = {8, {{"$t", 0}, {"$a", 4}}, true, "__erratum_veneer"},
};

ALWAYS_INLINE bool needs_thunk(const Link *link, const Branch *branch, ThunkNeed *need)
{
    const ArmState *state = arm_state(link);
    if (!branch->is_defined || (fits_signed(branch_distance(branch), branch->bits) &&
                                (!changes_state(branch) || (branch->is_call && state->has_blx))))
        return false;
    // Each relative kind follows its absolute one.
    unsigned kind = !branch->from_thumb    ? THUNK_ARM_EXCHANGE
                    : state->has_movw      ? THUNK_MOVW
                    : state->is_thumb_only ? THUNK_STACK
                                           : THUNK_THROUGH_ARM;
    if (link->is_pic || link->options->pic_veneer)
        kind++;
    else if (!branch->from_thumb && (state->has_blx || !changes_state(branch)))
        kind = THUNK_ARM_LOAD;
    *need = (ThunkNeed){branch->destination, 1U << (branch->bits - 1), (uint8_t)kind};
    return true;
}

// The ABI has the linker supply the code between the call and the descriptor's resolver.
static ThunkNeed descriptor_need(const Link *link, RelocSite site)
{
    if (site.reloc->type == R_ARM_TLS_CALL)
        return (ThunkNeed){0, 32 * MIB, THUNK_ARM_DESCRIPTOR};
    return (ThunkNeed){0, arm_state(link)->has_long_thumb_calls ? 16 * MIB : 4 * MIB, THUNK_THUMB_DESCRIPTOR};
}

bool arm_call_descriptor(const Link *link, RelocSite site)
{
    ThunkNeed need = descriptor_need(link, site);
    uint64_t thunk;
    if (!find_thunk(link, site, &need, &thunk))
        return false;
    uint64_t distance = thunk - (site.run->address + site.offset);
    store_le32(site.run->output + site.offset, need.kind == THUNK_ARM_DESCRIPTOR
                                                   ? ARM_BL | bits_of(distance - 8, 25, 2)
                                                   : thumb_branch_insert(THUMB_BL, distance - 4));
    return true;
}

static bool find_need(const Link *link, RelocSite site, Referent referent, ThunkNeed *need)
{
    if (UNLIKELY(site.reloc->type == R_ARM_TLS_CALL || site.reloc->type == R_ARM_THM_TLS_CALL)) {
        *need = descriptor_need(link, site);
        return best_tls_model(link, referent.flags) == TLS_AS_WRITTEN;
    }
    if (site.reloc->type == R_ARM_PREL31 || reloc_spec(&arm_relocs, site.reloc->type)->size != 4)
        return false;
    Branch branch = read_branch(link, site, referent);
    return needs_thunk(link, &branch, need);
}

bool arm_apply_branch(const Link *link, RelocSite site, Referent referent, uint64_t *distance)
{
    uint8_t *code = site.run->output + site.offset;
    Branch branch = read_branch(link, site, referent);
    ThunkNeed need;
    if (UNLIKELY(!branch.is_defined)) {
        // An IT block counts instructions, and has come with wide no-ops.
        store_le32(code, !branch.from_thumb ? ARM_NOP
                         : arm_state(link)->has_movw &&
                                 link->machine->attributes.numbers[TAG_CPU_ARCH] != ARCH_V8_M_BASELINE
                             ? THUMB_WIDE_NOP
                             : THUMB_NOP_PAIR);
        return true;
    }
    *distance = branch_distance(&branch);
    if (UNLIKELY(needs_thunk(link, &branch, &need))) {
        if (!find_thunk(link, site, &need, &branch.destination))
            return false;
        branch.destination |= branch.from_thumb;
        *distance = branch_distance(&branch);
    }
    uint32_t instruction = branch.instruction;
    if (site.reloc->type == R_ARM_THM_JUMP19)
        return aim_instruction(link, R_ARM_THM_JUMP19, code, 0, *distance);
    if (branch.from_thumb && branch.is_call)
        instruction = (instruction & ~THUMB_STAYS_THUMB) | (changes_state(&branch) ? 0 : THUMB_STAYS_THUMB);
    else if (branch.is_call)
        instruction = changes_state(&branch) ? ARM_BLX | bits_of(*distance, 1, 1) << 24 : ARM_BL;
    store_le32(code, branch.from_thumb ? thumb_branch_insert(instruction, *distance)
                                       : (instruction & 0xff000000) | bits_of(*distance, 25, 2));
    return true;
}

static bool write_thunk(const Link *link, uint8_t kind, uint8_t *code, uint64_t address, uint64_t destination)
{
    uint32_t absolute = (uint32_t)destination, relative = (uint32_t)(destination - (address + 12));
    switch (kind) {
    case THUNK_DETOUR: // left to arm_adapt_detour()
        return true;
    case THUNK_ARM_LOAD: // ldr pc, [pc, #-4]
        EMIT(link, code, 0xe51ff004, absolute);
        return true;
    case THUNK_ARM_EXCHANGE: // ldr ip, [pc]; bx ip
        EMIT(link, code, 0xe59fc000, 0xe12fff1c, absolute);
        return true;
    case THUNK_ARM_RELATIVE: // ldr ip, [pc, #4]; add ip, pc, ip; bx ip
        EMIT(link, code, 0xe59fc004, 0xe08fc00c, 0xe12fff1c, relative);
        return true;
    case THUNK_STACK: // push {r0, r1}; ldr r0, [pc, #4]; str r0, [sp, #4]; pop {r0, pc}
        EMIT(link, code, HALVES(0xb403, 0x4801), HALVES(0x9001, 0xbd01), absolute);
        return true;
    case THUNK_STACK_RELATIVE: // push {r0}; ldr r0, [pc, #8]; mov ip, r0; pop {r0}; add pc, ip; nop
        EMIT(link, code, HALVES(0xb401, 0x4802), HALVES(0x4684, 0xbc01), HALVES(0x44e7, 0x46c0), relative);
        return true;
    case THUNK_THROUGH_ARM: // bx pc; nop
    case THUNK_THROUGH_ARM_RELATIVE:
        EMIT(link, code, HALVES(0x4778, 0x46c0));
        kind = kind == THUNK_THROUGH_ARM ? THUNK_ARM_EXCHANGE : THUNK_ARM_RELATIVE;
        return write_thunk(link, kind, code + 4, address + 4, destination);
    case THUNK_ARM_DESCRIPTOR: // add r0, lr, r0; ldr r1, [r0, #4]; bx r1
        EMIT(link, code, 0xe08e0000, 0xe5901004, 0xe12fff11);
        return true;
    case THUNK_THUMB_DESCRIPTOR:
        EMIT(link, code, HALVES(0x4470, 0x6841), HALVES(0x4708, 0x46c0));
        return true;
    default: // movw ip; movt ip; nop or add ip, pc; bx ip
        EMIT(link, code, HALVES(0xf240, 0x0c00), HALVES(0xf2c0, 0x0c00),
             HALVES(kind == THUNK_MOVW ? 0x46c0U : 0x44fcU, 0x4760));
        destination = kind == THUNK_MOVW ? absolute : relative;
        return aim_instruction(link, R_ARM_THM_MOVW_ABS_NC, code, 0, destination) &&
               aim_instruction(link, R_ARM_THM_MOVT_ABS, code + 4, 0, destination);
    }
}

const ThunkHooks arm_thunks = {.kinds = thunk_kinds,
                               .find_need = find_need,
                               .write = write_thunk,
                               .find_detours = arm_find_errata,
                               .write_branch = arm_enter_detour,
                               .adapt_detour = arm_adapt_detour,
                               .detour_reach = arm_detour_reach,
                               .detour_kind = THUNK_DETOUR};
