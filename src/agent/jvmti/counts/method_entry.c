#include "agent/jvmti/counts/method_entry.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"

/* The id is the counter, and `extra` says that the method is known. */
static KeyMap counters_by_method;
static bool watches_unloading;

bool method_entry_prepare(void)
{
    if (!vm_add(&(jvmtiCapabilities){.can_generate_method_entry_events = 1}))
        return false;
    watches_unloading =
        vm_add(&(jvmtiCapabilities){.can_tag_objects = 1, .can_generate_object_free_events = 1});
    return true;
}

void method_entry_begin(void)
{
    key_map_forget_all(&counters_by_method);
    if (watches_unloading)
        vm_listen(JVMTI_EVENT_OBJECT_FREE, true);
    if (!vm_listen(JVMTI_EVENT_METHOD_ENTRY, true))
        status_fail("the VM refused MethodEntry events", 0);
}

OFF_THE_HOT_PATH static KeyValue learn(JNIEnv *jni, jmethodID id)
{
    VmMethod method;
    KeyValue known = {NO_COUNTER, true};
    if (vm_describe_method(id, &method)) {
        bool is_of_jdk = vm_class_is_of_jdk(jni, method.owner, method.names.class_signature);
        if (counted_may_want_class(is_of_jdk) && counted_wants(&method.names))
            known.id = counted_add(&method.names, method.is_bridge);
        if (watches_unloading && !is_of_jdk)
            JVMTI(SetTag, method.owner, 1);
    }
    vm_method_clear(jni, &method);
    key_map_put(&counters_by_method, key_of(id), known);
    return known;
}

void JNICALL on_method_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method)
{
    (void)jvmti;
    (void)thread;
    KeyValue known = key_map_get(&counters_by_method, key_of(method));
    if (!known.extra)
        known = learn(jni, method);
    if (known.id != NO_COUNTER)
        counter_pages_count(known.id);
}

/* On ART a method's id is an address, which a later method may get. */
void JNICALL on_class_freed(jvmtiEnv *jvmti, jlong tag)
{
    (void)jvmti;
    (void)tag;
    key_map_forget_all(&counters_by_method);
}
