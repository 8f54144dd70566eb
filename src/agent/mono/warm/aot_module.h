/* Mono's own record of an image that it has taken. No API gives it, so this repeats the start of
 * MonoAotModule (mini/aot-runtime.c). `warm` keeps an image only after seeing it found and checked,
 * and `run` uses images only with that very build of Mono. */
#pragma once

#include "format/warm/gates.h"

#include <mono/metadata/image.h>
#include <stdbool.h>

#define AOT_NO_CODE ((void *)-1)

typedef struct {
    const char *name;
    void *unused_tables[7];
    void *dependency_names;
    char **dependency_mvids;
    MonoAssembly *assembly;
    MonoImage **dependencies; /* each NULL until Mono needs it */
    uint32_t dependency_count;
    int is_out_of_date; /* then no more methods are taken from it */
    int unused_flags[2];
    void *unused_bounds[2];
    uint8_t *code_start;
    void *code_end;
    void *more_unused_bounds[4];
    const uint8_t *blob;
    void *weak_fields;
    void **methods; /* their code by index, or AOT_NO_CODE */
    /* Mono makes these three from `methods`, when it first looks an address up. */
    void **sorted_methods;
    uint32_t *sorted_indexes;
    int sorted_count;
    void *unused_offsets[2];
    const uint32_t *class_offsets; /* into the blob, where each class's layout is */
    void *more_unused_offsets[2];
    uint32_t *initialized_methods; /* a bit for each index; or NULL */
    void *class_names;
    const uint32_t *instance_table; /* a hash table of the methods that have no row */
} AotModule;

/* A copy of the table of classes, in which each can be hidden, so that Mono lays it out itself. */
typedef struct ClassTable ClassTable;

/* Changes an image's header, before Mono sees it, to have no methods, instances or classes. Other
 * threads can reach an image while Mono is still taking it. NULL on a failure. */
ClassTable *aot_header_empty(void **header, const WarmGates *gates);
size_t class_table_size(const ClassTable *table);
void class_table_show(ClassTable *table, size_t index, bool is_shown);

/* NULL if Mono has not taken the emptied image for this assembly. */
AotModule *aot_module_find(MonoImage *image, const WarmGates *gates, const ClassTable *classes);
/* A copy of the table of instances, without those that have no code at present; or NULL. */
uint32_t *aot_module_filter_instances(const AotModule *module, const uint32_t *table);
