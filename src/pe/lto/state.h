// What the files of this folder share.
#pragma once

#include "lto/plugin.h"
#include "pe/lto/lto.h"

typedef struct PeIr {
    bool is_bitcode;
    IrFile *claimed;
    PeSymbolId *symbols; // by place in the claimed file's list
} PeIr;

typedef struct PeLto {
    Plugin *plugin;
    const char *plugin_path;
    NameMap claimed; // from a file's number to its IrFile
    bool has_compiled;
    PluginProducts products;
    TextList unexported;
} PeLto;

static inline PeStrength pe_ir_strength(const IrSymbol *symbol)
{
    switch (ir_symbol_kind(symbol)) {
    case IR_REFERENCE:
        return PE_STRENGTH_NONE;
    case IR_WEAK_REFERENCE:
        return PE_STRENGTH_NULL;
    case IR_COMMON:
        return PE_STRENGTH_COMMON;
    case IR_WEAK_DEFINITION:
        return symbol->comdat_key ? PE_STRENGTH_COMDAT : PE_STRENGTH_WEAK;
    default:
        return symbol->comdat_key ? PE_STRENGTH_COMDAT : PE_STRENGTH_STRONG;
    }
}
