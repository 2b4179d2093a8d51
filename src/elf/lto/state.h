// What the files of this folder share.
#pragma once

#include "elf/lto/lto.h"
#include "lto/plugin.h"

typedef struct {
    const char *name;
    uint32_t facts;
} CarriedFacts;

struct Lto {
    Plugin *plugin;
    const char *plugin_path;
    bool is_llvm;
    IrFile **claimed; // by FileId; null unless a stand-in. The entries last until the plugin is closed.

    // For the second pass.
    Link *first_pass;
    PluginProducts products;
    uint32_t insert_position; // of the generated objects, in the list of inputs
    FileId first_generated;
    VEC(CarriedFacts) carried; // what only the IR said about a name
    TextList wrapped_in_ir;    // wrapped names that IR defines and other IR refers to
};

// An object with these symbols and no sections, in the place of `file`.
InputFile *lto_stand_in(Worker *worker, const InputFile *file, const IrSymbolList *symbols);
// Offers a file to the plugin, which must be open. Null on failure.
IrFile *lto_offer(Link *link, const InputFile *file);
// Sets the fate of each symbol in a stand-in. Reports what cannot be linked.
void lto_decide_fates(Link *link);

static inline bool holds_only_ir(const InputFile *file)
{
    return file->ir == IR_BITCODE || file->ir == IR_GCC_SLIM;
}
