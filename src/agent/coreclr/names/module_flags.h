/* Where a module is, and of what kind. The numbers are from corprof.idl in dotnet/runtime. */
#pragma once

#include "agent/coreclr/clr.h"

enum {
    INFO_GET_MODULE = 70,

    MODULE_IS_ON_DISK = 0x1,
    MODULE_IS_DYNAMIC = 0x4,
    MODULE_IS_COLLECTIBLE = 0x8,
    MODULE_IS_FLAT = 0x20, /* laid out as its file is */
};

static inline bool module_image(ClrModule module, const uint8_t **image, uint32_t *flags)
{
    return CLR_INFO(INFO_GET_MODULE, ClrModule, const uint8_t **, uint32_t, void *, void *, void *,
                    uint32_t *)(clr.info, module, image, 0, NULL, NULL, NULL, flags) >= 0;
}
