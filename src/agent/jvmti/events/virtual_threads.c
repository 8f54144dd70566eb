#include "agent/jvmti/events/virtual_threads.h"

#include "agent/jvmti/hotspot/continuations.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Headers before Java 21 lack these. */
enum {
    FIRST_JAVA_WITH_VIRTUAL_THREADS = 21,
    CAN_SUPPORT_VIRTUAL_THREADS = 44, /* the capability's bit */
    EVENT_VIRTUAL_THREAD_START = 87,
    TAG_FOUND = 1,
};

typedef struct {
    jweak *items;
    size_t count;
    size_t room;
} List;

struct VirtualThreads {
    jvmtiEnv *jvmti; /* its own, for the capability and for tags */
    List live;
    jfieldID carrier; /* NULL until the first thread is seen */
    jfieldID state;
    jint ended_state;
};

/* Nothing under this lock calls the VM. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jvmtiEnv *listener;
static List started;

static bool add(List *list, jweak thread)
{
    if (list->count == list->room) {
        size_t room = 2 * list->room + 64;
        jweak *items = realloc(list->items, room * sizeof *items);
        if (!items)
            return false;
        *list = (List){.items = items, .count = list->count, .room = room};
    }
    list->items[list->count++] = thread;
    return true;
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jweak weak = JNI(NewWeakGlobalRef, thread);
    pthread_mutex_lock(&lock);
    bool is_added = weak && jvmti == listener && add(&started, weak);
    pthread_mutex_unlock(&lock);
    if (weak && !is_added)
        JNI(DeleteWeakGlobalRef, weak);
}

/* If that environment is the listener, hands its place to `next`. */
static List take_started(const jvmtiEnv *jvmti, jvmtiEnv *next)
{
    List taken = {0};
    pthread_mutex_lock(&lock);
    if (!jvmti || jvmti == listener) {
        taken = started;
        started = (List){0};
        listener = next;
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

static void drop(JNIEnv *jni, List list)
{
    for (size_t i = 0; i < list.count; i++)
        JNI(DeleteWeakGlobalRef, list.items[i]);
    free(list.items);
}

bool virtual_threads_exist(void)
{
    return vm.java_version >= FIRST_JAVA_WITH_VIRTUAL_THREADS;
}

static bool listen_for_starts(jvmtiEnv *jvmti)
{
    jvmtiCapabilities wanted = {.can_tag_objects = 1};
    ((unsigned char *)&wanted)[CAN_SUPPORT_VIRTUAL_THREADS / 8] |=
        1 << CAN_SUPPORT_VIRTUAL_THREADS % 8;
    jvmtiEventThreadStart callbacks[] = {[EVENT_VIRTUAL_THREAD_START - JVMTI_MIN_EVENT_TYPE_VAL] =
                                             on_start};
    return jvmti_succeeded((*jvmti)->AddCapabilities(jvmti, &wanted)) &&
           jvmti_succeeded(
               (*jvmti)->SetEventCallbacks(jvmti, (void *)callbacks, sizeof callbacks)) &&
           jvmti_succeeded((*jvmti)->SetEventNotificationMode(
               jvmti, JVMTI_ENABLE, (jvmtiEvent)EVENT_VIRTUAL_THREAD_START, NULL));
}

static jint JNICALL tag_found(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    (void)class_tag;
    (void)size;
    (void)length;
    (void)data;
    *tag = TAG_FOUND;
    return 0;
}

/* Those from before an attach can be found only in the heap. Their tags stay, to tell them from
 * any that is both found and announced. */
static void find_in_heap(JNIEnv *jni, VirtualThreads *threads, jclass class)
{
    jvmtiEnv *jvmti = threads->jvmti;
    jint count = 0;
    jobject *found = NULL;
    JNI(PushLocalFrame, 1);
    (*jvmti)->IterateThroughHeap(jvmti, 0, class,
                                 &(jvmtiHeapCallbacks){.heap_iteration_callback = tag_found}, NULL);
    (*jvmti)->GetObjectsWithTags(jvmti, 1, &(jlong){TAG_FOUND}, &count, &found, NULL);
    for (jint i = 0; i < count; i++)
        add(&threads->live, JNI(NewWeakGlobalRef, found[i]));
    vm_free(found);
    JNI(PopLocalFrame, NULL);
}

VirtualThreads *virtual_threads_watch(JNIEnv *jni)
{
    VirtualThreads *threads = calloc(1, sizeof *threads);
    if (!threads || !(threads->jvmti = vm_new_environment())) {
        free(threads);
        return NULL;
    }
    drop(jni, take_started(NULL, threads->jvmti));
    if (!listen_for_starts(threads->jvmti)) {
        virtual_threads_forget(jni, threads);
        return NULL;
    }
    jclass class = continuations_find_class(jni, "java/lang/VirtualThread");
    if (class)
        find_in_heap(jni, threads, class);
    return threads;
}

static bool learn_fields(JNIEnv *jni, VirtualThreads *threads)
{
    jclass class = continuations_find_class(jni, "java/lang/VirtualThread");
    jfieldID ended = class ? JNI(GetStaticFieldID, class, "TERMINATED", "I") : NULL;
    if (ended && (threads->state = JNI(GetFieldID, class, "state", "I"))) {
        threads->ended_state = JNI(GetStaticIntField, class, ended);
        threads->carrier = JNI(GetFieldID, class, "carrierThread", "Ljava/lang/Thread;");
    }
    vm_has_thrown(jni);
    JNI(DeleteLocalRef, class);
    return threads->carrier != NULL;
}

static bool has_ended(JNIEnv *jni, const VirtualThreads *threads, jweak weak)
{
    jthread thread = JNI(NewLocalRef, weak);
    bool is_over = !thread || JNI(GetIntField, thread, threads->state) == threads->ended_state;
    JNI(DeleteLocalRef, thread);
    return is_over;
}

static bool was_found(const VirtualThreads *threads, jweak thread)
{
    jlong tag = 0;
    (*threads->jvmti)->GetTag(threads->jvmti, thread, &tag);
    return tag != 0;
}

size_t virtual_threads_count(JNIEnv *jni, VirtualThreads *threads)
{
    List *live = &threads->live;
    List new = take_started(threads->jvmti, threads->jvmti);
    for (size_t i = 0; i < new.count; i++) {
        if (was_found(threads, new.items[i]) || !add(live, new.items[i]))
            JNI(DeleteWeakGlobalRef, new.items[i]);
    }
    free(new.items);
    bool can_tell = threads->carrier || (live->count && learn_fields(jni, threads));
    for (size_t i = live->count; i-- > 0;) {
        if (!can_tell || has_ended(jni, threads, live->items[i])) {
            JNI(DeleteWeakGlobalRef, live->items[i]);
            live->items[i] = live->items[--live->count];
        }
    }
    return live->count;
}

void virtual_threads_visit_parked(JNIEnv *jni, VirtualThreads *threads, size_t first, size_t stride,
                                  void (*visit)(jthread thread, void *data), void *data)
{
    for (size_t i = first; i < threads->live.count; i += stride) {
        jthread thread = JNI(NewLocalRef, threads->live.items[i]);
        jthread carrier = thread ? JNI(GetObjectField, thread, threads->carrier) : NULL;
        if (thread && !carrier)
            visit(thread, data);
        JNI(DeleteLocalRef, carrier);
        JNI(DeleteLocalRef, thread);
    }
}

void virtual_threads_forget(JNIEnv *jni, VirtualThreads *threads)
{
    (*threads->jvmti)->DisposeEnvironment(threads->jvmti);
    drop(jni, take_started(threads->jvmti, NULL));
    drop(jni, threads->live);
    free(threads);
}
