#include "agent/jvmti/classes/counter_class.h"

#include "agent/jvmti/classes/probe_bodies.h"

#include <stdlib.h>

enum {
    PUBLIC_FINAL = 0x11,
    PUBLIC_STATIC = 0x09,
    PRIVATE_STATIC_FINAL = 0x1a,
    JAVA_5 = 49, /* the last version that needs no stack map */
    FIRST_WITH_PUBLIC_HIDDEN = 13,
    FIRST_WITH_VIRTUAL_THREADS = 19,
};

#define THREAD "Ljava/lang/Thread;"
#define THROWABLE "Ljava/lang/Throwable;"

const MemberName probe_names[PROBE_COUNT] = {
    [PROBE_HIT] = {COUNTER_CLASS, "hit", "(I)V"},
    [PROBE_ENTER] = {COUNTER_CLASS, "enter", "(II)J"},
    [PROBE_LEAVE] = {COUNTER_CLASS, "leave", "(J)V"},
    [PROBE_SETTLE] = {COUNTER_CLASS, "settle", "(JI)V"},
    [PROBE_UNWIND] = {COUNTER_CLASS, "unwind", "(J)V"},
    [PROBE_THROWN] = {COUNTER_CLASS, "thrown", "(" THROWABLE ")V"},
    [PROBE_MADE] = {COUNTER_CLASS, "made", "(" THROWABLE ")V"},
    [PROBE_CAUGHT] = {COUNTER_CLASS, "caught", "(" THROWABLE ")V"},
};

const MemberName native_probe_names[PROBE_COUNT] = {
    [PROBE_HIT] = {COUNTER_MISS_CLASS, "hit", "(JI)V"},
    [PROBE_ENTER] = {COUNTER_MISS_CLASS, "enter", "(" THREAD "II)J"},
    [PROBE_LEAVE] = {COUNTER_MISS_CLASS, "leave", "(" THREAD "J)V"},
    [PROBE_SETTLE] = {COUNTER_MISS_CLASS, "settle", "(" THREAD "JI)V"},
    [PROBE_UNWIND] = {COUNTER_MISS_CLASS, "unwind", "(" THREAD "J)V"},
    [PROBE_THROWN] = {COUNTER_MISS_CLASS, "thrown", "(" THREAD THROWABLE ")V"},
    [PROBE_MADE] = {COUNTER_MISS_CLASS, "made", "(" THREAD THROWABLE ")V"},
    [PROBE_CAUGHT] = {COUNTER_MISS_CLASS, "caught", "(" THREAD THROWABLE ")V"},
};

#define UNSAFE_NAMES(class) \
    .unsafe_class = class, .unsafe_type = "L" class ";", .get_unsafe_descriptor = "()L" class ";"

JdkNames counter_class_jdk_names(int java_version)
{
    if (java_version <= 8)
        return (JdkNames){UNSAFE_NAMES("sun/misc/Unsafe"),
                          .hidden_annotation = "Ljava/lang/invoke/LambdaForm$Hidden;",
                          .no_inlining_annotation = "Ljava/lang/invoke/DontInline;",
                          .current_thread = "currentThread"};
    return (JdkNames){UNSAFE_NAMES("jdk/internal/misc/Unsafe"),
                      .hidden_annotation = java_version < FIRST_WITH_PUBLIC_HIDDEN
                                               ? "Ljava/lang/invoke/LambdaForm$Hidden;"
                                               : "Ljdk/internal/vm/annotation/Hidden;",
                      .no_inlining_annotation = "Ljdk/internal/vm/annotation/DontInline;",
                      .current_thread = java_version < FIRST_WITH_VIRTUAL_THREADS
                                            ? "currentThread"
                                            : "currentCarrierThread"};
}

/* A class that is being made. */
typedef struct {
    const CounterPlaces *places;
    Constants pool;
    Buffer body; /* all that follows the pool */
} NewClass;

static uint32_t class_constant(NewClass *class, const char *name)
{
    return constants_add_class(&class->pool, bytes_of(name, strlen(name)));
}

static void put_text_index(NewClass *class, const char *text)
{
    buffer_add(&class->body, constants_add_text(&class->pool, text), 2);
}

static NewClass begin_class(const CounterPlaces *places, const char *name)
{
    NewClass class = {.places = places, .pool = {.first = 1, .next = 1}};
    buffer_add(&class.body, PUBLIC_FINAL, 2);
    buffer_add(&class.body, class_constant(&class, name), 2);
    buffer_add(&class.body, class_constant(&class, "java/lang/Object"), 2);
    buffer_add(&class.body, 0, 2); /* no interfaces */
    return class;
}

static void end_class(NewClass *class, Buffer *out)
{
    buffer_add(out, CLASS_MAGIC, 4);
    buffer_add(out, JAVA_5, 4);
    buffer_add(out, class->pool.next, 2);
    buffer_add_bytes(out, buffer_contents(&class->pool.entries));
    buffer_add_bytes(out, buffer_contents(&class->body));
    buffer_add(out, 0, 2); /* no attributes */
    out->has_failed |= class->pool.entries.has_failed || class->body.has_failed;
    free(class->pool.entries.bytes);
    free(class->body.bytes);
}

static void put_member(NewClass *class, uint32_t access, MemberName member, uint32_t attributes)
{
    buffer_add(&class->body, access, 2);
    put_text_index(class, member.name);
    put_text_index(class, member.descriptor);
    buffer_add(&class->body, attributes, 2);
}

/* Hidden keeps the method out of stack traces. */
static void put_annotations(NewClass *class, bool may_be_inlined)
{
    const char *types[] = {class->places->jdk.hidden_annotation,
                           class->places->jdk.no_inlining_annotation};
    uint32_t count = may_be_inlined ? 1 : 2;
    put_text_index(class, "RuntimeVisibleAnnotations");
    buffer_add(&class->body, 2 + 4 * count, 4);
    buffer_add(&class->body, count, 2);
    for (uint32_t i = 0; i < count; i++) {
        put_text_index(class, types[i]);
        buffer_add(&class->body, 0, 2); /* with no values */
    }
}

/* Frees the code. With `drops_overflow`, the method returns if it runs out of stack. */
static void put_code(NewClass *class, Assembler *assembler, bool drops_overflow)
{
    Buffer *out = &class->body;
    size_t handler = assembler->code.size;
    if (drops_overflow)
        EMIT(assembler, OP_POP, OP_RETURN);
    put_text_index(class, "Code");
    buffer_add(out, 0, 4);
    size_t start = out->size;
    buffer_add(out, PROBE_MAX_STACK, 2);
    buffer_add(out, PROBE_MAX_LOCALS, 2);
    buffer_add(out, assembler->code.size, 4);
    buffer_add_bytes(out, buffer_contents(&assembler->code));
    buffer_add(out, drops_overflow, 2);
    if (drops_overflow) {
        buffer_add(out, 0, 2);
        buffer_add(out, handler, 2);
        buffer_add(out, handler, 2);
        buffer_add(out, class_constant(class, "java/lang/StackOverflowError"), 2);
    }
    buffer_add(out, 0, 2); /* no attributes */
    buffer_set(out, start - 4, out->size - start, 4);
    out->has_failed |= assembler->code.has_failed;
    free(assembler->code.bytes);
}

static Assembler begin_code(NewClass *class)
{
    return (Assembler){.pool = &class->pool,
                       .unsafe = {COUNTER_CLASS, "U", class->places->jdk.unsafe_type},
                       .unsafe_class = class->places->jdk.unsafe_class};
}

static void put_initialiser(NewClass *class)
{
    const JdkNames *jdk = &class->places->jdk;
    Assembler code = begin_code(class);
    emit_call(&code, OP_INVOKESTATIC,
              (MemberName){jdk->unsafe_class, "getUnsafe", jdk->get_unsafe_descriptor});
    EMIT(&code, OP_PUTSTATIC);
    buffer_add(&code.code, constants_add_member(&class->pool, CONSTANT_FIELD, code.unsafe), 2);
    EMIT(&code, OP_RETURN);
    put_member(class, PUBLIC_STATIC, (MemberName){COUNTER_CLASS, "<clinit>", "()V"}, 1);
    put_code(class, &code, false);
}

/* An overflow in a method's first probe is as if the call itself had overflowed. In any later one
 * it would change what the method does, so it is dropped. The large probes are not inlined: that
 * gains nothing, and would use up the room that the compiler has for inlining the program. */
static void put_probe(NewClass *class, Probe probe)
{
    Assembler code = begin_code(class);
    probe_body_emit(&code, class->places, probe, native_probe_names[probe]);
    put_member(class, PUBLIC_STATIC, probe_names[probe], 2);
    put_annotations(class, probe == PROBE_HIT || probe == PROBE_CAUGHT);
    put_code(class, &code, probe != PROBE_HIT && probe != PROBE_ENTER);
}

void counter_class_make(const CounterPlaces *places, Buffer *out)
{
    NewClass class = begin_class(places, COUNTER_CLASS);
    buffer_add(&class.body, 1, 2);
    put_member(&class, PRIVATE_STATIC_FINAL, begin_code(&class).unsafe, 0);
    buffer_add(&class.body, PROBE_COUNT + 1, 2);
    for (Probe probe = 0; probe < PROBE_COUNT; probe++)
        put_probe(&class, probe);
    put_initialiser(&class);
    end_class(&class, out);
}

void counter_class_make_miss(const CounterPlaces *places, Buffer *out)
{
    NewClass class = begin_class(places, COUNTER_MISS_CLASS);
    buffer_add(&class.body, 0, 2); /* no fields */
    buffer_add(&class.body, PROBE_COUNT, 2);
    for (Probe probe = 0; probe < PROBE_COUNT; probe++) {
        put_member(&class, PUBLIC_STATIC | ACCESS_NATIVE, native_probe_names[probe], 1);
        put_annotations(&class, true);
    }
    end_class(&class, out);
}
