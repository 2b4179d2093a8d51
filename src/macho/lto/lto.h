// Link-time optimisation, through libLTO.
//
// Bitcode first takes part in resolving as an object that has only symbols. Then it is compiled, the objects
// take the places of the bitcode files, and names are resolved again with all the files of the first time.
#pragma once

#include "macho/link.h"

// These stand for macho_read_object(), macho_peek_objc() and macho_peek_data_names(). Any worker.
bool macho_read_bitcode(MachoLink *link, Worker *worker, MachoFile *file);
bool macho_peek_bitcode_objc(MachoLink *link, Worker *worker, MachoFile *file);
TextList macho_peek_bitcode_data_names(MachoLink *link, Worker *worker, MachoFile *file);

// After macho_resolve(). No bitcode is left in the link after it.
bool macho_compile_bitcode(MachoLink *link);
