#include "agent/jvmti/probes/probe_threads.h"

#include "agent/jvmti/events/thread_events.h"

#include <string.h>

static jfieldID id_field;
static _Atomic uint32_t recordings;

/* A native thread gets a new id, and a new name, each time that it attaches to the VM. */
static AGENT_THREAD_LOCAL struct {
    int64_t named_id;
    uint32_t named_in; /* which recording */
    bool is_ignored;
    bool is_carrier;
} own;

jfieldID probe_threads_begin(JNIEnv *jni)
{
    recordings++;
    jclass thread = JNI(FindClass, "java/lang/Thread");
    return id_field = thread ? JNI(GetFieldID, thread, "tid", "J") : NULL;
}

int64_t probe_thread_id(JNIEnv *jni, jthread thread)
{
    return id_field ? JNI(GetLongField, thread, id_field) : 0;
}

void probe_threads_ignore_own(void)
{
    own.is_ignored = true;
}

static bool is_carrier(JNIEnv *jni, jthread thread)
{
    char *signature = vm_class_signature(JNI(GetObjectClass, thread));
    bool is_one = signature && strcmp(signature, "Ljdk/internal/misc/CarrierThread;") == 0;
    vm_free(signature);
    return is_one;
}

AgentThread *probe_threads_attach(JNIEnv *jni, jthread carrier)
{
    if (own.is_ignored)
        return NULL;
    int64_t id = probe_thread_id(jni, carrier);
    if (id == 0 || (id == own.named_id && own.named_in == recordings))
        return thread_attach();
    own.named_id = id;
    own.named_in = recordings;
    own.is_carrier = is_carrier(jni, carrier);
    return thread_events_attach(jni, carrier);
}

bool probe_thread_is_carrier(void)
{
    return own.is_carrier;
}
