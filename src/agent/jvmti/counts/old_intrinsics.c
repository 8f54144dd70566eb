#include "agent/jvmti/counts/old_intrinsics.h"

#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/vm_structs.h"

#include <stdatomic.h>
#include <string.h>

static atomic_bool is_on;
static VmField intrinsic_id;

/* A method's id points to the address of the VM's Method. */
static bool is_intrinsic(jmethodID id)
{
    const uint8_t *method = *(const uint8_t *const *)id;
    return method && method[intrinsic_id.offset] != 0;
}

/* Asking for a class's methods makes their ids, which on Java 8 takes longer the more there are. */
static bool may_have_intrinsics(jclass class)
{
    static const char *const homes[] = {"Ljava/lang/",
                                        "Ljava/math/BigInteger;",
                                        "Ljava/nio/Buffer;",
                                        "Ljava/util/Arrays;",
                                        "Ljava/util/zip/",
                                        "Lsun/misc/Unsafe;",
                                        "Lsun/nio/cs/ISO_8859_1",
                                        "Lsun/security/provider/SHA",
                                        "Lsun/security/provider/DigestBase;",
                                        "Lcom/sun/crypto/provider/"};
    char *signature = vm_class_signature(class);
    bool may = false;
    for (size_t i = 0; signature && i < sizeof homes / sizeof *homes; i++)
        may |= strncmp(signature, homes[i], strlen(homes[i])) == 0;
    vm_free(signature);
    return may;
}

static void mark_methods(JNIEnv *jni, jclass class)
{
    jint count = 0;
    jmethodID *ids = NULL;
    if (!may_have_intrinsics(class) || !JVMTI(GetClassMethods, class, &count, &ids))
        return;
    for (jint i = 0; i < count; i++) {
        jboolean is_native = JNI_FALSE;
        if (!is_intrinsic(ids[i]) || !JVMTI(IsMethodNative, ids[i], &is_native) || is_native)
            continue;
        VmMethod method;
        if (vm_describe_method(ids[i], &method) && counted_wants(&method.names))
            counted_mark_inexact(counted_add(&method.names, method.is_bridge), INEXACT_INTRINSIC);
        vm_method_clear(jni, &method);
    }
    vm_free(ids);
}

void old_intrinsics_on_class_prepare(JNIEnv *jni, jclass class)
{
    if (!is_on || !vm_enter_callback())
        return;
    mark_methods(jni, class);
    vm_leave_callback();
}

void old_intrinsics_begin(JNIEnv *jni)
{
    is_on = vm.java_version == 8 && counted_may_want_class(true) &&
            vm_structs_find("Method", "_intrinsic_id", &intrinsic_id);
    if (!is_on)
        return;
    vm_listen(JVMTI_EVENT_CLASS_PREPARE, true);
    VmClasses loaded = vm_loaded_classes(jni);
    for (jint i = 0; i < loaded.count; i++)
        mark_methods(jni, loaded.classes[i]);
    vm_classes_clear(jni, &loaded);
}

void old_intrinsics_end(void)
{
    is_on = false;
}
