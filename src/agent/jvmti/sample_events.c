#include "agent/jvmti/sample_events.h"

#include "agent/core/os/message.h"
#include "agent/core/sampling/adoption.h"
#include "agent/core/sampling/modules.h"
#include "agent/core/sampling/switch.h"
#include "agent/core/threads.h"
#include "agent/jvmti/gc_events.h"
#include "agent/jvmti/naming.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <ucontext.h>

/* No header declares these. */
typedef struct {
    jint instruction;
    jmethodID method;
} CallFrame;

typedef struct {
    JNIEnv *jni;
    jint frame_count; /* or why there are none */
    CallFrame *frames;
} CallTrace;

enum {
    NO_JAVA_FRAME = 0,
    THREAD_IS_EXITING = -8,
};

static void (*get_call_trace)(CallTrace *trace, jint most_frames, void *context);
static AgentOptions settings;
static pthread_key_t vm_thread_key;

bool sample_events_are_possible(void)
{
    *(void **)&get_call_trace = vm_symbol("AsyncGetCallTrace");
    return get_call_trace != NULL;
}

static const void *address_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (void *)context->uc_mcontext.pc;
#else
    (void)context;
    return NULL;
#endif
}

static ThreadActivity activity_by_name(const char *name)
{
    static const char *const collectors[] = {"GC Thread", "G1 ",     "ZDri",      "ZWorker",
                                             "XDri",      "XWorker", "Shenandoah"};
    if (name[0] == 'C' && name[1] && strncmp(name + 2, " Compiler", 9) == 0)
        return ACTIVITY_COMPILING;
    bool collects = strcmp(name, "VM Thread") == 0 && gc_events_is_pausing();
    for (size_t i = 0; i < sizeof collectors / sizeof *collectors; i++)
        collects |= strncmp(name, collectors[i], strlen(collectors[i])) == 0;
    return collects ? ACTIVITY_COLLECTING : ACTIVITY_PROGRAM;
}

static ThreadActivity walk(AgentThread *thread, void *context)
{
    /* On a thread that is not the VM's, asking the VM would allocate its thread-local storage. */
    CallTrace trace = {pthread_getspecific(vm_thread_key) ? vm_jni() : NULL, NO_JAVA_FRAME};
    if (trace.jni &&
        pages_reserve(&thread->sampled_frames, settings.most_frames * sizeof(CallFrame))) {
        trace.frames = thread->sampled_frames.bytes;
        get_call_trace(&trace, (jint)settings.most_frames, context);
    }
    for (jint i = 0; i < trace.frame_count; i++) {
        if (trace.frames[i].method)
            stack_record_add_method(&thread->sampler.stack, naming_method(trace.frames[i].method));
        else
            stack_record_add_address(&thread->sampler.stack, NULL);
    }
    if (trace.frame_count > 0)
        return ACTIVITY_PROGRAM;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    ThreadActivity activity = activity_by_name(name);
    bool runs_java = strcmp(name, "Service Thread") != 0 && strcmp(name, "Sweeper thread") != 0;
    bool has_failed =
        runs_java && trace.frame_count != NO_JAVA_FRAME && trace.frame_count != THREAD_IS_EXITING;
    return activity == ACTIVITY_PROGRAM && has_failed ? ACTIVITY_UNWALKED : activity;
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    if (!vm_enter_callback())
        return;
    int saved_errno = errno;
    AgentThread *thread = thread_recognise();
    if (thread && sampler_begin(&thread->sampler, address_of(context))) {
        stack_record_add_address(&thread->sampler.stack, address_of(context));
        sampler_write(&thread->sampler, walk(thread, context));
    }
    errno = saved_errno;
    vm_leave_callback();
}

/* The handler stays after a recording, because a signal may still be on its way. */
static bool take_signal(int signal)
{
    struct sigaction old;
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    return sigaction(signal, NULL, &old) == 0 &&
           (old.sa_handler == SIG_DFL || old.sa_sigaction == on_signal) &&
           sigaction(signal, &ours, NULL) == 0;
}

/* Never SIGPROF or SIGVTALRM: the JDK's flight recorder and other profilers may want them later,
 * and the former takes no samples if it finds a handler there. Linux itself never sends SIGSTKFLT.
 * It comes before the real-time signals because those queue up while a thread blocks them. */
static int choose_signal(void)
{
    if (take_signal(SIGSTKFLT))
        return SIGSTKFLT;
    /* The JDK takes the highest ones when it needs them. */
    for (int signal = SIGRTMIN; signal < SIGRTMAX - 2; signal++) {
        if (take_signal(signal))
            return signal;
    }
    return 0;
}

/* HotSpot keeps each of its threads under a key, and Thread.eetop has the same address. */
static bool find_vm_thread_key(JNIEnv *jni)
{
    jthread thread = NULL;
    jclass class = JNI(FindClass, "java/lang/Thread");
    jfieldID field = class ? JNI(GetFieldID, class, "eetop", "J") : NULL;
    JNI(ExceptionClear);
    if (!field || !JVMTI(GetCurrentThread, &thread))
        return false;
    void *address = (void *)(uintptr_t)JNI(GetLongField, thread, field);
    for (vm_thread_key = 0; vm_thread_key < PTHREAD_KEYS_MAX; vm_thread_key++) {
        if (pthread_getspecific(vm_thread_key) == address)
            return true;
    }
    return false;
}

/* HotSpot walks no stack unless this event is on. */
void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jvmti;
    (void)jni;
    (void)thread;
    (void)class;
}

/* A walk cannot make the ids of methods, and asking for them does. */
void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jvmti;
    (void)jni;
    (void)thread;
    jint count;
    jmethodID *methods = NULL;
    JVMTI(GetClassMethods, class, &count, &methods);
    vm_free(methods);
}

/* By the wall clock, the VM's idle workers would bury the program. */
static bool wants_thread(const char *name)
{
    return !settings.wall_clock || activity_by_name(name) == ACTIVITY_PROGRAM;
}

void sample_events_look_around(void)
{
    modules_note_new();
    adoption_scan(wants_thread);
}

void sample_events_begin(JNIEnv *jni, const AgentOptions *options)
{
    settings = *options;
    settings.most_frames++; /* for the native address that each stack starts with */
    sampler_configure(&settings);
    int signal = find_vm_thread_key(jni) ? choose_signal() : 0;
    if (!signal) {
        agent_say("no signal is free, or this VM's threads are unknown, so no samples are taken");
        return;
    }
    vm_listen(JVMTI_EVENT_CLASS_LOAD, true);
    vm_listen(JVMTI_EVENT_CLASS_PREPARE, true);
    VmClasses loaded = vm_loaded_classes(jni);
    for (jint i = 0; i < loaded.count; i++)
        on_class_prepare(vm.jvmti, jni, NULL, loaded.classes[i]);
    vm_classes_clear(jni, &loaded);
    sample_events_look_around();
    sampler_use_signal(signal);
}
