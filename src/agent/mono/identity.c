#include "agent/mono/identity.h"

#include "agent/core/status.h"
#include "agent/core/threads.h"
#include "agent/core/trace/names.h"
#include "agent/mono/reflection.h"
#include "format/identity.h"

#include <mono/metadata/debug-helpers.h>

enum {
    /* In the record of a type or a method, generic arguments come after this many fields. */
    FIELDS_BEFORE_ARGUMENTS = 8
};

KeyMap known_methods;
KeyMap known_code;
static KeyMap known_types;
static KeyMap known_images;
static const Filter *call_filter;

/* Numbers an image or a type, and notes that under its address. One lock covers both steps, because
 * taking it costs two system calls. */
static uint32_t remember(KeyMap *map, const void *address, RecordTag tag, Field *fields,
                         size_t count)
{
    spool_lock();
    uint32_t id = names_intern(tag, fields, count);
    key_map_put(map, key_of(address), (KeyValue){.id = id});
    spool_unlock();
    return id;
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
    return remember(&known_images, image, RECORD_IMAGE, fields, FIELD_COUNT(fields));
}

static uint32_t describe_type(MonoClass *type, unsigned nesting);

static size_t add_arguments(Field *fields, TypeArguments arguments, unsigned nesting)
{
    size_t count = arguments.count;
    fields[0] = field_number(count);
    for (size_t i = 0; i < count; i++) {
        MonoType *type = arguments.types[i];
        fields[1 + i] =
            field_number(type ? describe_type(mono_class_from_mono_type(type), nesting + 1) : 0);
    }
    return 1 + count;
}

static uint32_t describe_type(MonoClass *type, unsigned nesting)
{
    uint32_t id = key_map_get(&known_types, key_of(type)).id;
    if (id || nesting > MOST_TYPE_NESTING)
        return id;
    TypeShape shape = reflect_shape(type);
    bool has_element = shape == TYPE_ARRAY || shape == TYPE_POINTER;
    TypeName name;
    reflect_type_name(type, &name);
    char *full_name = mono_type_get_name(mono_class_get_type(type));
    Field fields[FIELDS_BEFORE_ARGUMENTS + 1 + MOST_GENERIC_ARGUMENTS] = {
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
    size_t count = FIELDS_BEFORE_ARGUMENTS + add_arguments(fields + FIELDS_BEFORE_ARGUMENTS,
                                                           reflect_type_arguments(type), nesting);
    id = remember(&known_types, type, RECORD_TYPE, fields, count);
    mono_free(full_name);
    return id;
}

uint32_t identity_of_type(MonoClass *type)
{
    return describe_type(type, 0);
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
    reflect_type_name(type, &name);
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

static void note_code(const void *code, uint32_t method)
{
    if (code && key_map_get(&known_code, key_of(code)).id != method)
        key_map_put(&known_code, key_of(code), (KeyValue){.id = method});
}

static KnownMethod describe_method(MonoMethod *method, const void *code)
{
    char *full_name = mono_method_full_name(method, true);
    char *signature = reflect_signature(method, full_name);
    MethodOrigin origin = method_origin_of(full_name);
    MonoClass *type = mono_method_get_class(method);
    Field fields[FIELDS_BEFORE_ARGUMENTS + 1 + MOST_GENERIC_ARGUMENTS] = {
        field_number(0),
        field_text(full_name),
        field_number(identity_of_image(mono_class_get_image(type))),
        field_number(origin),
        field_number(identity_of_type(type)),
        field_number(origin == METHOD_MANAGED ? mono_method_get_token(method) : 0),
        field_text(mono_method_get_name(method)),
        field_text(signature),
    };
    size_t count = FIELDS_BEFORE_ARGUMENTS + add_arguments(fields + FIELDS_BEFORE_ARGUMENTS,
                                                           reflect_method_arguments(method), 0);
    bool is_wanted = wants_calls(method, full_name, origin);
    spool_lock();
    uint32_t id = names_intern(RECORD_METHOD, fields, count);
    KnownMethod known = {.id = id, .id_for_calls = is_wanted ? id : 0};
    known_method_put(&known_methods, key_of(method), known);
    note_code(code, known.id);
    spool_unlock();
    mono_free(signature);
    mono_free(full_name);
    return known;
}

KnownMethod identity_of_code(MonoMethod *method, const void *code)
{
    KnownMethod known = known_method_get(&known_methods, key_of(method));
    if (!known.id && status_is_recording())
        return describe_method(method, code);
    note_code(code, known.id);
    return known;
}

KnownMethod identity_of_method(MonoMethod *method)
{
    return identity_of_code(method, NULL);
}

static void on_method_free(MonoProfiler *profiler, MonoMethod *method)
{
    (void)profiler;
    key_map_forget(&known_methods, key_of(method));
    threads_forget_key(key_of(method));
}

/* Mono frees an image's methods and types, and every generic instance that mentions one, with no
 * event, and reuses their addresses. So all are looked up afresh, and those that survive get their
 * old numbers. */
static void on_image_unloading(MonoProfiler *profiler, MonoImage *image)
{
    (void)profiler;
    (void)image;
    spool_lock();
    key_map_forget_all(&known_methods);
    key_map_forget_all(&known_types);
    key_map_forget_all(&known_images);
    threads_forget_key(0);
    spool_unlock();
}

void identity_start(MonoProfilerHandle profiler, const Filter *filter)
{
    call_filter = filter;
    mono_profiler_set_method_free_callback(profiler, on_method_free);
    mono_profiler_set_image_unloading_callback(profiler, on_image_unloading);
}
