#include "read/aot/identities.h"

#include <string.h>

typedef struct {
    Symbols *symbols;
    void **identities; /* by record */
} Converter;

static void *keep(const Converter *converter, const void *value, size_t size)
{
    return memcpy(symbols_allocate(converter->symbols, size), value, size);
}

static const char *text(const Converter *converter, const char *bytes)
{
    return symbols_text(converter->symbols, bytes, -1);
}

static GenericArguments arguments_of(const Converter *converter, const AotRecord *record)
{
    return record->instance == AOT_NONE
               ? (GenericArguments){0}
               : *(GenericArguments *)converter->identities[record->instance];
}

static void *convert_type(const Converter *converter, const AotRecord *record)
{
    /* The names that compilers make up for nested types can have dots in them. */
    const char *dot = memrchr(record->name, '.', strcspn(record->name, "/"));
    TypeIdentity type = {
        converter->identities[record->owner],
        symbols_text(converter->symbols, record->name, dot ? dot - record->name : 0),
        text(converter, dot ? dot + 1 : record->name), TYPE_NAMED, arguments_of(converter, record)};
    return keep(converter, &type, sizeof type);
}

static void *convert(const Converter *converter, const AotRecord *record)
{
    if (record->kind == AOT_TYPE)
        return convert_type(converter, record);
    if (record->kind == AOT_IMAGE) {
        ImageIdentity image = {text(converter, record->name), text(converter, record->detail), ""};
        return keep(converter, &image, sizeof image);
    }
    if (record->kind == AOT_METHOD) {
        MethodIdentity method = {METHOD_MANAGED,
                                 converter->identities[record->owner],
                                 0,
                                 text(converter, record->name),
                                 text(converter, record->detail),
                                 arguments_of(converter, record)};
        return keep(converter, &method, sizeof method);
    }
    size_t count = (size_t)record->count;
    GenericArguments arguments = {count,
                                  symbols_allocate(converter->symbols, count * sizeof(void *))};
    for (size_t i = 0; i < count; i++)
        arguments.types[i] = converter->identities[record->types[i]];
    return keep(converter, &arguments, sizeof arguments);
}

void aot_identities_from_profile(const AotProfile *profile, Symbols *symbols, GPtrArray *methods)
{
    g_autofree void **identities = g_new(void *, profile->count);
    for (size_t i = 0; i < profile->count; i++) {
        identities[i] = convert(&(Converter){symbols, identities}, profile->records[i]);
        if (profile->records[i]->kind == AOT_METHOD)
            g_ptr_array_add(methods, identities[i]);
    }
}

char *aot_identities_to_profile(const GPtrArray *methods, AotProfile *profile)
{
    size_t verdicts[AOT_VERDICT_COUNT] = {0};
    for (guint i = 0; i < methods->len; i++)
        verdicts[aot_profile_add_method(profile, methods->pdata[i])]++;
    char omissions[256];
    aot_describe_omissions(verdicts, omissions, sizeof omissions);
    return g_strdup(omissions);
}
