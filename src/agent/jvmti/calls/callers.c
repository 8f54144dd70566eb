#include "agent/jvmti/calls/callers.h"

#include "agent/core/key_map.h"
#include "agent/jvmti/calls/method_numbers.h"
#include "agent/jvmti/calls/shadow_stack.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/probes/probe_stack.h"

enum {
    /* The method that enters is left out too. */
    OWN_FRAMES = PROBE_FRAMES + 1,
    FRAMES_AT_A_TIME = 8,
    NOT_TIMED = 1, /* in `numbers`; no method has this number */
};

static KeyMap numbers; /* by jmethodID */
static bool has_old_frames;
static atomic_bool is_all_rewritten;

void callers_begin(bool is_attach)
{
    key_map_forget_all(&numbers);
    has_old_frames = is_attach;
    is_all_rewritten = false;
}

void callers_note_all_rewritten(void)
{
    is_all_rewritten = true;
}

uint64_t callers_first_mark(void)
{
    return has_old_frames ? MARK_UNKNOWN_CALLERS : 0;
}

bool callers_prepare(CallWriter *writer)
{
    if (writer->top)
        return true;
    if (!calls_prepare(writer))
        return false;
    shadow_set_top(writer, callers_first_mark());
    return true;
}

/* 0 if the method is not timed. */
static uint32_t number_of(JNIEnv *jni, jmethodID id)
{
    uint32_t number = key_map_get(&numbers, key_of(id)).id;
    if (number)
        return number == NOT_TIMED ? 0 : number;
    bool is_final = is_all_rewritten;
    VmMethod method;
    uint32_t counter = vm_describe_method(id, &method) ? counted_find(&method.names) : NO_COUNTER;
    vm_method_clear(jni, &method);
    if (counter != NO_COUNTER && counted_at(counter)->has_probes)
        number = method_numbers_add(counter);
    if (number || is_final)
        key_map_put(&numbers, key_of(id), (KeyValue){.id = number ? number : NOT_TIMED});
    return number;
}

uint32_t callers_find_nearest(JNIEnv *jni)
{
    for (jint most = FRAMES_AT_A_TIME;; most *= 4) {
        ProbeStack stack;
        probe_stack_take(&stack, OWN_FRAMES, most);
        uint32_t number = 0;
        for (jint i = 0; i < stack.count && !number; i++)
            number = number_of(jni, stack.frames[i].method);
        probe_stack_clear(&stack);
        if (number || stack.count < most)
            return number;
    }
}

bool callers_resume_old(JNIEnv *jni, CallWriter *writer)
{
    bool is_final = is_all_rewritten;
    ProbeStack stack;
    probe_stack_take(&stack, OWN_FRAMES, CALLS_MAX_DEPTH);
    /* Naming takes time, which is no method's until the first is open. */
    for (jint i = 0; i < stack.count; i++)
        number_of(jni, stack.frames[i].method);
    for (jint i = stack.count; i-- > 0;) {
        uint32_t number = number_of(jni, stack.frames[i].method);
        if (number)
            calls_resume(writer, as_frame_key(key_above(shadow_top(writer), number)), number);
    }
    probe_stack_clear(&stack);
    if (calls_depth(writer) == 0 && is_final)
        shadow_set_top(writer, 0);
    return calls_depth(writer) > 0;
}
