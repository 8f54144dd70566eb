#include "agent/jvmti/probes/injection.h"

#include "agent/core/os/message.h"
#include "agent/core/status.h"
#include "agent/jvmti/calls/timing.h"
#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "agent/jvmti/counts/old_intrinsics.h"
#include "agent/jvmti/probes/class_hook.h"
#include "agent/jvmti/probes/probe_threads.h"
#include "agent/jvmti/probes/throws.h"

#include <stdlib.h>

enum {
    OLDEST_JAVA = 8, /* ART, which takes no class files, says 1 */
    FIRST_WITH_MODULES = 9,
    /* Java 8 goes through all loaded classes for each one that it defines again, with the program
     * stopped. Thousands at once would stop it for many seconds. */
    CLASSES_IN_A_STEP = 16,
};

bool injection_is_possible(void)
{
    return vm.java_version >= OLDEST_JAVA;
}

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

static void JNICALL on_hit(JNIEnv *jni, jclass owner, jlong thread_id, jint counter)
{
    (void)jni;
    (void)owner;
    counter_pages_miss(thread_id, (uint32_t)counter);
}

static bool find_places(JNIEnv *jni, jfieldID thread_id_field, CounterPlaces *places)
{
    JdkNames jdk = counter_class_jdk_names(vm.java_version);
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jclass unsafe = thread ? JNI(FindClass, jdk.unsafe_class) : NULL;
    jfieldID instance = unsafe ? JNI(GetStaticFieldID, unsafe, "theUnsafe", jdk.unsafe_type) : NULL;
    jmethodID offset_of =
        instance ? JNI(GetMethodID, unsafe, "objectFieldOffset", "(Ljava/lang/reflect/Field;)J")
                 : NULL;
    jobject field = offset_of ? JNI(ToReflectedField, thread, thread_id_field, JNI_FALSE) : NULL;
    if (vm_has_thrown(jni))
        return false;
    jobject the_unsafe = JNI(GetStaticObjectField, unsafe, instance);
    *places =
        (CounterPlaces){.jdk = jdk,
                        .id_offset = (uint64_t)JNI(CallLongMethod, the_unsafe, offset_of, field),
                        .rows = (uintptr_t)counter_pages_rows(),
                        .table = (uintptr_t)counter_pages_table(),
                        .no_page = (uintptr_t)&no_counter_page};
    return !vm_has_thrown(jni) && places->rows && places->table && timing_find_places(places);
}

/* Looking a method up initialises its class, which must be over before any code is counted. */
static jclass define(JNIEnv *jni, const CounterPlaces *places,
                     void (*make)(const CounterPlaces *places, Buffer *out), MemberName method)
{
    Buffer file = {0};
    make(places, &file);
    jclass class = file.has_failed
                       ? NULL
                       : JNI(DefineClass, NULL, NULL, (const jbyte *)file.bytes, (jsize)file.size);
    free(file.bytes);
    if (class)
        JNI(GetStaticMethodID, class, method.name, method.descriptor);
    return vm_has_thrown(jni) ? NULL : class;
}

static void bind_natives(JNIEnv *jni, jclass holder)
{
    void *const functions[PROBE_COUNT] = {
        [PROBE_HIT] = (void *)on_hit,       [PROBE_ENTER] = (void *)on_enter,
        [PROBE_LEAVE] = (void *)on_leave,   [PROBE_SETTLE] = (void *)on_settle,
        [PROBE_UNWIND] = (void *)on_unwind, [PROBE_THROWN] = (void *)on_thrown,
        [PROBE_MADE] = (void *)on_made,     [PROBE_CAUGHT] = (void *)on_caught,
    };
    JNINativeMethod natives[PROBE_COUNT];
    for (Probe probe = 0; probe < PROBE_COUNT; probe++)
        natives[probe] =
            (JNINativeMethod){.name = (char *)native_probe_names[probe].name,
                              .signature = (char *)native_probe_names[probe].descriptor,
                              .fnPtr = functions[probe]};
    JNI(RegisterNatives, holder, natives, PROBE_COUNT);
}

static bool define_counter_class(JNIEnv *jni, jfieldID thread_id_field)
{
    CounterPlaces places;
    if (!find_places(jni, thread_id_field, &places))
        return false;
    jclass holder = define(jni, &places, counter_class_make_miss, native_probe_names[PROBE_HIT]);
    jclass counter = define(jni, &places, counter_class_make, probe_names[PROBE_HIT]);
    if (!holder || !counter)
        return false;
    bind_natives(jni, holder);
    return !vm_has_thrown(jni) &&
           (vm.java_version < FIRST_WITH_MODULES ||
            JVMTI(AddModuleReads, JNI(GetModule, counter), JNI(GetModule, holder)));
}

static void say_not_restored(JNIEnv *jni, jclass refused)
{
    (void)jni;
    char *signature = vm_class_signature(refused);
    agent_say("the VM would not restore %s, which keeps its probes", signature ? signature : "");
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
           class_hook_wants_loaded(jni, class, signature);
}

static void retransform_loaded(JNIEnv *jni, Choice choice, bool may_take_steps)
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
                class_hook_note_refusal(jni, class);
        }
        vm_free(signature);
    }
    jint step = may_take_steps && vm.java_version == OLDEST_JAVA ? CLASSES_IN_A_STEP : chosen;
    for (jint done = 0; done < chosen; done += step)
        retransform(jni, loaded.classes + done, step < chosen - done ? step : chosen - done,
                    choice == THOSE_REWRITTEN ? say_not_restored : class_hook_note_refusal);
    vm_classes_clear(jni, &loaded);
}

bool injection_define_probes(JNIEnv *jni)
{
    static bool is_defined;
    jfieldID thread_id_field = probe_threads_begin(jni);
    is_defined = !vm_has_thrown(jni) && (is_defined || define_counter_class(jni, thread_id_field));
    if (!is_defined)
        status_fail("the VM refused jitwick's helper class, which rewritten code calls", 0);
    return is_defined;
}

void injection_begin(JNIEnv *jni, EventSet events)
{
    if (!claim_retransform() || !class_hook_begin(jni, events) ||
        !vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true)) {
        status_fail("the VM does not allow rewriting classes", 0);
        return;
    }
    /* Calls are recorded from the first probe on, so all must get theirs at the same moment. */
    bool has_calls = events & (EVENT_COUNTS | EVENT_CALLS);
    retransform_loaded(jni, ALL_WANTED, !has_calls);
    /* A second pass catches the classes that were being loaded as the hook was set. */
    retransform_loaded(jni, THOSE_MISSED, !has_calls);
    if (has_calls)
        old_intrinsics_begin(jni);
}

void injection_end(JNIEnv *jni)
{
    old_intrinsics_end();
    /* The hook changes nothing now. But without one, Java 21 forgets the first bytes of a class,
     * which class_hook.c needs it to keep. */
    retransform_loaded(jni, THOSE_REWRITTEN, true);
    vm_listen(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
}
