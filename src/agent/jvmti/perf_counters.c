#include "agent/jvmti/perf_counters.h"

#include "agent/jvmti/vm_structs.h"

#include <string.h>

/* The layout of version 2, which the JDK's own tools read from other processes. */
typedef struct {
    uint32_t magic;
    uint8_t byte_order, major_version, minor_version, is_accessible;
    int32_t used, overflow;
    int64_t change_time;
    int32_t first_entry, entry_count;
} Prologue;

typedef struct {
    int32_t length, name_offset, vector_length;
    char type, flags, units, variability;
    int32_t data_offset;
} Entry;

static const Prologue *find_prologue(void)
{
    VmField field;
    return vm_structs_find("PerfMemory", "_prologue", &field) ? *(Prologue *const *)field.address
                                                              : NULL;
}

const volatile int64_t *perf_counter_find(const char *name)
{
    const Prologue *prologue = find_prologue();
    if (!prologue || prologue->major_version != 2)
        return NULL;
    const char *at = (const char *)prologue + prologue->first_entry;
    for (int32_t i = 0; i < prologue->entry_count; i++) {
        const Entry *entry = (const Entry *)at;
        if (entry->type == 'J' && strcmp(at + entry->name_offset, name) == 0)
            return (const int64_t *)(at + entry->data_offset);
        at += entry->length;
    }
    return NULL;
}
