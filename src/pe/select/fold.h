// --icf: of sections that could stand for each other, only the first stays.
#pragma once

#include "pe/link.h"

bool pe_fold_sections(PeLink *link);
