#include "agent/jvmti/probes/probe_choice.h"

static bool is_method(const ClassFile *file, const ClassMethod *method, const char *class,
                      const char *name)
{
    return bytes_equal(file->name, class) && bytes_equal(method->name, name);
}

/* Such a method enters on a carrier's stack and leaves on a virtual thread's, or the other way. */
static bool spans_a_mount(const ClassFile *file, const ClassMethod *method)
{
    bool is_of_virtual_thread = bytes_equal(file->name, "java/lang/VirtualThread");
    return bytes_equal(file->name, "jdk/internal/vm/Continuation") ||
           (bytes_start_with(file->name, "java/lang/VirtualThread$VThreadContinuation") &&
            (bytes_equal(method->name, "run") || bytes_start_with(method->name, "lambda$"))) ||
           (is_of_virtual_thread &&
            (bytes_equal(method->name, "run") || bytes_equal(method->name, "mount") ||
             bytes_equal(method->name, "unmount")));
}

InexactReason probe_choice_obstacle(const ClassFile *file, const ClassMethod *method, Probes probes)
{
    if (method->access & ACCESS_NATIVE)
        return INEXACT_NATIVE;
    /* The VM relies on this one being empty. */
    if (is_method(file, method, "java/lang/Object", "<init>"))
        return INEXACT_INTRINSIC;
    /* The collector queues an object to be finalised unless this method is only a return. */
    if (bytes_equal(method->name, "finalize") && bytes_equal(method->descriptor, "()V") &&
        bytes_left(method->instructions) == 1)
        return INEXACT_REFUSED;
    return probes == PROBES_TIME && spans_a_mount(file, method) ? INEXACT_REFUSED : INEXACT_NOT;
}

void probe_choice_add_throws(ClassFile *file)
{
    for (uint32_t i = 0; i < file->method_count; i++) {
        ClassMethod *method = &file->methods[i];
        if (method->code_attribute.next)
            method->probes |= PROBES_THROWS;
        if (is_method(file, method, "java/lang/Throwable", "<init>"))
            method->probes |= PROBES_MADE;
        if (is_method(file, method, "java/lang/Thread", "dispatchUncaughtException"))
            method->probes |= PROBES_UNCAUGHT;
    }
}
