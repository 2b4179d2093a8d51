// Putting symbols in the order of their names, which is the one order that does not depend on threads.
#pragma once

#include "macho/link.h"

// Joins the workers' lists, in strcmp()'s order. Local symbols of one name come in input order. Worker 0.
MachoSymbolList macho_join_by_name(Worker *worker, const WorkerSymbols *lists);
