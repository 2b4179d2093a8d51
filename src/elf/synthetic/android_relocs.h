// Android's compact form of .rela.dyn (APS2): groups of records, as signed LEB128 differences.
//
// Its size depends on addresses, which depend on its size. So an attempt whose records do not fit the
// room that it left asks for more, and the link starts again.
#pragma once

#include "elf/link.h"

#define SHT_ANDROID_REL 0x60000001
#define SHT_ANDROID_RELA 0x60000002
#define SHT_ANDROID_RELR 0x6fffff00
#define DT_ANDROID_REL 0x6000000f
#define DT_ANDROID_RELA 0x60000011
#define DT_ANDROID_RELR 0x6fffe000
#define DT_ANDROID_RELRENT 0x6fffe003

// Once symbols have addresses. Returns false, with no error, after raising link->android_reloc_room.
bool pack_android_relocs(Link *link);
