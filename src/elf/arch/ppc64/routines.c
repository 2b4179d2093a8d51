// The routines that save and restore registers for code that is optimised for size. The ABI leaves them to
// the linker. Each family is one run of code, with a symbol for each register that it may start at.
#include "elf/arch/ppc64/ppc64.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

#define REGISTERS 32
#define LINK_SAVE_OFFSET 16
#define STVX_R12_R0 0x7c0c01ceU
#define LVX_R12_R0 0x7c0c00ceU

typedef enum { LINK_UNTOUCHED, LINK_SAVED, LINK_RESTORED } LinkHandling;

typedef struct {
    char prefix[12];
    uint8_t first;
    uint8_t link_handling;
    uint32_t code; // with register 0, and no offset
    bool is_vector;
} Family;

static const Family families[] = {
    {"_savegpr0_", 14, LINK_SAVED, PPC(PPC_STD, 0, 1, 0)},
    {"_restgpr0_", 14, LINK_RESTORED, PPC(PPC_LD, 0, 1, 0)},
    {"_savegpr1_", 14, LINK_UNTOUCHED, PPC(PPC_STD, 0, 12, 0)},
    {"_restgpr1_", 14, LINK_UNTOUCHED, PPC(PPC_LD, 0, 12, 0)},
    {"_savefpr_", 14, LINK_SAVED, PPC(PPC_STFD, 0, 1, 0)},
    {"_restfpr_", 14, LINK_RESTORED, PPC(PPC_LFD, 0, 1, 0)},
    {"_savevr_", 20, LINK_UNTOUCHED, STVX_R12_R0, true},
    {"_restvr_", 20, LINK_UNTOUCHED, LVX_R12_R0, true},
};

typedef struct {
    LinkerSymbol *symbol;
    uint32_t offset;
} Routine;

// This is Link.target_symbols.
typedef VEC(Routine) RoutineList;

static void add_family(Link *link, const Family *family, RoutineList *routines, RecordBuffer *code)
{
    bool is_used = false;
    for (uint32_t reg = family->first; reg < REGISTERS; reg++) {
        LinkerSymbol *symbol =
            provide_standard_symbol(link, arena_format(link->arena, "%s%u", family->prefix, reg));
        if (symbol) {
            symbol->type = STT_FUNC;
            VEC_PUSH(link->arena, routines, (Routine){symbol, code->bytes.count});
        }
        is_used |= symbol != NULL;
        if (is_used && family->is_vector)
            record_put(code, PPC(PPC_ADDI, 12, 0, 16 * (reg - REGISTERS)), 4);
        if (is_used)
            record_put(code, family->code | PPC(0, reg, 0, family->is_vector ? 0 : 8 * (reg - REGISTERS)), 4);
    }
    if (!is_used)
        return;
    if (family->link_handling != LINK_UNTOUCHED)
        record_put(code, PPC(family->link_handling == LINK_SAVED ? PPC_STD : PPC_LD, 0, 1, LINK_SAVE_OFFSET),
                   4);
    if (family->link_handling == LINK_RESTORED)
        record_put(code, PPC_MTLR(0), 4);
    record_put(code, PPC_BLR, 4);
}

void ppc64_define_routines(Link *link)
{
    RoutineList *routines = link->target_symbols = NEW(link->arena, RoutineList);
    RecordBuffer code = {link};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        add_family(link, &families[i], routines, &code);
    synthetic_require(link, SYNTHETIC_ROUTINES, code.bytes.count, code.bytes.items);
}

void ppc64_place_routines(Link *link)
{
    VEC_EACH (routine, (RoutineList *)link->target_symbols) {
        routine->symbol->output = synthetic_output_index(link, SYNTHETIC_ROUTINES);
        routine->symbol->address = synthetic_address(link, SYNTHETIC_ROUTINES) + routine->offset;
    }
}
