#include "agent/jvmti/vm_structs.h"

#include "agent/jvmti/vm.h"

#include <stdint.h>
#include <string.h>

static const char *text_at(const char *row, const uint64_t *column)
{
    return *(const char *const *)(row + *column);
}

bool vm_structs_find(const char *type, const char *name, VmField *field)
{
    char *const *table = vm_symbol("gHotSpotVMStructs");
    const uint64_t *stride = vm_symbol("gHotSpotVMStructEntryArrayStride");
    const uint64_t *types = vm_symbol("gHotSpotVMStructEntryTypeNameOffset");
    const uint64_t *names = vm_symbol("gHotSpotVMStructEntryFieldNameOffset");
    const uint64_t *offsets = vm_symbol("gHotSpotVMStructEntryOffsetOffset");
    const uint64_t *addresses = vm_symbol("gHotSpotVMStructEntryAddressOffset");
    if (!table || !stride || !types || !names || !offsets || !addresses)
        return false;
    for (const char *row = *table; text_at(row, types); row += *stride) {
        if (strcmp(text_at(row, types), type) == 0 && strcmp(text_at(row, names), name) == 0) {
            *field = (VmField){.offset = (size_t) * (const uint64_t *)(row + *offsets),
                               .address = text_at(row, addresses)};
            return true;
        }
    }
    return false;
}
