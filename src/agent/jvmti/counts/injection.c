#include "agent/jvmti/counts/injection.h"

#include "agent/core/os/message.h"
#include "agent/core/status.h"
#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/counts/class_hook.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "agent/jvmti/counts/old_intrinsics.h"

enum {
    OLDEST_JAVA = 8, /* ART, which takes no class files, says 1 */
    FIRST_WITH_MODULES = 9,
};

static jfieldID thread_id_field;

static bool claim_retransform(void)
{
    return vm_add(&(jvmtiCapabilities){.can_retransform_classes = 1});
}

bool injection_prepare(void)
{
    /* Java 8 gives up its class archive if this is claimed before it has started, and under
     * -Xshare:on it exits. So that waits for injection_begin. */
    return vm.java_version == OLDEST_JAVA || (vm.java_version > OLDEST_JAVA && claim_retransform());
}

static void JNICALL miss(JNIEnv *jni, jclass owner, jlong thread_id, jint counter)
{
    (void)jni;
    (void)owner;
    counter_pages_miss(thread_id, (uint32_t)counter);
}

static bool find_places(JNIEnv *jni, CounterPlaces *places)
{
    JdkNames jdk = counter_class_jdk_names(vm.java_version);
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jclass unsafe = thread ? JNI(FindClass, jdk.unsafe_class) : NULL;
    jfieldID instance = unsafe ? JNI(GetStaticFieldID, unsafe, "theUnsafe", jdk.unsafe_type) : NULL;
    jmethodID offset_of =
        instance ? JNI(GetMethodID, unsafe, "objectFieldOffset", "(Ljava/lang/reflect/Field;)J")
                 : NULL;
    thread_id_field = offset_of ? JNI(GetFieldID, thread, "tid", "J") : NULL;
    jobject field =
        thread_id_field ? JNI(ToReflectedField, thread, thread_id_field, JNI_FALSE) : NULL;
    if (vm_has_thrown(jni))
        return false;
    jobject the_unsafe = JNI(GetStaticObjectField, unsafe, instance);
    *places =
        (CounterPlaces){.jdk = jdk,
                        .id_offset = (uint64_t)JNI(CallLongMethod, the_unsafe, offset_of, field),
                        .rows = (uintptr_t)counter_pages_rows(),
                        .table = (uintptr_t)counter_pages_table(),
                        .no_page = (uintptr_t)&no_counter_page};
    return !vm_has_thrown(jni) && places->rows && places->table;
}

/* Looking a method up initialises its class, which must be over before any code is counted. */
static jclass define(JNIEnv *jni, const uint8_t *bytes, size_t size, const char *method,
                     const char *descriptor)
{
    jclass class = JNI(DefineClass, NULL, NULL, (const jbyte *)bytes, (jsize)size);
    if (class)
        JNI(GetStaticMethodID, class, method, descriptor);
    return vm_has_thrown(jni) ? NULL : class;
}

static bool define_counter_class(JNIEnv *jni)
{
    CounterPlaces places;
    if (!find_places(jni, &places))
        return false;
    uint8_t bytes[COUNTER_CLASS_MOST_BYTES];
    jclass holder = define(jni, bytes, counter_class_make_miss(&places, bytes), COUNTER_MISS,
                           COUNTER_MISS_DESCRIPTOR);
    jclass counter = define(jni, bytes, counter_class_make(&places, bytes), COUNTER_METHOD, "(I)V");
    if (!holder || !counter)
        return false;
    JNINativeMethod native = {COUNTER_MISS, COUNTER_MISS_DESCRIPTOR, (void *)miss};
    JNI(RegisterNatives, holder, &native, 1);
    return !vm_has_thrown(jni) &&
           (vm.java_version < FIRST_WITH_MODULES ||
            JVMTI(AddModuleReads, JNI(GetModule, counter), JNI(GetModule, holder)));
}

/* A class that the VM cannot link has no methods to list, and none that can run. */
static void list_as_refused(JNIEnv *jni, jclass refused)
{
    jint count = 0;
    jmethodID *ids = NULL;
    JVMTI(GetClassMethods, refused, &count, &ids);
    for (jint i = 0; i < count; i++) {
        VmMethod method;
        if (vm_describe_method(ids[i], &method) && counted_wants(&method.names))
            counted_mark_inexact(counted_add(&method.names, method.is_bridge), INEXACT_REFUSED);
        vm_method_clear(jni, &method);
    }
    vm_free(ids);
}

static void say_not_restored(JNIEnv *jni, jclass refused)
{
    (void)jni;
    char *signature = vm_class_signature(refused);
    agent_say("the VM would not restore %s, which keeps its counters", signature ? signature : "");
    vm_free(signature);
}

/* The VM takes all or none, so a refusal is tracked down by halves. */
static void retransform(JNIEnv *jni, const jclass *classes, jint count,
                        void (*on_refusal)(JNIEnv *jni, jclass refused))
{
    if (count == 0 || JVMTI(RetransformClasses, count, classes))
        return;
    if (count == 1) {
        on_refusal(jni, *classes);
        return;
    }
    retransform(jni, classes, count / 2, on_refusal);
    retransform(jni, classes + count / 2, count - count / 2, on_refusal);
}

typedef enum {
    ALL_WANTED,
    THOSE_MISSED,
    THOSE_REWRITTEN,
} Choice;

/* Such as the glue around a lambda. Its name ends in a number, after a dot or, up to Java 14, a
 * slash. Java 8 says that it can rewrite one, and then crashes. */
static bool is_hidden(const char *signature)
{
    const char *last = strrchr(signature, '/');
    return strchr(signature, '.') || (last && last[1 + strspn(last + 1, "0123456789")] == ';');
}

static bool is_chosen(JNIEnv *jni, jclass class, const char *signature, Choice choice)
{
    ClassFate fate = class_hook_fate(signature);
    if (*signature != 'L' || is_hidden(signature) || class_hook_is_ours(signature))
        return false;
    if (choice == THOSE_REWRITTEN)
        return fate == CLASS_REWRITTEN;
    return (choice == ALL_WANTED || fate == CLASS_UNSEEN) &&
           counted_may_want_class(vm_class_is_of_jdk(jni, class, signature));
}

static void retransform_loaded(JNIEnv *jni, Choice choice)
{
    VmClasses loaded = vm_loaded_classes(jni);
    jint chosen = 0;
    for (jint i = 0; i < loaded.count; i++) {
        jclass class = loaded.classes[i];
        char *signature = vm_class_signature(class);
        jboolean is_modifiable = JNI_FALSE;
        if (signature && is_chosen(jni, class, signature, choice)) {
            JVMTI(IsModifiableClass, class, &is_modifiable);
            if (is_modifiable)
                loaded.classes[chosen++] = class;
            else
                list_as_refused(jni, class);
        }
        vm_free(signature);
    }
    retransform(jni, loaded.classes, chosen,
                choice == THOSE_REWRITTEN ? say_not_restored : list_as_refused);
    vm_classes_clear(jni, &loaded);
}

void injection_begin(JNIEnv *jni)
{
    static bool has_counter_class;
    has_counter_class = has_counter_class || define_counter_class(jni);
    if (!has_counter_class || !claim_retransform() || !class_hook_begin(jni) ||
        !vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true)) {
        status_fail("the VM did not take the class that counts calls", 0);
        return;
    }
    retransform_loaded(jni, ALL_WANTED);
    /* Those that were past the hook when it was set, but not loaded yet. */
    retransform_loaded(jni, THOSE_MISSED);
    old_intrinsics_begin(jni);
}

void injection_ignore_thread(JNIEnv *jni)
{
    jthread thread;
    if (!thread_id_field || !JVMTI(GetCurrentThread, &thread))
        return;
    counter_pages_ignore_row(JNI(GetLongField, thread, thread_id_field));
    JNI(DeleteLocalRef, thread);
}

void injection_end(JNIEnv *jni)
{
    old_intrinsics_end();
    vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
    retransform_loaded(jni, THOSE_REWRITTEN);
}
