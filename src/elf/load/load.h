// Linking into the running process.
//
// The inputs are linked, in memory, as a shared library whose base is the address that it will run at. Its
// segments are then copied there, and its dynamic relocations applied.
#pragma once

#include "elf/host.h"

#include <veld/veld.h>

// The process has no room for the thread-locals. The error's subject is a glibc tunable that would make some.
#define CODE_STATIC_TLS "static-tls"

typedef struct Loader Loader;

// The words that must start the command line. They end in a null.
const char *const *loader_arguments(void);

// Reports failure, and gives null.
Loader *loader_start(Worker *worker, const veld_load_options *asked);
// For the link, whose output must stay in memory.
const LinkObserver *loader_observer(const Loader *loader);
// After the link. All that is left is to run the constructors.
bool loader_finish(Loader *loader);
// The caller releases it if anything fails.
veld_image *loader_image(const Loader *loader);
