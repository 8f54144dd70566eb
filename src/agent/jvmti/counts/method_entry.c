#include "agent/jvmti/counts/method_entry.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"

typedef struct {
    uint32_t counter; /* or NO_COUNTER */
    uint32_t is_known;
} EnteredMethod;

KEY_MAP_OF(EnteredMethod, entered_method);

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

OFF_THE_HOT_PATH static EnteredMethod learn(JNIEnv *jni, jmethodID id)
{
    VmMethod method;
    EnteredMethod known = {.counter = NO_COUNTER, .is_known = true};
    if (vm_describe_method(id, &method)) {
        bool is_of_jdk = vm_class_is_of_jdk(jni, method.owner, method.names.class_signature);
        if (counted_may_want_class(is_of_jdk) && counted_wants(&method.names))
            known.counter = counted_add(&method.names, method.is_bridge);
        if (watches_unloading && !is_of_jdk)
            JVMTI(SetTag, method.owner, 1);
    }
    vm_method_clear(jni, &method);
    entered_method_put(&counters_by_method, key_of(id), known);
    return known;
}

void JNICALL on_method_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method)
{
    (void)jvmti;
    (void)thread;
    EnteredMethod known = entered_method_get(&counters_by_method, key_of(method));
    if (!known.is_known)
        known = learn(jni, method);
    if (known.counter != NO_COUNTER)
        counter_pages_count(known.counter);
}

/* On ART a method's id is an address, which a later method may get. */
void JNICALL on_class_freed(jvmtiEnv *jvmti, jlong tag)
{
    (void)jvmti;
    (void)tag;
    key_map_forget_all(&counters_by_method);
}
