#include "agent/coreclr/heap/walk.h"

#include "agent/coreclr/heap/fields.h"
#include "agent/coreclr/heap/object.h"
#include "agent/coreclr/names/naming.h"

#include <stdlib.h>

enum {
    INFO_GET_RANGES = 54,
    INFO_VISIT_REFERENCES = 93,
    REFERENCES_AT_ONCE = 256,
};

typedef struct {
    int generation;
    ClrObject start;
    uintptr_t length;
    uintptr_t reserved;
} HeapRange;

typedef struct {
    HeapWriter *writer;
    ClrObject object;
    uint32_t type;
    uint64_t size;
    bool is_begun; /* its first entry has been written */
    size_t count;
    void *targets[REFERENCES_AT_ONCE];
    uintptr_t offsets[REFERENCES_AT_ONCE];
} Entry;

static void write_entry(Entry *entry)
{
    heap_write_object(entry->writer, (void *)entry->object, entry->type,
                      entry->is_begun ? 0 : entry->size, entry->count, entry->targets,
                      entry->offsets);
    entry->is_begun = true;
    entry->count = 0;
}

/* An object of a type that can be unloaded also keeps its loader alive, from no field. */
static ComBool add_reference(ClrObject object, void **field, Entry *entry)
{
    uintptr_t offset = (uintptr_t)field - object;
    if (entry->count == REFERENCES_AT_ONCE)
        write_entry(entry);
    entry->targets[entry->count] = *field;
    entry->offsets[entry->count++] = offset < entry->size ? offset : 0;
    return true;
}

void walk_write_object(HeapWriter *writer, ClrObject object)
{
    ClrClass class = (ClrClass)object_type(object);
    /* No initialiser, which would clear its arrays for each object. */
    Entry entry;
    entry.writer = writer;
    entry.object = object;
    entry.type = naming_class(class);
    entry.size = object_size(object);
    entry.is_begun = false;
    entry.count = 0;
    CLR_INFO(INFO_VISIT_REFERENCES, ClrObject, ComBool(*)(ClrObject, void **, Entry *), Entry *)
    (clr.info, object, add_reference, &entry);
    if (entry.count > 0)
        fields_describe_instance(class, entry.type);
    write_entry(&entry);
}

static bool get_ranges(HeapRange *ranges, uint32_t *count)
{
    return CLR_INFO(INFO_GET_RANGES, uint32_t, uint32_t *, HeapRange *)(clr.info, *count, count,
                                                                        ranges) >= 0;
}

bool walk_write_all(HeapWriter *writer)
{
    uint32_t count = 0;
    HeapRange *ranges = get_ranges(NULL, &count) && count ? calloc(count, sizeof *ranges) : NULL;
    bool has_ranges = ranges && get_ranges(ranges, &count);
    for (uint32_t i = 0; has_ranges && i < count; i++) {
        ClrObject end = ranges[i].start + ranges[i].length;
        for (ClrObject object = ranges[i].start; object < end; object += object_size(object)) {
            if (!object_is_gap(object))
                walk_write_object(writer, object);
        }
    }
    free(ranges);
    return has_ranges;
}
