#include "agent/jvmti/counts/class_hook.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"
#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/classes/rewrite.h"
#include "agent/jvmti/counts/counted.h"
#include "format/hash.h"

#include <stdio.h>
#include <stdlib.h>

static KeyMap fates;

/* Where a class is being defined. `redefined` is NULL the first time. */
typedef struct {
    JNIEnv *jni;
    jobject loader;
    jclass redefined;
} Definition;

static jclass class_class;
static jmethodID for_name;

/* The native one is taken where it is known, so that no counted method is called for us. */
bool class_hook_begin(JNIEnv *jni)
{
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

/* A loader may refuse the class, and a security manager is asked about it. If that happened at a
 * rewritten method's first call, the one would throw and the other recurse. The VM remembers a yes.
 */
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

static InexactReason obstacle(const ClassFile *file, const ClassMethod *method)
{
    if (method->access & ACCESS_NATIVE)
        return INEXACT_NATIVE;
    /* The VM relies on this one being empty. */
    if (bytes_equal(file->name, "java/lang/Object") && bytes_equal(method->name, "<init>"))
        return INEXACT_INTRINSIC;
    /* With any more than its return, the collector would queue every such object to be finalised.
     */
    if (bytes_equal(method->name, "finalize") && bytes_equal(method->descriptor, "()V") &&
        bytes_left(method->instructions) == 1)
        return INEXACT_REFUSED;
    return rewrite_has_room(file, method) ? INEXACT_NOT : INEXACT_TOO_LARGE;
}

static void assign_counter(const ClassFile *file, ClassMethod *method, const JvmMethod *names,
                           bool may_rewrite)
{
    uint32_t counter = method->counter = counted_add(names, method->access & ACCESS_BRIDGE);
    InexactReason reason = may_rewrite ? obstacle(file, method) : INEXACT_REFUSED;
    if (reason || !method->code_attribute.next || rewrite_is_done(file, method))
        method->counter = NO_COUNTER;
    if (reason || method->is_intrinsic)
        counted_mark_inexact(counter, reason ? reason : INEXACT_INTRINSIC);
}

/* Returns whether any method got one. All are added under one lock, which costs system calls. */
static bool assign_counters(ClassFile *file, const char *signature, Definition where)
{
    JvmMethod *wanted = calloc(file->method_count + 1, sizeof *wanted);
    if (!wanted) {
        status_fail("cannot get memory", 0);
        return false;
    }
    bool wants_any = false;
    for (uint32_t i = 0; i < file->method_count; i++) {
        const ClassMethod *method = &file->methods[i];
        wanted[i] = (JvmMethod){signature, copy_text(method->name), copy_text(method->descriptor)};
        if (!wanted[i].name || !wanted[i].descriptor || (method->access & ACCESS_ABSTRACT) ||
            !counted_wants(&wanted[i]))
            wanted[i].class_signature = NULL;
        wants_any |= wanted[i].class_signature != NULL;
    }
    bool may_rewrite = wants_any && sees_counter_class(where);
    bool has_any = false;
    agent_lock();
    for (uint32_t i = 0; i < file->method_count; i++) {
        if (wanted[i].class_signature)
            assign_counter(file, &file->methods[i], &wanted[i], may_rewrite);
        has_any |= file->methods[i].counter != NO_COUNTER;
    }
    note_fate(signature, has_any ? CLASS_REWRITTEN : CLASS_LEFT_ALONE);
    agent_unlock();
    for (uint32_t i = 0; i < file->method_count; i++) {
        free((char *)wanted[i].name);
        free((char *)wanted[i].descriptor);
    }
    free(wanted);
    return has_any;
}

static void rewrite(const ClassFile *file, jint *new_size, unsigned char **new_bytes)
{
    unsigned char *bytes = NULL;
    size_t size =
        JVMTI(Allocate, (jlong)rewrite_most_bytes(file), &bytes) ? rewrite_class(file, bytes) : 0;
    if (size) {
        *new_bytes = bytes;
        *new_size = (jint)size;
        return;
    }
    vm_free(bytes);
    for (uint32_t i = 0; i < file->method_count; i++)
        counted_mark_inexact(file->methods[i].counter, INEXACT_REFUSED);
}

/* It may be of a later Java, which the VM knows and we do not. */
static void note_unreadable(const char *name)
{
    char *signature = signature_of(name, strlen(name));
    JvmMethod all = {signature, "*", "()V"};
    if (signature && counted_wants(&all))
        counted_mark_inexact(counted_add(&all, false), INEXACT_REFUSED);
    free(signature);
}

void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                           const char *name, jobject domain, jint size, const unsigned char *bytes,
                           jint *new_size, unsigned char **new_bytes)
{
    (void)jvmti;
    (void)domain;
    if (!counted_may_want_class(vm_loader_is_of_jdk(jni, loader, name ? name : "")) ||
        !vm_enter_callback())
        return;
    ClassFile file;
    if (class_file_parse(&file, bytes, (size_t)size)) {
        char *signature = signature_of((const char *)file.name.next, bytes_left(file.name));
        if (signature && !class_hook_is_ours(signature) &&
            assign_counters(&file, signature, (Definition){jni, loader, redefined}))
            rewrite(&file, new_size, new_bytes);
        free(signature);
    } else if (name) {
        note_unreadable(name);
    }
    class_file_clear(&file);
    vm_leave_callback();
}
