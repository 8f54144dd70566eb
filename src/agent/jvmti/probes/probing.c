#include "agent/jvmti/probes/probing.h"

#include "agent/core/status.h"
#include "agent/jvmti/calls/callers.h"
#include "agent/jvmti/calls/shadow_stack.h"
#include "agent/jvmti/calls/timing.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "agent/jvmti/counts/method_entry.h"
#include "agent/jvmti/probes/injection.h"
#include "agent/jvmti/probes/probe_threads.h"
#include "agent/jvmti/probes/throws.h"
#include "agent/jvmti/vm_facts.h"

#define ARCHIVE_OBSTACLE "this VM may write a class archive, which would keep the rewritten classes"

/* The events that come from rewritten classes, and from MethodEntry. */
static EventSet by_probes;
static EventSet by_method_entry;

EventSet probing_abilities(void)
{
    if (!injection_is_possible())
        return EVENT_COUNTS;
    return EVENT_COUNTS | EVENT_EXCEPTIONS | (CAN_TIME_CALLS ? EVENT_CALLS : 0);
}

const char *probing_prepare(const AgentOptions *options)
{
    /* A VM that has not started cannot be asked yet. */
    if (vm_jni() && vm_writes_archive(vm_jni()))
        return ARCHIVE_OBSTACLE;
    EventSet events = options->events & PROBED_EVENTS;
    by_probes = events & ~(EventSet)(options->uses_method_entry ? EVENT_COUNTS : 0);
    if (by_probes && !injection_prepare())
        by_probes = 0;
    by_method_entry = events & ~by_probes;
    if ((by_method_entry & ~(EventSet)EVENT_COUNTS) ||
        ((events & EVENT_EXCEPTIONS) && !throws_prepare()))
        return "this VM does not allow rewriting classes";
    if (!by_method_entry || method_entry_prepare())
        return NULL;
    return options->uses_method_entry
               ? "this VM gives no MethodEntry events now; HotSpot gives them only from its start"
               : "this VM allows neither rewriting classes nor MethodEntry events";
}

bool probing_rewrites(void)
{
    return by_probes & (EVENT_COUNTS | EVENT_CALLS);
}

void probing_begin(JNIEnv *jni, const AgentOptions *options, bool is_attach)
{
    counted_start(&options->filter, options->counts_json != NULL);
    if (!counter_pages_start())
        return;
    if (by_method_entry)
        method_entry_begin();
    if (by_probes && vm_writes_archive(jni))
        status_fail(ARCHIVE_OBSTACLE, 0);
    if (!by_probes || !status_is_recording() || !injection_define_probes(jni))
        return;
    if (by_probes & EVENT_CALLS)
        timing_begin(is_attach);
    if (by_probes & EVENT_EXCEPTIONS)
        throws_begin(jni);
    injection_begin(jni, by_probes);
    if (by_probes & EVENT_EXCEPTIONS)
        throws_record(options);
    callers_note_all_rewritten();
}

JNIEnv *probing_attach_helper(void)
{
    counter_pages_ignore_thread();
    probe_threads_ignore_own();
    JNIEnv *jni = vm_attach_helper();
    jthread thread;
    if (jni && by_probes && JVMTI(GetCurrentThread, &thread)) {
        counter_pages_ignore_row(probe_thread_id(jni, thread));
        JNI(DeleteLocalRef, thread);
    }
    return jni;
}

void probing_end(JNIEnv *jni)
{
    if (by_method_entry)
        vm_listen(JVMTI_EVENT_METHOD_ENTRY, false);
    if (!by_probes)
        return;
    throws_end();
    timing_end();
    injection_end(jni);
}
