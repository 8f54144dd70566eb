#include "agent/mono/warm/aot_module.h"

#include "format/bytes.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_WORDS = 40 /* the most pointers that an image's header starts with */
};

static const uint32_t no_instances[] = {1, 0, 0, 0};

AotModule *aot_module_find(MonoImage *image, const WarmGates *gates, const ClassTable *classes)
{
    /* In a MonoImage, the image's id follows the pointer to its module. */
    AotModule **id = memmem(image, malloc_usable_size(image), gates->image_id, WARM_IMAGE_ID_SIZE);
    AotModule *module = id && (void *)id != image ? id[-1] : NULL;
    return module && module->blob == gates->blob && module->instance_table == no_instances &&
                   (const void *)module->class_offsets == classes
               ? module
               : NULL;
}

/* The table is its number of buckets, and then entries, of which the first head the buckets. */
typedef struct {
    uint32_t key; /* 0 in an empty bucket */
    uint32_t method;
    uint32_t next; /* or 0 */
} InstanceEntry;

uint32_t *aot_module_filter_instances(const AotModule *module, const uint32_t *table)
{
    const InstanceEntry *entries = (const InstanceEntry *)(table + 1);
    size_t count = *table;
    for (size_t i = 0; i < count; i++)
        count = entries[i].next < count ? count : (size_t)entries[i].next + 1;
    uint32_t *filtered = calloc(1, sizeof *table + count * sizeof *entries);
    if (!filtered)
        return NULL;
    *filtered = *table;
    InstanceEntry *kept = (InstanceEntry *)(filtered + 1);
    for (uint32_t bucket = 0; bucket < *table; bucket++) {
        InstanceEntry *last = NULL;
        for (uint32_t at = bucket; entries[at].key; at = entries[at].next) {
            if (module->methods[entries[at].method] != AOT_NO_CODE) {
                if (last)
                    last->next = at;
                last = &kept[last ? at : bucket];
                *last = (InstanceEntry){entries[at].key, entries[at].method};
            }
            if (!entries[at].next)
                break;
        }
    }
    return filtered;
}

/* Offsets are stored in groups. This is followed by where each group starts, and by the groups: an
 * offset, and then the step to each next one. */
typedef struct {
    uint32_t count;
    uint32_t group_size;
    uint32_t groups;
    uint32_t start_size;
} OffsetTable;

/* Our copy has groups of one class, so that a single store hides or shows a class. */
struct ClassTable {
    OffsetTable header;
    uint32_t starts[];
};

enum {
    WIDE_NUMBER = 0xff,
    WIDE_NUMBER_SIZE = 5,
};

/* Reads a number that is compressed as in metadata, except that Mono has a form of five bytes too.
 * A cursor cannot be used, since the image does not say where its table ends. */
static uint32_t read_number(const uint8_t **at)
{
    uint8_t first = *(*at)++;
    int more = first < 0x80 ? 0 : first < 0xc0 ? 1 : first == WIDE_NUMBER ? 4 : 3;
    uint32_t number = first & (more == 0 ? 0x7f : more == 1 ? 0x3f : 0x1f);
    while (more--)
        number = number << 8 | *(*at)++;
    return number;
}

static void write_number(uint8_t *at, uint32_t number)
{
    put_be(put_be(at, WIDE_NUMBER, 1), number, 4);
}

static ClassTable *copy_classes(const WarmGates *gates)
{
    const OffsetTable *old = (const OffsetTable *)gates->class_offsets;
    size_t count = old->count;
    ClassTable *table =
        malloc(sizeof *table + count * sizeof *table->starts + (count + 1) * WIDE_NUMBER_SIZE);
    if (!table)
        return NULL;
    table->header = (OffsetTable){old->count, 1, old->count, sizeof *table->starts};
    uint8_t *numbers = (uint8_t *)(table->starts + count);
    write_number(numbers, (uint32_t)((const uint8_t *)&gates->no_layout - gates->blob));
    const uint8_t *at = (const uint8_t *)(old + 1) + (size_t)old->groups * old->start_size;
    for (uint32_t i = 0, offset = 0; i < count; i++) {
        offset = read_number(&at) + (i % old->group_size ? offset : 0);
        table->starts[i] = 0;
        write_number(numbers + ((size_t)i + 1) * WIDE_NUMBER_SIZE, offset);
    }
    return table;
}

static bool replace_pointer(void **header, const void *old, const void *new)
{
    size_t at = 0;
    while (at < HEADER_WORDS && header[at] != old)
        at++;
    if (at < HEADER_WORDS)
        header[at] = (void *)new;
    return at < HEADER_WORDS;
}

ClassTable *aot_header_empty(void **header, const WarmGates *gates)
{
    ClassTable *classes = copy_classes(gates);
    if (classes && replace_pointer(header, gates->method_addresses, NULL) &&
        replace_pointer(header, gates->instance_table, no_instances) &&
        replace_pointer(header, gates->class_offsets, classes))
        return classes;
    free(classes);
    return NULL;
}

size_t class_table_size(const ClassTable *table)
{
    return table->header.count;
}

void class_table_show(ClassTable *table, size_t index, bool is_shown)
{
    __atomic_store_n(&table->starts[index], is_shown ? (uint32_t)(index + 1) * WIDE_NUMBER_SIZE : 0,
                     __ATOMIC_RELEASE);
}
