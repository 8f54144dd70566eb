#include "agent/jvmti/calls/virtual_threads.h"

#include "agent/core/status.h"
#include "agent/jvmti/calls/callers.h"
#include "agent/jvmti/calls/shadow_stack.h"
#include "agent/jvmti/probes/probe_threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_WITH_VIRTUAL_THREADS = 19,
    /* can_support_virtual_threads, which the jvmti.h of an older JDK lacks. */
    CAPABILITY_BIT = 44,
    BUCKET_COUNT = 1 << 16,
    LOCK_COUNT = 64,
};

typedef struct SavedStack {
    struct SavedStack *next;
    int64_t owner; /* a virtual thread's id, or minus the system's id of a carrier */
    size_t depth;
    CallKey keys[]; /* from depth 0 */
} SavedStack;

static SavedStack *buckets[BUCKET_COUNT];
static struct {
    _Alignas(64) pthread_mutex_t mutex;
} locks[LOCK_COUNT];

/* Of its own, since the capability changes what other events say of threads. */
static jvmtiEnv *environment;
static jint mount_event;
static jint unmount_event;

static SavedStack **lock_bucket(int64_t owner)
{
    pthread_mutex_lock(&locks[(uint64_t)owner % LOCK_COUNT].mutex);
    return &buckets[(uint64_t)owner % BUCKET_COUNT];
}

static void unlock_bucket(int64_t owner)
{
    pthread_mutex_unlock(&locks[(uint64_t)owner % LOCK_COUNT].mutex);
}

static void put_aside(CallWriter *writer, int64_t owner)
{
    size_t depth = calls_depth(writer);
    if (depth == 0)
        return;
    SavedStack *saved = malloc(sizeof *saved + (depth + 1) * sizeof *saved->keys);
    if (!saved) {
        status_fail("cannot get memory", ENOMEM);
        return;
    }
    *saved = (SavedStack){.owner = owner, .depth = depth};
    for (size_t i = 0; i <= depth; i++)
        saved->keys[i] = shadow_key_at(writer, i);
    calls_leave_to(writer, 0);
    SavedStack **bucket = lock_bucket(owner);
    saved->next = *bucket;
    *bucket = saved;
    unlock_bucket(owner);
}

static SavedStack *take_back(int64_t owner)
{
    SavedStack **link = lock_bucket(owner);
    while (*link && (*link)->owner != owner)
        link = &(*link)->next;
    SavedStack *saved = *link;
    if (saved)
        *link = saved->next;
    unlock_bucket(owner);
    return saved;
}

static void switch_stacks(CallWriter *writer, int64_t from, int64_t to)
{
    put_aside(writer, from);
    SavedStack *saved = take_back(to);
    if (calls_depth(writer) == 0)
        shadow_set_top(writer, saved ? saved->keys[0] : callers_first_mark());
    for (size_t i = 1; saved && i <= saved->depth; i++)
        calls_resume(writer, as_frame_key(saved->keys[i]), key_number(saved->keys[i]));
    free(saved);
}

static void follow(JNIEnv *jni, jthread virtual_thread, bool is_mount)
{
    if (!vm_enter_callback())
        return;
    AgentThread *thread = thread_attach();
    if (thread && callers_prepare(&thread->calls)) {
        int64_t rider = probe_thread_id(jni, virtual_thread);
        int64_t carrier = -thread->id;
        switch_stacks(&thread->calls, is_mount ? carrier : rider, is_mount ? rider : carrier);
    }
    vm_leave_callback();
}

/* The VM calls these as variadic functions. */
static void JNICALL on_mount(jvmtiEnv *jvmti, ...)
{
    va_list rest;
    va_start(rest, jvmti);
    JNIEnv *jni = va_arg(rest, JNIEnv *);
    follow(jni, va_arg(rest, jthread), true);
    va_end(rest);
}

static void JNICALL on_unmount(jvmtiEnv *jvmti, ...)
{
    va_list rest;
    va_start(rest, jvmti);
    JNIEnv *jni = va_arg(rest, JNIEnv *);
    follow(jni, va_arg(rest, jthread), false);
    va_end(rest);
}

static void find_events(void)
{
    jint count = 0;
    jvmtiExtensionEventInfo *events = NULL;
    JVMTI(GetExtensionEvents, &count, &events);
    for (jint i = 0; i < count; i++) {
        if (strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadMount") == 0)
            mount_event = events[i].extension_event_index;
        if (strcmp(events[i].id, "com.sun.hotspot.events.VirtualThreadUnmount") == 0)
            unmount_event = events[i].extension_event_index;
        for (jint parameter = 0; parameter < events[i].param_count; parameter++)
            vm_free(events[i].params[parameter].name);
        vm_free(events[i].params);
        vm_free(events[i].id);
        vm_free(events[i].short_description);
    }
    vm_free(events);
}

static bool connect_to_vm(void)
{
    jvmtiCapabilities capability = {0};
    ((uint8_t *)&capability)[CAPABILITY_BIT / 8] = 1 << CAPABILITY_BIT % 8;
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&locks[i].mutex, NULL);
    find_events();
    jvmtiEnv *jvmti = mount_event && unmount_event ? vm_new_environment() : NULL;
    if (jvmti && jvmti_succeeded((*jvmti)->AddCapabilities(jvmti, &capability)) &&
        jvmti_succeeded((*jvmti)->SetExtensionEventCallback(jvmti, mount_event, on_mount)) &&
        jvmti_succeeded((*jvmti)->SetExtensionEventCallback(jvmti, unmount_event, on_unmount)))
        environment = jvmti;
    return environment != NULL;
}

static bool listen_to(jint event, jvmtiEventMode mode)
{
    return jvmti_succeeded(
        (*environment)->SetEventNotificationMode(environment, mode, (jvmtiEvent)event, NULL));
}

void virtual_threads_begin(void)
{
    if (vm.java_version >= FIRST_WITH_VIRTUAL_THREADS &&
        !((environment || connect_to_vm()) && listen_to(unmount_event, JVMTI_ENABLE) &&
          listen_to(mount_event, JVMTI_ENABLE)))
        status_fail("the VM does not say when its virtual threads are mounted", 0);
}

void virtual_threads_end(void)
{
    if (!environment)
        return;
    listen_to(mount_event, JVMTI_DISABLE);
    listen_to(unmount_event, JVMTI_DISABLE);
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        while (buckets[i]) {
            SavedStack *saved = buckets[i];
            buckets[i] = saved->next;
            free(saved);
        }
    }
}
