#include "agent/jvmti/probes/class_hook.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"
#include "agent/core/trace/names.h"
#include "agent/jvmti/calls/timing.h"
#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/classes/rewrite.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/naming.h"
#include "agent/jvmti/probes/probe_choice.h"
#include "format/hash.h"

#include <stdio.h>
#include <stdlib.h>

static KeyMap fates;
static EventSet recorded_events;

/* Where a class is being defined. `redefined` is NULL the first time. */
typedef struct {
    JNIEnv *jni;
    jobject loader;
    jclass redefined;
} Definition;

static jclass class_class;
static jmethodID for_name;

/* Class.forName0 is taken where it is known: it is native, so no counted method is called for us.
 */
bool class_hook_begin(JNIEnv *jni, EventSet events)
{
    recorded_events = events;
    key_map_forget_all(&fates);
    jclass found = JNI(FindClass, "java/lang/Class");
    class_class = class_class ? class_class : JNI(NewGlobalRef, found);
    for_name =
        JNI(GetStaticMethodID, class_class, "forName0",
            "(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;");
    if (vm_has_thrown(jni))
        for_name = JNI(GetStaticMethodID, class_class, "forName",
                       "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    return !vm_has_thrown(jni);
}

/* Asks the loader for the counter class now, and the VM remembers the answer. Left to a probe's
 * first call, a loader that refuses would throw into the program, and a rewritten security manager
 * would be asked about its own probes for ever. */
static bool sees_counter_class(Definition where)
{
    JNIEnv *jni = where.jni;
    if (!where.loader)
        return true;
    jstring name = JNI(NewStringUTF, COUNTER_CLASS_NAME);
    jobject found = name ? JNI(CallStaticObjectMethod, class_class, for_name, name, JNI_FALSE,
                               where.loader, where.redefined)
                         : NULL;
    return !vm_has_thrown(jni) && found;
}

static uint64_t key_of_class(const char *signature)
{
    return hash_bytes(signature, strlen(signature), 0) | 1;
}

bool class_hook_is_ours(const char *signature)
{
    return strcmp(signature, "L" COUNTER_CLASS ";") == 0 ||
           strcmp(signature, "L" COUNTER_MISS_CLASS ";") == 0;
}

ClassFate class_hook_fate(const char *signature)
{
    return (ClassFate)key_map_get(&fates, key_of_class(signature)).id;
}

static void note_fate(const char *signature, ClassFate fate)
{
    if (fate > class_hook_fate(signature))
        key_map_put(&fates, key_of_class(signature), (KeyValue){fate});
}

static char *copy_text(ByteCursor text)
{
    char *copy = strndup((const char *)text.next, bytes_left(text));
    if (copy)
        jvm_text_to_utf8(copy);
    return copy;
}

static char *signature_of(const char *name, size_t length)
{
    char *signature;
    if (asprintf(&signature, "L%.*s;", (int)length, name) < 0)
        return NULL;
    jvm_text_to_utf8(signature);
    return signature;
}

static bool wants_calls_of(bool is_of_jdk)
{
    return (recorded_events & (EVENT_COUNTS | EVENT_CALLS)) && counted_may_want_class(is_of_jdk);
}

static bool may_want(bool is_of_jdk)
{
    return (recorded_events & EVENT_EXCEPTIONS) || wants_calls_of(is_of_jdk);
}

static JvmMethod whole_class(const char *signature)
{
    return (JvmMethod){.class_signature = signature, .name = "*", .descriptor = "()V"};
}

static bool wants_a_method_of(JNIEnv *jni, jclass class)
{
    jint count = 0;
    jmethodID *ids = NULL;
    /* A class that is not linked yet cannot be asked, and has no code running. */
    bool wants = !JVMTI(GetClassMethods, class, &count, &ids);
    for (jint i = 0; i < count && !wants; i++) {
        VmMethod method;
        wants = !vm_describe_method(ids[i], &method) || counted_wants(&method.names);
        vm_method_clear(jni, &method);
    }
    vm_free(ids);
    return wants;
}

bool class_hook_wants_loaded(JNIEnv *jni, jclass class, const char *signature)
{
    /* Even with no `throw`, its compiled code may be throwing ready-made exceptions. */
    if (recorded_events & EVENT_EXCEPTIONS)
        return true;
    JvmMethod all = whole_class(signature);
    return wants_calls_of(vm_class_is_of_jdk(jni, class, signature)) &&
           (counted_wants(&all) || wants_a_method_of(jni, class));
}

static JvmMethod names_of(const char *signature, const ClassMethod *method)
{
    return (JvmMethod){.class_signature = signature,
                       .name = copy_text(method->name),
                       .descriptor = copy_text(method->descriptor)};
}

static void free_names(const JvmMethod *names)
{
    free((char *)names->name);
    free((char *)names->descriptor);
}

static void assign_counter(const ClassFile *file, ClassMethod *method, const JvmMethod *names)
{
    method->counter = counted_add(names, method->access & ACCESS_BRIDGE);
    Probes probes = recorded_events & EVENT_CALLS ? PROBES_TIME : PROBES_COUNT;
    InexactReason reason = probe_choice_obstacle(file, method, probes);
    if (!reason && method->counter != NO_COUNTER)
        method->probes |= probes;
    if (reason || method->is_intrinsic)
        counted_mark_inexact(method->counter, reason ? reason : INEXACT_INTRINSIC);
}

/* All are added under one lock, which costs system calls. */
static void assign_counters(ClassFile *file, const char *signature)
{
    JvmMethod *wanted = calloc(file->method_count + 1, sizeof *wanted);
    if (!wanted) {
        status_fail("cannot get memory", 0);
        return;
    }
    for (uint32_t i = 0; i < file->method_count; i++) {
        wanted[i] = names_of(signature, &file->methods[i]);
        if (!wanted[i].name || !wanted[i].descriptor ||
            (file->methods[i].access & ACCESS_ABSTRACT) || !counted_wants(&wanted[i]))
            wanted[i].class_signature = NULL;
    }
    agent_lock();
    for (uint32_t i = 0; i < file->method_count; i++) {
        if (wanted[i].class_signature)
            assign_counter(file, &file->methods[i], &wanted[i]);
    }
    agent_unlock();
    for (uint32_t i = 0; i < file->method_count; i++)
        free_names(&wanted[i]);
    free(wanted);
}

static void list_unseen_throws(const JvmMethod *names)
{
    Field number = field_number(naming_add_method(names, false));
    names_add(RECORD_UNSEEN_THROWS, &number, 1);
}

/* `is_taken` is false if the class stays as it was after all. */
static void note_outcome(const char *signature, const ClassMethod *method, bool is_taken)
{
    const unsigned of_calls = PROBES_COUNT | PROBES_TIME;
    unsigned missing = method->refused_probes | (is_taken ? 0 : method->probes);
    if (missing & of_calls)
        counted_mark_inexact(method->counter,
                             method->is_too_large ? INEXACT_TOO_LARGE : INEXACT_REFUSED);
    else if (method->probes & of_calls)
        counted_mark_probed(method->counter);
    if (missing & ~of_calls) {
        JvmMethod names = names_of(signature, method);
        if (names.name && names.descriptor)
            list_unseen_throws(&names);
        free_names(&names);
    }
}

static bool hand_back(ByteCursor bytes, jint *new_size, unsigned char **new_bytes)
{
    if (!JVMTI(Allocate, (jlong)bytes_left(bytes), new_bytes))
        return false;
    memcpy(*new_bytes, bytes.next, bytes_left(bytes));
    *new_size = (jint)bytes_left(bytes);
    return true;
}

static void rewrite(ClassFile *file, const char *signature, Definition where, jint *new_size,
                    unsigned char **new_bytes)
{
    Buffer out = {0};
    bool has_changed = rewrite_class(file, &out);
    bool is_taken = has_changed && sees_counter_class(where) &&
                    hand_back(buffer_contents(&out), new_size, new_bytes);
    /* HotSpot merges the old constants with the new, and finds no NaN equal to any. Unless it has
     * kept the first bytes, it starts each time from the merged ones, so NaNs double until the pool
     * overflows. It keeps them for a class that a hook has replaced. */
    if (!is_taken && where.redefined && class_file_has_nan(file))
        hand_back(file->whole, new_size, new_bytes);
    free(out.bytes);
    for (uint32_t i = 0; i < file->method_count; i++)
        note_outcome(signature, &file->methods[i], is_taken || !has_changed);
    note_fate(signature, is_taken ? CLASS_REWRITTEN : CLASS_LEFT_ALONE);
}

/* A class that the VM cannot link has no methods to list, and none that can run. */
void class_hook_note_refusal(JNIEnv *jni, jclass refused)
{
    jint count = 0;
    jmethodID *ids = NULL;
    JVMTI(GetClassMethods, refused, &count, &ids);
    for (jint i = 0; i < count; i++) {
        VmMethod method;
        if (vm_describe_method(ids[i], &method)) {
            const char *signature = method.names.class_signature;
            if (wants_calls_of(vm_class_is_of_jdk(jni, refused, signature)) &&
                counted_wants(&method.names))
                counted_mark_inexact(counted_add(&method.names, method.is_bridge), INEXACT_REFUSED);
            if ((recorded_events & EVENT_EXCEPTIONS) &&
                class_hook_fate(signature) == CLASS_REWRITTEN)
                list_unseen_throws(&method.names);
        }
        vm_method_clear(jni, &method);
    }
    vm_free(ids);
}

/* It may be of a later Java, which the VM knows and we do not. */
static void note_unreadable(const char *name, bool is_of_jdk)
{
    char *signature = signature_of(name, strlen(name));
    JvmMethod all = whole_class(signature);
    if (signature && wants_calls_of(is_of_jdk) && counted_wants(&all))
        counted_mark_inexact(counted_add(&all, false), INEXACT_REFUSED);
    if (signature && (recorded_events & EVENT_EXCEPTIONS))
        list_unseen_throws(&all);
    free(signature);
}

void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                           const char *name, jobject domain, jint size, const unsigned char *bytes,
                           jint *new_size, unsigned char **new_bytes)
{
    (void)jvmti;
    (void)domain;
    bool is_of_jdk = vm_loader_is_of_jdk(jni, loader, name ? name : "");
    if (!may_want(is_of_jdk) || !vm_enter_callback())
        return;
    uint64_t aside = timing_begin_aside();
    ClassFile file;
    if (class_file_parse(&file, bytes, (size_t)size)) {
        char *signature = signature_of((const char *)file.name.next, bytes_left(file.name));
        if (signature && !class_hook_is_ours(signature)) {
            if (recorded_events & EVENT_EXCEPTIONS)
                probe_choice_add_throws(&file);
            if (wants_calls_of(is_of_jdk))
                assign_counters(&file, signature);
            rewrite(&file, signature, (Definition){jni, loader, redefined}, new_size, new_bytes);
        }
        free(signature);
    } else if (name) {
        note_unreadable(name, is_of_jdk);
    }
    class_file_clear(&file);
    timing_end_aside(aside);
    vm_leave_callback();
}
