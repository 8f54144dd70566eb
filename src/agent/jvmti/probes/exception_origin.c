#include "agent/jvmti/probes/exception_origin.h"

#include "agent/jvmti/classes/class_file.h"
#include "agent/jvmti/classes/opcodes.h"
#include "agent/jvmti/probes/probe_stack.h"

#include <string.h>

enum {
    FRAMES_AT_A_TIME = 8,
    NATIVE_LOCATION = -1,
};

typedef enum {
    BY_THE_VM,
    BY_JAVA,
    BY_A_SUBCLASS, /* as super() or this(), so the next frame has the answer */
} Maker;

static jclass linkage_error;

bool exception_origin_begin(JNIEnv *jni)
{
    jclass found = linkage_error ? NULL : JNI(FindClass, "java/lang/LinkageError");
    if (found)
        linkage_error = JNI(NewGlobalRef, found);
    return !vm_has_thrown(jni) && linkage_error;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_method(const JvmMethod *method, const char *class, const char *descriptor)
{
    return strcmp(method->class_signature, class) == 0 &&
           (!descriptor || strcmp(method->descriptor, descriptor) == 0);
}

/* Whether a constant of `caller` is a constructor of that class. This copies the whole pool. */
static bool names_constructor(jclass caller, uint32_t constant, const char *signature)
{
    jint count = 0;
    jint size = 0;
    unsigned char *bytes = NULL;
    ClassFile pool = {0};
    bool names_it = true;
    if (JVMTI(GetConstantPool, caller, &count, &size, &bytes) &&
        class_file_parse_constants(&pool, (uint32_t)count, bytes_of(bytes, (size_t)size))) {
        MethodReference callee = class_file_method_reference(&pool, constant);
        size_t length = strlen(signature) - strlen("L;");
        names_it = bytes_equal(callee.name, "<init>") && bytes_left(callee.owner) == length &&
                   memcmp(callee.owner.next, signature + 1, length) == 0;
    }
    class_file_clear(&pool);
    vm_free(bytes);
    return names_it;
}

/* The VM has two reasons of its own to construct an exception at an invokespecial. It may fail to
 * link the callee. And in code for Java 10 or earlier, the callee may be a private method of null.
 */
static bool may_be_of_vm(JNIEnv *jni, jthrowable exception, const JvmMethod *constructor)
{
    return is_method(constructor, "Ljava/lang/NullPointerException;", "()V") ||
           (starts_with(constructor->class_signature, "Ljava/lang/") &&
            JNI(IsInstanceOf, exception, linkage_error));
}

static bool calls_constructor(jvmtiFrameInfo frame, jclass caller, const JvmMethod *constructor,
                              bool is_in_doubt)
{
    jint size = 0;
    unsigned char *code = NULL;
    bool calls = JVMTI(GetBytecodes, frame.method, &size, &code) && frame.location > 0 &&
                 frame.location + 2 < size && code[frame.location] == OP_INVOKESPECIAL;
    if (calls && is_in_doubt)
        calls = names_constructor(
            caller, (uint32_t)code[frame.location + 1] << 8 | code[frame.location + 2],
            constructor->class_signature);
    vm_free(code);
    return calls;
}

/* `frame` runs `method`, and has led to `constructor`. */
static Maker find_maker(JNIEnv *jni, jthrowable exception, jvmtiFrameInfo frame,
                        const VmMethod *method, const JvmMethod *constructor)
{
    /* Reflection constructs in a native method, which also wraps what that constructor throws. */
    if (frame.location == NATIVE_LOCATION)
        return strcmp(method->names.name, "newInstance0") == 0 &&
                       !is_method(constructor, "Ljava/lang/reflect/InvocationTargetException;",
                                  NULL)
                   ? BY_JAVA
                   : BY_THE_VM;
    /* So does a method handle, in a method of this name. */
    if (starts_with(method->names.class_signature, "Ljava/lang/invoke/") &&
        starts_with(method->names.name, "newInvokeSpecial"))
        return BY_JAVA;
    bool may_be_super =
        strcmp(method->names.name, "<init>") == 0 && JNI(IsInstanceOf, exception, method->owner);
    bool is_in_doubt = !may_be_super && may_be_of_vm(jni, exception, constructor);
    if (!calls_constructor(frame, method->owner, constructor, is_in_doubt))
        return BY_THE_VM;
    return may_be_super ? BY_A_SUBCLASS : BY_JAVA;
}

/* The first frame is Throwable's constructor. Returns the last one that it has looked at. */
static jint follow_constructors(JNIEnv *jni, jthrowable exception, const ProbeStack *stack,
                                Maker *maker)
{
    VmMethod constructor = {0};
    jint last = 0;
    bool is_known = stack->count > 0 && vm_describe_method(stack->frames[0].method, &constructor);
    for (*maker = BY_A_SUBCLASS; is_known && *maker == BY_A_SUBCLASS && last + 1 < stack->count;) {
        VmMethod method;
        jvmtiFrameInfo frame = stack->frames[++last];
        is_known = vm_describe_method(frame.method, &method);
        *maker =
            is_known ? find_maker(jni, exception, frame, &method, &constructor.names) : BY_JAVA;
        vm_method_clear(jni, &constructor);
        constructor = method;
    }
    vm_method_clear(jni, &constructor);
    return last;
}

jint exception_origin_find(JNIEnv *jni, jthrowable exception)
{
    for (jint most = FRAMES_AT_A_TIME;; most *= 4) {
        ProbeStack stack;
        probe_stack_take(&stack, PROBE_FRAMES, most);
        Maker maker;
        jint last = follow_constructors(jni, exception, &stack, &maker);
        probe_stack_clear(&stack);
        if (maker != BY_A_SUBCLASS || stack.count < most)
            return maker == BY_THE_VM ? PROBE_FRAMES + last : NOT_THROWN;
    }
}
