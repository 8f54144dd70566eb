#include "agent/mono/identity.h"

#include "agent/core/names.h"
#include "agent/core/status.h"
#include "agent/core/threads.h"

#include <mono/metadata/debug-helpers.h>
#include <stdio.h>
#include <string.h>

/* The public headers leave generic contexts opaque and do not declare these functions, though Mono
 * exports them. Without them, generic arguments are in a method's name only. */
typedef struct {
    unsigned id;
    unsigned count : 22;
    MonoType *arguments[];
} GenericInstance;

typedef struct {
    const GenericInstance *of_type;
    const GenericInstance *of_method;
} GenericContext;

const GenericContext *mono_class_get_context(MonoClass *type) __attribute__((weak));
const GenericContext *mono_method_get_context(MonoMethod *method) __attribute__((weak));
char *mono_signature_full_name(MonoMethodSignature *signature) __attribute__((weak));

enum {
    MOST_GENERIC_ARGUMENTS = 64,
    /* Generic recursion can nest types without end; deeper arguments are written as unknown. */
    MOST_TYPE_NESTING = 32,
    LONGEST_TYPE_PATH = 1024,
};

KeyMap known_methods;
static KeyMap known_types;
static KeyMap known_images;
static const Filter *call_filter;

/* Both steps under one lock, because taking it costs two system calls. */
static KeyValue remember(KeyMap *map, const void *address, bool extra, RecordTag tag, Field *fields,
                         size_t count)
{
    agent_lock();
    uint32_t id = names_intern(tag, fields, count);
    KeyValue value = {id, extra ? id : 0};
    key_map_put(map, key_of(address), value);
    agent_unlock();
    return value;
}

static uint32_t identity_of_image(MonoImage *image)
{
    uint32_t id = key_map_get(&known_images, key_of(image)).id;
    if (id)
        return id;
    bool is_dynamic = mono_image_is_dynamic(image);
    Field fields[] = {field_number(0), field_text(mono_image_get_name(image)),
                      field_text(is_dynamic ? "" : mono_image_get_guid(image)),
                      field_text(is_dynamic ? "" : mono_image_get_filename(image))};
    return remember(&known_images, image, false, RECORD_IMAGE, fields, FIELD_COUNT(fields)).id;
}

typedef struct {
    const char *name_space;
    char path[LONGEST_TYPE_PATH]; /* Outer`1/Inner */
} TypeName;

static void name_type(MonoClass *type, TypeName *name)
{
    MonoClass *levels[MOST_TYPE_NESTING];
    size_t depth = 0;
    do
        levels[depth++] = type;
    while (depth < MOST_TYPE_NESTING && (type = mono_class_get_nesting_type(type)));
    name->name_space = mono_class_get_namespace(levels[depth - 1]);
    for (size_t length = 0; depth-- > 0; length = strlen(name->path))
        snprintf(name->path + length, sizeof name->path - length, "%s%s",
                 mono_class_get_name(levels[depth]), depth ? "/" : "");
}

static uint32_t describe_type(MonoClass *type, unsigned nesting);

static size_t add_arguments(Field *fields, const GenericInstance *instance, unsigned nesting)
{
    size_t count = instance && instance->count <= MOST_GENERIC_ARGUMENTS ? instance->count : 0;
    fields[0] = field_number(count);
    for (size_t i = 0; i < count; i++) {
        MonoClass *argument = mono_class_from_mono_type(instance->arguments[i]);
        fields[1 + i] = field_number(describe_type(argument, nesting + 1));
    }
    return 1 + count;
}

static TypeShape shape_of(MonoType *type)
{
    switch (mono_type_get_type(type)) {
    case MONO_TYPE_ARRAY:
    case MONO_TYPE_SZARRAY:
        return TYPE_ARRAY;
    case MONO_TYPE_PTR:
        return TYPE_POINTER;
    case MONO_TYPE_VAR:
    case MONO_TYPE_MVAR:
        return TYPE_PARAMETER;
    default:
        return TYPE_NAMED;
    }
}

static uint32_t describe_type(MonoClass *type, unsigned nesting)
{
    uint32_t id = key_map_get(&known_types, key_of(type)).id;
    if (id || nesting > MOST_TYPE_NESTING)
        return id;
    TypeShape shape = shape_of(mono_class_get_type(type));
    bool has_element = shape == TYPE_ARRAY || shape == TYPE_POINTER;
    TypeName name;
    name_type(type, &name);
    char *full_name = mono_type_get_name(mono_class_get_type(type));
    enum {
        FIXED = 8
    };
    Field fields[FIXED + 1 + MOST_GENERIC_ARGUMENTS] = {
        field_number(0),
        field_text(full_name),
        field_number(identity_of_image(mono_class_get_image(type))),
        field_text(name.name_space),
        field_text(name.path),
        field_number(shape),
        field_number(has_element ? describe_type(mono_class_get_element_class(type), nesting + 1)
                                 : 0),
        field_number((uint64_t)mono_class_get_rank(type)),
    };
    const GenericContext *context = mono_class_get_context ? mono_class_get_context(type) : NULL;
    size_t count =
        FIXED + add_arguments(fields + FIXED, context ? context->of_type : NULL, nesting);
    id = remember(&known_types, type, false, RECORD_TYPE, fields, count).id;
    mono_free(full_name);
    return id;
}

uint32_t identity_of_type(MonoClass *type)
{
    return describe_type(type, 0);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The name is the only public sign of a wrapper's kind. */
static MethodOrigin origin_of(MonoMethod *method, const char *full_name)
{
    if (!starts_with(full_name, "(wrapper "))
        return METHOD_MANAGED;
    if (starts_with(full_name, "(wrapper dynamic-method)"))
        return METHOD_DYNAMIC;
    if (starts_with(full_name, "(wrapper managed-to-native)") &&
        !starts_with(mono_method_get_name(method), "__icall_wrapper_"))
        return METHOD_NATIVE;
    return METHOD_STUB;
}

/* Stubs are left alone: allocators and write barriers must not be interrupted, and the stub that
 * native code calls in through runs before its thread is attached. */
static bool wants_calls(MonoMethod *method, const char *full_name, MethodOrigin origin)
{
    if (!call_filter || origin == METHOD_STUB)
        return false;
    if (call_filter->count == 0)
        return true;
    MonoClass *type = mono_method_get_class(method);
    MonoImage *image = mono_class_get_image(type);
    const char *assembly = mono_image_get_name(image);
    TypeName name;
    name_type(type, &name);
    FilterSubject subject = {
        .assembly = assembly ? assembly : "",
        .name_space = name.name_space,
        .type = name.path,
        .method = mono_method_get_name(method),
        .full_name = full_name,
        .in_program = !mono_image_is_dynamic(image) && mono_image_get_entry_point(image),
        .is_native = origin == METHOD_NATIVE,
    };
    return filter_accepts(call_filter, &subject);
}

static char *signature_of(MonoMethod *method, const char *full_name)
{
    /* Asking again for a signature that failed to load makes Mono print a warning. */
    if (!mono_signature_full_name || strstr(full_name, "(<unable to load signature>)"))
        return NULL;
    return mono_signature_full_name(mono_method_signature(method));
}

KeyValue identity_of_method(MonoMethod *method)
{
    KeyValue known = key_map_get(&known_methods, key_of(method));
    if (known.id || !status_is_recording())
        return known;
    char *full_name = mono_method_full_name(method, true);
    char *signature = signature_of(method, full_name);
    MethodOrigin origin = origin_of(method, full_name);
    MonoClass *type = mono_method_get_class(method);
    enum {
        FIXED = 8
    };
    Field fields[FIXED + 1 + MOST_GENERIC_ARGUMENTS] = {
        field_number(0),
        field_text(full_name),
        field_number(identity_of_image(mono_class_get_image(type))),
        field_number(origin),
        field_number(identity_of_type(type)),
        field_number(origin == METHOD_MANAGED ? mono_method_get_token(method) : 0),
        field_text(mono_method_get_name(method)),
        field_text(signature),
    };
    const GenericContext *context =
        mono_method_get_context ? mono_method_get_context(method) : NULL;
    size_t count = FIXED + add_arguments(fields + FIXED, context ? context->of_method : NULL, 0);
    known = remember(&known_methods, method, wants_calls(method, full_name, origin), RECORD_METHOD,
                     fields, count);
    mono_free(signature);
    mono_free(full_name);
    return known;
}

static void on_method_free(MonoProfiler *profiler, MonoMethod *method)
{
    (void)profiler;
    key_map_forget(&known_methods, key_of(method));
    threads_forget_key(key_of(method));
}

/* An image's methods and types, and every generic instance that mentions one, are freed with no
 * event, and their addresses reused. All are looked up afresh; survivors get their old numbers. */
static void on_image_unloading(MonoProfiler *profiler, MonoImage *image)
{
    (void)profiler;
    (void)image;
    agent_lock();
    key_map_forget_all(&known_methods);
    key_map_forget_all(&known_types);
    key_map_forget_all(&known_images);
    threads_forget_key(0);
    agent_unlock();
}

void identity_start(MonoProfilerHandle profiler, const Filter *filter)
{
    call_filter = filter;
    mono_profiler_set_method_free_callback(profiler, on_method_free);
    mono_profiler_set_image_unloading_callback(profiler, on_image_unloading);
}
