// The binary interface of GNU linker plugins, as far as compilers' plugins use it. The numbers are fixed.
#pragma once

#include "base/vec.h"

typedef enum { PLUGIN_OK, PLUGIN_FILE_NOT_LINKED, PLUGIN_BAD_HANDLE, PLUGIN_FAILED } PluginStatus;
typedef enum { PLUGIN_INFO, PLUGIN_WARNING, PLUGIN_ERROR, PLUGIN_FATAL } PluginSeverity;
typedef enum {
    PLUGIN_MAKES_OBJECT,
    PLUGIN_MAKES_EXECUTABLE,
    PLUGIN_MAKES_LIBRARY,
    PLUGIN_MAKES_PIE
} PluginOutput;

typedef enum { IR_DEFINITION, IR_WEAK_DEFINITION, IR_REFERENCE, IR_WEAK_REFERENCE, IR_COMMON } IrSymbolKind;
typedef enum { IR_VISIBLE, IR_PROTECTED, IR_INTERNAL, IR_HIDDEN } IrVisibility;
typedef enum { IR_UNTYPED, IR_FUNCTION, IR_VARIABLE } IrSymbolType;

// What became of a symbol in an IR file.
typedef enum {
    FATE_UNKNOWN,
    FATE_UNDEFINED,
    FATE_WINS_AND_IS_NEEDED, // something other than IR uses this definition
    FATE_WINS_FOR_IR_ALONE,  // so the compiler may make it local, or drop it
    FATE_LOSES_TO_OBJECT,
    FATE_LOSES_TO_IR,
    FATE_FOUND_IN_IR,
    FATE_FOUND_IN_OBJECT,
    FATE_FOUND_AT_RUN_TIME,
    FATE_WINS_AND_IS_EXPORTED, // only IR uses it in this link
} Fate;

typedef struct {
    const char *name, *version;
    uint32_t kind_and_type; // an IrSymbolKind in the low byte, and an IrSymbolType in the next
    int visibility;         // IrVisibility
    uint64_t size;
    const char *comdat_key;
    int fate;
} IrSymbol;

typedef VEC(IrSymbol) IrSymbolList;

static inline IrSymbolKind ir_symbol_kind(const IrSymbol *symbol)
{
    return (IrSymbolKind)(symbol->kind_and_type & 0xff);
}

static inline IrSymbolType ir_symbol_type(const IrSymbol *symbol)
{
    return (IrSymbolType)(symbol->kind_and_type >> 8 & 0xff);
}

typedef struct {
    const char *path;
    int descriptor;
    int64_t offset, size;
    void *handle;
} PluginFileView;

typedef enum {
    TAG_END = 0,
    TAG_INTERFACE_VERSION = 1,
    TAG_OUTPUT_KIND = 3,
    TAG_OPTION = 4,
    TAG_SET_CLAIM_HOOK = 5,
    TAG_SET_COMPILE_HOOK = 6,
    TAG_SET_CLEANUP_HOOK = 7,
    TAG_ADD_SYMBOLS = 8,
    TAG_GET_FATES_1 = 9,
    TAG_ADD_FILE = 10,
    TAG_MESSAGE = 11,
    TAG_OPEN_FILE = 12,
    TAG_CLOSE_FILE = 13,
    TAG_ADD_LIBRARY = 14,
    TAG_OUTPUT_PATH = 15,
    TAG_ADD_LIBRARY_PATH = 16,
    TAG_GNU_LD_VERSION = 17,
    TAG_GET_BYTES = 18,
    TAG_GET_FATES_2 = 25, // may answer FATE_WINS_AND_IS_EXPORTED
    TAG_GET_FATES_3 = 28, // may also answer PLUGIN_FILE_NOT_LINKED
    TAG_GET_WRAPS = 32,
    TAG_ADD_TYPED_SYMBOLS = 33,
} PluginTag;

// The plugin's `onload` function gets a list of these.
typedef struct {
    PluginTag tag;
    union {
        int number;
        const char *text;
        void (*function)(void);
    };
} PluginEntry;

typedef PluginStatus (*PluginOnLoad)(const PluginEntry *entries);
typedef PluginStatus (*PluginClaimHook)(const PluginFileView *file, int *claimed);
typedef PluginStatus (*PluginHook)(void);
