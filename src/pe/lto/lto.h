// Link-time optimisation. Once the symbols of the IR are resolved, the plugin is told their fates and
// compiles. The link then starts again, with the generated objects in the place of the IR. On worker 0,
// unless noted.
#pragma once

#include "pe/link.h"

struct PeLto *pe_lto_new(Arena *arena);
// Closes the plugin, however the link ended.
void pe_lto_finish(struct PeLto *lto);

// Any thread. They set `ir` if the file is for the plugin.
void pe_notice_gcc_ir(const PeLink *link, Worker *worker, PeFile *file);
void pe_notice_bitcode(Worker *worker, PeFile *file);

// Adds the symbols of the IR that the last round opened. The round of the command line only offers those of
// archive members that are not needed yet.
bool pe_claim_ir(PeLink *link, bool is_command_line);

// After resolving. False if the link cannot go on: it has failed, or else pe_has_compiled_ir().
bool pe_compile_ir(PeLink *link);
bool pe_has_compiled_ir(const PeLink *link);
// Readies the inputs for the second pass.
void pe_replace_ir(PeLink *link);
// The C names of the IR's definitions that automatic export left out. The generated objects are in no
// archive, so --exclude-libs would not reach them.
const TextList *pe_unexported_ir_names(const PeLink *link);
