#include "read/jfr/names.h"

#include "base/dense.h"
#include "read/jvm_methods.h"

enum {
    ACC_BRIDGE = 0x40,
    LONGEST_CODE = 1 << 16,
    /* Then the decoded stacks are forgotten, so that a large chunk takes no more memory. */
    MOST_KEPT_FRAMES = 1 << 19,
    /* The JDK numbers the ways in which a frame can run from 0, and has four. */
    KEPT_FRAME_KINDS = 8,
    RECENT_METHOD_BITS = 12,
};

/* Java's ids of threads are positive, which leaves the rest for threads that have none. */
#define ID_OF_NO_THREAD G_MAXUINT64
#define ID_OF_NAMELESS_VIRTUAL_THREADS (G_MAXUINT64 - 1)
#define ID_OF_ALL_THREADS (G_MAXUINT64 - 2)
#define ID_IS_THE_SYSTEMS (G_GUINT64_CONSTANT(1) << 63)

typedef struct {
    const JfrConstant *constant;
    guint first;
    guint depth;
} Stack;

/* All that a frame needs of its method, so that it takes one look into a small table. */
typedef struct {
    guint64 key;
    MethodId id; /* METHOD_NONE if the place is free */
    bool is_java;
    bool is_native;
} RecentMethod;

struct JfrNames {
    Profile *profile;
    const Process *process;
    GHashTable *threads; /* by id: 1 + a ThreadId */
    GHashTable *methods; /* a JvmMethod as JFR names it -> MethodId, since spelling is slow */
    const JfrConstants *constants;
    const char *frame_kinds[KEPT_FRAME_KINDS];
    const char *inlined_kind;
    const char *native_kind;
    GArray *stacks;
    GArray *frames;
    GArray *places;
    RecentMethod recent[1 << RECENT_METHOD_BITS];
};

static guint hash_method(const void *key)
{
    const JvmMethod *method = key;
    return (g_direct_hash(method->class_signature) * 31 + g_direct_hash(method->name)) * 31 +
           g_direct_hash(method->descriptor);
}

static gboolean methods_are_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(JvmMethod)) == 0;
}

JfrNames *jfr_names_new(Profile *profile)
{
    JfrNames *names = g_new(JfrNames, 1);
    *names =
        (JfrNames){.profile = profile,
                   .threads = g_hash_table_new(NULL, NULL),
                   .methods = g_hash_table_new_full(hash_method, methods_are_equal, g_free, NULL),
                   .inlined_kind = symbols_text(profile->symbols, "Inlined", -1),
                   .native_kind = symbols_text(profile->symbols, "Native", -1),
                   .stacks = dense_new(Stack),
                   .frames = g_array_new(FALSE, FALSE, sizeof(MethodId)),
                   .places = g_array_new(FALSE, FALSE, sizeof(FramePlace))};
    return names;
}

void jfr_names_free(JfrNames *names)
{
    g_hash_table_unref(names->threads);
    g_hash_table_unref(names->methods);
    g_array_unref(names->stacks);
    g_array_unref(names->frames);
    g_array_unref(names->places);
    g_free(names);
}

static void forget_stacks(JfrNames *names)
{
    g_array_set_size(names->stacks, 0);
    g_array_set_size(names->frames, 0);
    g_array_set_size(names->places, 0);
}

void jfr_names_start_process(JfrNames *names, const Process *process)
{
    names->process = process;
    g_hash_table_remove_all(names->threads);
}

void jfr_names_start_chunk(JfrNames *names, const JfrConstants *constants)
{
    names->constants = constants;
    memset(names->frame_kinds, 0, sizeof names->frame_kinds);
    memset(names->recent, 0, sizeof names->recent);
    forget_stacks(names);
}

static ThreadId thread_with_id(JfrNames *names, guint64 id, const char *name, gint64 tid)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(names->threads, GSIZE_TO_POINTER(id)));
    if (!known) {
        known = profile_add_thread(names->profile, names->process) + 1;
        g_hash_table_insert(names->threads, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(known));
    }
    Thread *thread = profile_thread(names->profile, known - 1);
    thread->name = name;
    thread->tid = tid;
    return known - 1;
}

ThreadId jfr_names_all_threads(JfrNames *names)
{
    return thread_with_id(names, ID_OF_ALL_THREADS, "(all threads)", 0);
}

static guint32 add_thread(JfrNames *names, const JfrValues *thread)
{
    const char *name = jfr_text(names->constants, thread, JFR_NAME);
    guint64 java_id = jfr_number(thread, JFR_ID);
    guint32 tid = (guint32)jfr_number(thread, JFR_OS_ID);
    /* A server may start one for each request. */
    if (jfr_number(thread, JFR_VIRTUAL) && !*name)
        return thread_with_id(names, ID_OF_NAMELESS_VIRTUAL_THREADS, "(virtual threads)", 0);
    return thread_with_id(names, java_id ? java_id : tid | ID_IS_THE_SYSTEMS,
                          *name ? name : jfr_text(names->constants, thread, JFR_OS_NAME), tid);
}

static const char *class_name_of(const JfrNames *names, guint64 key)
{
    const JfrConstant *class = jfr_constant(names->constants, JFR_CLASS, key);
    if (!class)
        return "";
    JfrValues values;
    jfr_constant_values(names->constants, JFR_CLASS, class, &values);
    return jfr_text(names->constants, &values, JFR_NAME);
}

static guint32 add_type(JfrNames *names, const JfrValues *class)
{
    const char *class_name = jfr_text(names->constants, class, JFR_NAME);
    g_autofree char *name =
        *class_name ? jvm_type_name(jvm_class_signature(names->profile->symbols, class_name))
                    : NULL;
    Symbols *symbols = names->profile->symbols;
    return name ? symbols_add_type(symbols, (Type){.name = symbols_text(symbols, name, -1),
                                                   .assembly = "",
                                                   .is_array = *class_name == '['})
                : TYPE_UNKNOWN;
}

/* What async-profiler puts in the place of frames that it could not get. */
static MethodId marker_named(const char *name)
{
    static const struct {
        const char *start;
        MethodId method;
    } markers[] = {
        {"truncated", METHOD_CUT},
        {"GC_active", METHOD_COLLECTOR},
        {"break_", METHOD_UNWALKED},
        {"not_walkable_", METHOD_UNWALKED},
        {"no_Java_frame", METHOD_UNWALKED},
        {"unknown_Java", METHOD_UNWALKED},
        {"unknown_nmethod", METHOD_UNWALKED},
        {"unknown_state", METHOD_UNWALKED},
        {"unexpected_state", METHOD_UNWALKED},
        {"unknown", METHOD_UNRESOLVED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        if (g_str_has_prefix(name, markers[i].start))
            return markers[i].method;
    }
    return METHOD_NONE;
}

/* async-profiler gives a function its library for a class, and one of the VM's stubs none. */
static MethodId add_function(JfrNames *names, const char *name, const char *library,
                             gboolean is_kernel)
{
    MethodId marker = *library || is_kernel ? METHOD_NONE : marker_named(name);
    if (marker)
        return marker;
    const char *slash = strrchr(library, '/');
    const char *file = is_kernel ? "kernel" : slash ? slash + 1 : library;
    g_autofree char *spelled = *file ? g_strdup_printf("%s [%s]", name, file) : g_strdup(name);
    Symbols *symbols = names->profile->symbols;
    return symbols_add_method(symbols, (Method){.name = symbols_text(symbols, spelled, -1),
                                                .assembly = symbols_text(symbols, file, -1),
                                                .origin = METHOD_NATIVE});
}

static MethodId spell_method(JfrNames *names, JvmMethod method, gboolean is_bridge)
{
    const char *class_name = method.class_signature;
    if (*method.name && g_str_has_suffix(method.descriptor, ")L;"))
        return add_function(names, method.name, class_name,
                            g_str_has_prefix(method.descriptor, "(Lk;"));
    if (!*method.name || !*class_name)
        return METHOD_UNRESOLVED;
    method.class_signature = jvm_class_signature(names->profile->symbols, class_name);
    return jvm_methods_add(names->profile->symbols, &method, is_bridge);
}

static guint32 add_method(JfrNames *names, const JfrValues *values)
{
    JvmMethod method = {.class_signature = class_name_of(names, jfr_number(values, JFR_TYPE)),
                        .name = jfr_text(names->constants, values, JFR_NAME),
                        .descriptor = jfr_text(names->constants, values, JFR_DESCRIPTOR)};
    MethodId id = GPOINTER_TO_UINT(g_hash_table_lookup(names->methods, &method));
    if (!id) {
        id = spell_method(names, method, (jfr_number(values, JFR_MODIFIERS) & ACC_BRIDGE) != 0);
        g_hash_table_insert(names->methods, g_memdup2(&method, sizeof method),
                            GUINT_TO_POINTER(id));
    }
    return id;
}

static void find_meaning(JfrNames *names, JfrKind kind, JfrConstant *constant,
                         guint32 (*add)(JfrNames *names, const JfrValues *values))
{
    JfrValues values;
    jfr_constant_values(names->constants, kind, constant, &values);
    constant->meaning = add(names, &values) + 1;
}

ThreadId jfr_names_thread(JfrNames *names, guint64 key)
{
    JfrConstant *thread = jfr_constant(names->constants, JFR_THREAD, key);
    if (thread && !thread->meaning)
        find_meaning(names, JFR_THREAD, thread, add_thread);
    return thread ? thread->meaning - 1
                  : thread_with_id(names, ID_OF_NO_THREAD, "(unknown thread)", 0);
}

TypeId jfr_names_type(JfrNames *names, guint64 key)
{
    JfrConstant *class = jfr_constant(names->constants, JFR_CLASS, key);
    if (class && !class->meaning)
        find_meaning(names, JFR_CLASS, class, add_type);
    return class ? class->meaning - 1 : TYPE_UNKNOWN;
}

MethodId jfr_names_method(JfrNames *names, guint64 key)
{
    JfrConstant *method = jfr_constant(names->constants, JFR_METHOD, key);
    if (method && !method->meaning)
        find_meaning(names, JFR_METHOD, method, add_method);
    return method ? method->meaning - 1 : METHOD_UNRESOLVED;
}

static const char *kind_of_frame(JfrNames *names, const JfrValues *frame)
{
    guint64 key = jfr_number(frame, JFR_TYPE);
    if (key >= KEPT_FRAME_KINDS)
        return jfr_text(names->constants, frame, JFR_TYPE);
    if (!names->frame_kinds[key])
        names->frame_kinds[key] = jfr_text(names->constants, frame, JFR_TYPE);
    return names->frame_kinds[key];
}

static const RecentMethod *method_of_frame(JfrNames *names, const JfrValues *frame)
{
    guint64 key = jfr_number(frame, JFR_ITS_METHOD);
    RecentMethod *recent =
        &names->recent[key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> (64 - RECENT_METHOD_BITS)];
    if (recent->key != key || !recent->id) {
        MethodId id = jfr_names_method(names, key);
        const Method *method = symbols_method(names->profile->symbols, id);
        *recent = (RecentMethod){key, id, method->jvm != NULL, method->origin == METHOD_NATIVE};
    }
    return recent;
}

static FramePlace place_of(JfrNames *names, const JfrValues *frame, const RecentMethod *method)
{
    const char *kind = kind_of_frame(names, frame);
    guint64 offset = jfr_number(frame, JFR_OFFSET);
    gboolean has_offset = method->is_java && kind != names->native_kind && offset < LONGEST_CODE &&
                          frame->type->by_role[JFR_OFFSET];
    return (FramePlace){.offset = has_offset ? (guint32)offset : 0,
                        .has_offset = has_offset,
                        .is_inlined = kind == names->inlined_kind,
                        .is_native = method->is_native};
}

static Stack decode_stack(JfrNames *names, const JfrConstant *constant)
{
    JfrValues values;
    jfr_constant_values(names->constants, JFR_STACK, constant, &values);
    ByteCursor in = jfr_field_bytes(&values, JFR_FRAMES, JFR_AS_ARRAY);
    guint64 count = jfr_take_number(&in);
    count = MIN(count, MIN(bytes_left(in), MOST_KEPT_FRAMES));
    gboolean is_cut = jfr_number(&values, JFR_TRUNCATED) || count == MOST_KEPT_FRAMES;
    Stack stack = {constant, names->frames->len, (guint)count + (is_cut ? 1 : 0)};
    MethodId *frames = dense_reserve(names->frames, stack.first + stack.depth + 1);
    FramePlace *places = dense_reserve(names->places, stack.first + stack.depth + 1);
    guint at = stack.first;
    for (JfrValues frame; count > 0; count--, at++) {
        jfr_take_values(&in, values.type->by_role[JFR_FRAMES]->type, &frame);
        const RecentMethod *method = method_of_frame(names, &frame);
        frames[at] = method->id;
        places[at] = place_of(names, &frame, method);
    }
    /* It is past the stack's depth unless that is cut. */
    frames[at] = METHOD_CUT;
    places[at] = (FramePlace){0};
    return stack;
}

gboolean jfr_names_stack(JfrNames *names, guint64 key, StackEvent *event)
{
    JfrConstant *constant = jfr_constant(names->constants, JFR_STACK, key);
    if (!constant)
        return FALSE;
    guint place = constant->meaning - 1;
    if (place >= names->stacks->len ||
        g_array_index(names->stacks, Stack, place).constant != constant) {
        if (names->frames->len > MOST_KEPT_FRAMES)
            forget_stacks(names);
        Stack decoded = decode_stack(names, constant);
        place = names->stacks->len;
        constant->meaning = g_array_append_val(names->stacks, decoded)->len;
    }
    const Stack *stack = &g_array_index(names->stacks, Stack, place);
    event->frames = &g_array_index(names->frames, MethodId, stack->first);
    event->places = &g_array_index(names->places, FramePlace, stack->first);
    event->depth = stack->depth;
    return TRUE;
}
