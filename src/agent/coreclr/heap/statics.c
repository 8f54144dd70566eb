#include "agent/coreclr/heap/statics.h"

#include "agent/core/os/pages.h"
#include "agent/coreclr/heap/fields.h"
#include "agent/coreclr/names/naming.h"

#include <pthread.h>

enum {
    INFO_FIND_FUNCTION = 8,
    INFO_GET_FUNCTION = 15,
    INFO_GET_STATIC_ADDRESS = 50,
    INFO_GET_DOMAINS = 69,
    IMPORT_CLOSE_LIST = 3,
    IMPORT_LIST_GENERIC_PARAMETERS = 65,
    TOKEN_FIELD = 0x04000000,
};

typedef struct {
    ClrModule module; /* 0 once that has been unloaded */
    Metadata *metadata;
    uintptr_t domain;
    ClrClass any_class; /* of its module: that is all that the runtime uses it for */
    uint32_t owner;     /* these two are tokens */
    uint32_t token;
    bool is_struct;
} StaticField;

/* A module that is being unloaded waits for this, so that its types stay valid for the holder. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Pages found;
static size_t found_count;

static bool is_generic(Metadata *metadata, uint32_t type)
{
    void *list = NULL;
    uint32_t parameter;
    uint32_t count = 0;
    COM_METHOD(metadata, IMPORT_LIST_GENERIC_PARAMETERS, void **, uint32_t, uint32_t *, uint32_t,
               uint32_t *)
    (metadata, &list, type, &parameter, 1, &count);
    COM_METHOD(metadata, IMPORT_CLOSE_LIST, void *)(metadata, list);
    return count > 0;
}

/* By way of a method, because asking for a class would load it. 0 if none is loaded. */
static ClrClass any_class_in(ClrModule module, Metadata *metadata)
{
    ClrClass class = 0;
    for (uint32_t row = 1, rows = metadata_count_methods(metadata); !class && row <= rows; row++) {
        ClrFunction function = 0;
        if (CLR_INFO(INFO_FIND_FUNCTION, ClrModule, uint32_t,
                     ClrFunction *)(clr.info, module, TOKEN_METHOD | row, &function) != COM_OK)
            continue;
        CLR_INFO(INFO_GET_FUNCTION, ClrFunction, ClrClass *, void *, void *)
        (clr.info, function, &class, NULL, NULL);
    }
    return class;
}

static void find_in_module(ClrModule module)
{
    /* These two may wait for the collector the first time, and so are done before it runs. */
    naming_module(module);
    StaticField field = {.module = module, .metadata = metadata_of(module)};
    uint32_t count = 0;
    if (!field.metadata || !(field.any_class = any_class_in(module, field.metadata)) ||
        CLR_INFO(INFO_GET_DOMAINS, ClrModule, uint32_t, uint32_t *,
                 uintptr_t *)(clr.info, module, 1, &count, &field.domain) < 0)
        return;
    FieldFacts facts;
    for (field.token = TOKEN_FIELD | 1;
         (facts = field_facts(field.metadata, field.token, NULL)).owner; field.token++) {
        field.owner = facts.owner;
        field.is_struct = facts.content == FIELD_MAY_BE_STRUCT;
        /* The runtime gives no address for a static field of a generic type. */
        if (facts.is_static && facts.content != FIELD_HOLDS_NO_REFERENCE &&
            !is_generic(field.metadata, field.owner) &&
            pages_reserve(&found, (found_count + 1) * sizeof field))
            ((StaticField *)found.bytes)[found_count++] = field;
    }
}

void statics_find(void)
{
    pthread_mutex_lock(&lock);
    found_count = 0;
    clr_visit_modules(find_in_module);
    pthread_mutex_unlock(&lock);
}

/* 0 if it holds none. A struct is kept in a box, and the runtime gives the address inside that. The
 * same address of an enum is that of no object, and a reader leaves such a root out. */
static ClrObject object_in(const StaticField *field)
{
    const ClrObject *address = NULL;
    if (CLR_INFO(INFO_GET_STATIC_ADDRESS, ClrClass, uint32_t, uintptr_t, const ClrObject **)(
            clr.info, field->any_class, field->token, field->domain, &address) < 0 ||
        !address)
        return 0;
    return field->is_struct ? (ClrObject)(address - 1) : *address;
}

void statics_write(HeapWriter *writer)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < found_count; i++) {
        const StaticField *field = (StaticField *)found.bytes + i;
        HeapRoot root = {.kind = ROOT_STATIC, .offset = field->token};
        if (!field->module || !(root.object = object_in(field)))
            continue;
        root.owner =
            naming_type_definition(field->metadata, naming_module(field->module), field->owner);
        fields_describe_static(field->metadata, field->token, root.owner);
        heap_write_root(writer, &root);
    }
    pthread_mutex_unlock(&lock);
}

void statics_forget_module(ClrModule module)
{
    pthread_mutex_lock(&lock);
    for (StaticField *field = found.bytes;
         found_count && field < (StaticField *)found.bytes + found_count; field++)
        field->module = field->module == module ? 0 : field->module;
    pthread_mutex_unlock(&lock);
}

void statics_forget(void)
{
    pthread_mutex_lock(&lock);
    found_count = 0;
    pages_release(&found);
    pthread_mutex_unlock(&lock);
}
