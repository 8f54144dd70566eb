#include "agent/jvmti/counts/counting.h"

#include "agent/core/status.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "agent/jvmti/counts/injection.h"
#include "agent/jvmti/counts/method_entry.h"
#include "agent/jvmti/vm_facts.h"

#define ARCHIVE_OBSTACLE "this VM may write a class archive, which would keep the code that counts"

static bool rewrites;

const char *counting_prepare(const AgentOptions *options)
{
    /* A VM that has not started cannot be asked yet. */
    if (vm_jni() && vm_writes_archive(vm_jni()))
        return ARCHIVE_OBSTACLE;
    rewrites = !options->uses_method_entry && injection_prepare();
    if (rewrites || method_entry_prepare())
        return NULL;
    return options->uses_method_entry
               ? "this VM gives no MethodEntry events now; HotSpot gives them only from its start"
               : "this VM allows neither rewriting classes nor MethodEntry events";
}

bool counting_rewrites(void)
{
    return rewrites;
}

void counting_begin(JNIEnv *jni, const AgentOptions *options)
{
    counted_start(&options->filter, options->counts_json != NULL);
    if (!counter_pages_start())
        return;
    if (rewrites && vm_writes_archive(jni))
        status_fail(ARCHIVE_OBSTACLE, 0);
    else if (rewrites)
        injection_begin(jni);
    else
        method_entry_begin();
}

JNIEnv *counting_attach_helper(void)
{
    counter_pages_ignore_thread();
    JNIEnv *jni = vm_attach_helper();
    if (jni)
        injection_ignore_thread(jni);
    return jni;
}

void counting_end(JNIEnv *jni)
{
    if (rewrites)
        injection_end(jni);
    else
        vm_listen(JVMTI_EVENT_METHOD_ENTRY, false);
}
