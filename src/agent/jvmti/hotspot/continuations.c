#include "agent/jvmti/hotspot/continuations.h"

#include "agent/jvmti/hotspot/layout.h"
#include "agent/jvmti/hotspot/methods.h"
#include "agent/jvmti/hotspot/peek.h"

#include <stdatomic.h>

enum {
    FIRST_JAVA_WITH_CONTINUATIONS = 21,
    FIELD_ID_SHIFT = 2, /* the id of an instance's field is its offset, above two marks */
    /* Generational ZGC keeps an address above its colours. One of four bits is set, and the address
     * starts just past it. */
    Z_FIRST_REMAPPED_BIT = 12,
    Z_REMAPPED_BITS = 0xf,
};

typedef struct {
    bool is_compressed;
    bool is_coloured;
    uintptr_t base;
    int shift;
} References;

static struct {
    References references;
    size_t tail, parent, size, sp, bottom;
    jmethodID of_chunk;
    jmethodID enter;
    jmethodID yield;
    VmField method_code;
} known;

static atomic_flag is_claimed = ATOMIC_FLAG_INIT;
static atomic_bool is_known;

jclass continuations_find_class(JNIEnv *jni, const char *name)
{
    jclass (*find)(JNIEnv * jni, const char *name) = NULL;
    if (vm.java_version >= FIRST_JAVA_WITH_CONTINUATIONS)
        *(void **)&find = vm_symbol("JVM_FindClassFromBootLoader");
    jclass class = find ? find(jni, name) : NULL;
    jint status = 0;
    if (class && JVMTI(GetClassStatus, class, &status) && (status & JVMTI_CLASS_STATUS_INITIALIZED))
        return class;
    if (class)
        JNI(DeleteLocalRef, class);
    return NULL;
}

static bool is_on(const char *flag)
{
    const bool *value = vm_structs_flag(flag).value;
    return value && *value;
}

static bool learn_references(References *references)
{
    VmField base, shift;
    if (!(vm_structs_find("CompressedOops", "_base", &base) ||
          vm_structs_find("CompressedOops", "_narrow_oop._base", &base)) ||
        !(vm_structs_find("CompressedOops", "_shift", &shift) ||
          vm_structs_find("CompressedOops", "_narrow_oop._shift", &shift)))
        return false;
    /* Java 24 dropped the older ZGC, and later the option. */
    bool is_generational = is_on("ZGenerational") || !vm_structs_flag("ZGenerational").value;
    *references = (References){.is_compressed = is_on("UseCompressedOops"),
                               .is_coloured = is_on("UseZGC") && is_generational,
                               .base = *(const uintptr_t *)base.address,
                               .shift = *(const int *)shift.address};
    return true;
}

static bool learn_field(JNIEnv *jni, jclass class, const char *name, const char *type,
                        size_t *offset)
{
    *offset = (uintptr_t)JNI(GetFieldID, class, name, type) >> FIELD_ID_SHIFT;
    return !vm_has_thrown(jni);
}

static bool learn(JNIEnv *jni, jclass continuation, jclass chunk)
{
    const char *chunk_type = "Ljdk/internal/vm/StackChunk;";
    known.enter =
        JNI(GetStaticMethodID, continuation, "enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V");
    if (vm_has_thrown(jni))
        return false;
    known.yield = JNI(GetMethodID, continuation, "yield0",
                      "(Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;)Z");
    if (vm_has_thrown(jni))
        return false;
    known.of_chunk = JNI(GetMethodID, chunk, "isEmpty", "()Z");
    return !vm_has_thrown(jni) && learn_field(jni, continuation, "tail", chunk_type, &known.tail) &&
           learn_field(jni, chunk, "parent", chunk_type, &known.parent) &&
           learn_field(jni, chunk, "size", "I", &known.size) &&
           learn_field(jni, chunk, "sp", "I", &known.sp) &&
           learn_field(jni, chunk, "bottom", "I", &known.bottom) &&
           vm_structs_find("Method", "_code", &known.method_code) &&
           learn_references(&known.references);
}

void continuations_notice(JNIEnv *jni)
{
    jclass continuation =
        is_known ? NULL : continuations_find_class(jni, "jdk/internal/vm/Continuation");
    if (!continuation)
        return;
    jclass chunk = continuations_find_class(jni, "jdk/internal/vm/StackChunk");
    if (chunk && !atomic_flag_test_and_set(&is_claimed))
        is_known = learn(jni, continuation, chunk);
    JNI(DeleteLocalRef, chunk);
    JNI(DeleteLocalRef, continuation);
}

Blob continuation_entry_code(void)
{
    uintptr_t header = is_known ? peek_field(method_of_id(known.enter), &known.method_code) : 0;
    return header ? code_find_by_header(header) : (Blob){.kind = BLOB_NONE};
}

bool continuation_yields_in(uintptr_t method)
{
    return method == method_of_id(known.yield);
}

static uintptr_t peek_reference(uintptr_t field)
{
    const References *references = &known.references;
    if (references->is_compressed) {
        uintptr_t narrow = (uint32_t)peek_int(field);
        return narrow ? references->base + (narrow << references->shift) : 0;
    }
    uintptr_t wide = peek_word(field);
    int remapped = (int)(wide >> Z_FIRST_REMAPPED_BIT & Z_REMAPPED_BITS);
    return references->is_coloured ? wide >> (Z_FIRST_REMAPPED_BIT + __builtin_ffs(remapped))
                                   : wide;
}

uintptr_t continuation_last_chunk(uintptr_t continuation)
{
    return peek_reference(continuation + known.tail);
}

bool continuation_read_chunk(uintptr_t object, StackChunk *chunk)
{
    /* The frames follow the fields. The lowest bits of an instance's size are marks. */
    uintptr_t class = method_class(method_of_id(known.of_chunk));
    uintptr_t start = object + (peek_field(class, &layout.class.instance_size) & -sizeof object);
    int32_t sp = peek_int(object + known.sp);
    int32_t bottom = peek_int(object + known.bottom);
    *chunk = (StackChunk){.sp = start + (size_t)sp * sizeof object,
                          .end = start + (size_t)bottom * sizeof object,
                          .parent = peek_reference(object + known.parent)};
    return sp > 0 && sp <= bottom && bottom <= peek_int(object + known.size);
}
