// Tail merging: a string that ends another takes no room of its own.
#pragma once

#include "passes/merge.h"

// For merge_pieces(), once every piece has its owner: fills in set->tails, and gives each tail to the owner
// of its host.
void find_tails(Worker *worker, MergeSet *set);
