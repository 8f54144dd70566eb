#include "agent/jvmti/probes/exception_origin.h"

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

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_method(const JvmMethod *method, const char *class, const char *descriptor)
{
    return strcmp(method->class_signature, class) == 0 &&
           (!descriptor || strcmp(method->descriptor, descriptor) == 0);
}

/* Up to Java 10 a private method is called by invokespecial too, and the VM answers a null receiver
 * with the constructor that takes nothing. Java code that calls that one has a dup just before. */
static bool calls_constructor(jvmtiFrameInfo frame, const JvmMethod *constructor, bool may_be_super)
{
    jint size = 0;
    unsigned char *code = NULL;
    bool calls = JVMTI(GetBytecodes, frame.method, &size, &code) && frame.location > 0 &&
                 frame.location < size && code[frame.location] == OP_INVOKESPECIAL;
    if (calls && !may_be_super && is_method(constructor, "Ljava/lang/NullPointerException;", "()V"))
        calls = code[frame.location - 1] == OP_DUP;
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
    if (!calls_constructor(frame, constructor, may_be_super))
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
