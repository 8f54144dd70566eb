#include "agent/jvmti/vm_structs.h"

#include "agent/jvmti/vm.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    FLAG_ORIGIN_MASK = 0xf /* all clear in a default value */
};

/* The tables say where their own columns are. SIZE_MAX if there is no such column. */
static size_t column(const char *table, const char *name)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "gHotSpotVM%sEntry%s", table, name);
    const uint64_t *offset = vm_symbol(symbol);
    return offset ? (size_t)*offset : SIZE_MAX;
}

static const char *text_at(const char *row, size_t offset)
{
    return offset == SIZE_MAX ? NULL : *(const char *const *)(row + offset);
}

static size_t number_at(const char *row, size_t offset)
{
    return offset == SIZE_MAX ? 0 : (size_t) * (const uint64_t *)(row + offset);
}

/* `field` is NULL in the table of types. */
static const char *find_row(const char *table, const char *type, const char *field)
{
    char *const *rows = vm_symbol(field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    size_t stride = column(table, "ArrayStride");
    size_t types = column(table, "TypeNameOffset");
    size_t fields = field ? column(table, "FieldNameOffset") : 0;
    if (!rows || stride == SIZE_MAX || fields == SIZE_MAX)
        return NULL;
    for (const char *row = *rows, *name; (name = text_at(row, types)); row += stride) {
        if (strcmp(name, type) == 0 && (!field || strcmp(text_at(row, fields), field) == 0))
            return row;
    }
    return NULL;
}

size_t vm_structs_size_of(const char *type)
{
    if (strchr(type, '*'))
        return sizeof(void *);
    const char *row = find_row("Type", type, NULL);
    return row ? number_at(row, column("Type", "SizeOffset")) : 0;
}

bool vm_structs_find(const char *type, const char *name, VmField *field)
{
    const char *row = find_row("Struct", type, name);
    if (!row)
        return false;
    const char *field_type = text_at(row, column("Struct", "TypeStringOffset"));
    *field = (VmField){.offset = number_at(row, column("Struct", "OffsetOffset")),
                       .address = text_at(row, column("Struct", "AddressOffset")),
                       .size = field_type ? vm_structs_size_of(field_type) : 0};
    return true;
}

VmFlag vm_structs_flag(const char *name)
{
    const char *type = vm.java_version == 8 ? "Flag" : "JVMFlag";
    size_t stride = vm_structs_size_of(type);
    VmField rows, count, names, values, origins;
    if (!vm_structs_find(type, "flags", &rows) || !vm_structs_find(type, "numFlags", &count) ||
        !vm_structs_find(type, "_name", &names) || !vm_structs_find(type, "_addr", &values) ||
        !vm_structs_find(type, "_flags", &origins) || !rows.address || !count.address)
        return (VmFlag){0};
    const char *row = text_at(rows.address, 0);
    for (size_t left = *(const size_t *)count.address; left > 0; left--, row += stride) {
        const char *found = text_at(row, names.offset);
        if (found && strcmp(found, name) == 0)
            return (VmFlag){.value = *(void *const *)(row + values.offset),
                            .is_default =
                                !(*(const int *)(row + origins.offset) & FLAG_ORIGIN_MASK)};
    }
    return (VmFlag){0};
}
