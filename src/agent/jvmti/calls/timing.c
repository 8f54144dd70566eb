#include "agent/jvmti/calls/timing.h"

#include "agent/core/status.h"
#include "agent/jvmti/calls/callers.h"
#include "agent/jvmti/calls/method_numbers.h"
#include "agent/jvmti/calls/shadow_stack.h"
#include "agent/jvmti/calls/virtual_threads.h"
#include "agent/jvmti/calls/writer_slots.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/probes/probe_threads.h"

static WriterSlot slots[WRITER_SLOTS];
static atomic_bool is_on;

bool timing_find_places(CounterPlaces *places)
{
    places->writer_slots = (uintptr_t)slots;
    places->numbers = (uintptr_t)method_numbers_table();
    places->ticker = (uintptr_t)&ticker.now_ns;
    return places->numbers != 0;
}

void timing_begin(bool is_attach)
{
    callers_begin(is_attach);
    virtual_threads_begin();
    is_on = true;
}

void timing_end(void)
{
    is_on = false;
    virtual_threads_end();
    method_numbers_forget();
}

static void claim_slot(CallWriter *writer, int64_t id)
{
    WriterSlot *slot = &slots[(uint64_t)id % WRITER_SLOTS];
    if (id == 0 || (writer->claim == &slot->owner && slot->owner == id + 1))
        return;
    calls_give_up_claim(writer);
    if (__atomic_load_n(&slot->owner, __ATOMIC_RELAXED) == 0 &&
        __atomic_compare_exchange_n(&slot->owner, &(int64_t){0}, id + 1, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED)) {
        slot->writer = writer;
        writer->claim = &slot->owner;
    }
}

/* Unless it returns NULL, the caller is inside a callback, and must leave that. */
static CallWriter *begin_slow_path(JNIEnv *jni, jthread carrier)
{
    if (!vm_enter_callback())
        return NULL;
    AgentThread *thread = is_on ? probe_threads_attach(jni, carrier) : NULL;
    if (!thread || !callers_prepare(&thread->calls)) {
        vm_leave_callback();
        return NULL;
    }
    claim_slot(&thread->calls, probe_thread_id(jni, carrier));
    return &thread->calls;
}

/* The depth of the frame that was given this key, or 0 if it is not open. */
static size_t find_frame(const CallWriter *writer, CallKey key)
{
    size_t depth = key / (KEY_BELOW_DEPTH + 1);
    const CallKey added = KEY_HAS_OLD_CALLERS | KEY_MARK_MASK;
    return depth <= calls_depth(writer) && (shadow_key_at(writer, depth) & ~added) == key ? depth
                                                                                          : 0;
}

static void close_frame(CallWriter *writer, size_t depth)
{
    calls_leave_to(writer, shadow_key_at(writer, depth) & KEY_HAS_OLD_CALLERS ? 0 : depth - 1);
}

static CallKey open_frame(CallWriter *writer, uint32_t number, CallKey flags)
{
    CallKey key = key_above(shadow_top(writer), number) | flags;
    calls_enter(writer, as_frame_key(key), number);
    return key & ~KEY_HAS_OLD_CALLERS;
}

uint64_t timing_begin_aside(void)
{
    CallWriter *writer = &current_thread->calls;
    bool has_frames = is_on && !current_thread->has_leftovers && calls_depth(writer) > 0;
    return has_frames ? open_frame(writer, TRACE_FRAME_PROFILER, 0) : NO_KEY;
}

void timing_end_aside(uint64_t aside)
{
    CallWriter *writer = &current_thread->calls;
    size_t depth = aside == NO_KEY ? 0 : find_frame(writer, aside);
    if (depth)
        close_frame(writer, depth);
}

/* Closes the constructors that an exception from super() has ended unseen. Returns whether a marked
 * one is left on top, so that what enters now is called from inside its super(). */
static bool close_failed_constructors(JNIEnv *jni, CallWriter *writer, uint32_t mark)
{
    if (calls_depth(writer) == 0 || key_expects(shadow_top(writer), mark))
        return false;
    uint64_t aside = timing_begin_aside();
    uint32_t caller = callers_find_nearest(jni);
    timing_end_aside(aside);
    while (calls_depth(writer) > 0 && key_mark(shadow_top(writer)) && status_is_recording()) {
        if (key_number(shadow_top(writer)) == caller)
            return !key_expects(shadow_top(writer), mark);
        close_frame(writer, calls_depth(writer));
    }
    return false;
}

/* While a virtual thread is being mounted, asking for a stack would wait for ever. Only the JDK's
 * code runs then. */
static bool may_be_mounting(uint32_t counter)
{
    const char *class = counted_at(counter)->names.class_signature;
    return probe_thread_is_carrier() &&
           (strncmp(class, "Ljava/", 6) == 0 || strncmp(class, "Ljdk/", 5) == 0);
}

static uint32_t name_method(uint32_t counter)
{
    if (method_numbers[counter])
        return method_numbers[counter];
    uint64_t aside = timing_begin_aside();
    uint32_t number = method_numbers_add(counter);
    timing_end_aside(aside);
    return number;
}

OFF_THE_HOT_PATH static CallKey enter_slowly(JNIEnv *jni, jthread carrier, uint32_t counter,
                                             uint32_t mark)
{
    CallWriter *writer = begin_slow_path(jni, carrier);
    if (!writer)
        return NO_KEY;
    uint32_t number = name_method(counter);
    CallKey flags = close_failed_constructors(jni, writer, mark) ? KEY_IS_CALLBACK : 0;
    if (shadow_top(writer) == MARK_UNKNOWN_CALLERS && !may_be_mounting(counter) &&
        callers_resume_old(jni, writer))
        flags |= KEY_HAS_OLD_CALLERS;
    CallKey key = number ? open_frame(writer, number, flags) : NO_KEY;
    vm_leave_callback();
    return key;
}

jlong JNICALL on_enter(JNIEnv *jni, jclass owner, jthread carrier, jint counter, jint mark)
{
    (void)owner;
    CallWriter *writer = &current_thread->calls;
    if (writer->top && key_expects(shadow_top(writer), (uint32_t)mark)) {
        uint32_t number = method_numbers[counter];
        CallKey key = key_above(shadow_top(writer), number);
        if (calls_try_enter(writer, as_frame_key(key), number))
            return (jlong)key;
    }
    return (jlong)enter_slowly(jni, carrier, (uint32_t)counter, (uint32_t)mark);
}

/* With `has_thrown`, the constructors that called this one as super() or this() have ended too. */
OFF_THE_HOT_PATH static void leave_slowly(JNIEnv *jni, jthread carrier, CallKey key,
                                          bool has_thrown)
{
    CallWriter *writer = begin_slow_path(jni, carrier);
    if (!writer)
        return;
    size_t depth = find_frame(writer, key);
    while (has_thrown && depth > 1 && !(shadow_key_at(writer, depth) & KEY_IS_CALLBACK) &&
           key_mark(shadow_key_at(writer, depth - 1)))
        depth--;
    if (depth)
        close_frame(writer, depth);
    vm_leave_callback();
}

void JNICALL on_leave(JNIEnv *jni, jclass owner, jthread carrier, jlong key)
{
    (void)owner;
    if (!calls_try_leave(&current_thread->calls, as_frame_key((CallKey)key)))
        leave_slowly(jni, carrier, (CallKey)key, false);
}

void JNICALL on_unwind(JNIEnv *jni, jclass owner, jthread carrier, jlong key)
{
    (void)owner;
    leave_slowly(jni, carrier, (CallKey)key, true);
}

void JNICALL on_settle(JNIEnv *jni, jclass owner, jthread carrier, jlong key, jint mark)
{
    (void)owner;
    CallWriter *writer = begin_slow_path(jni, carrier);
    if (!writer)
        return;
    size_t depth = find_frame(writer, (CallKey)key);
    if (depth)
        calls_leave_to(writer, depth);
    if (depth && depth == calls_depth(writer))
        shadow_set_top(writer, (shadow_top(writer) & ~(CallKey)KEY_MARK_MASK) | (CallKey)mark);
    vm_leave_callback();
}

/* The probes are not compiled yet when the cost is measured, so this does their work. Each is a
 * call that looks at its slot. Where it goes on to native code, the way back has a fence. */
__attribute__((noinline)) static void imitate_probe(FrameKey key, bool is_enter)
{
    CallWriter *writer = &current_thread->calls;
    (void)__atomic_load_n(&slots[writer->thread % WRITER_SLOTS].owner, __ATOMIC_ACQUIRE);
    if (is_enter && !calls_try_enter(writer, key, TRACE_FIRST_METHOD))
        calls_enter(writer, key, TRACE_FIRST_METHOD);
    if (!is_enter && !calls_try_leave(writer, key))
        calls_leave(writer, key);
    if (!writer->clock.is_ticked)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void enter_and_leave(void)
{
    FrameKey key = as_frame_key(key_above(0, TRACE_FIRST_METHOD));
    imitate_probe(key, true);
    imitate_probe(key, false);
}

void timing_measure_cost(void)
{
    AgentThread *thread = thread_attach();
    if (thread)
        calls_measure_cost(&thread->calls, enter_and_leave);
}
