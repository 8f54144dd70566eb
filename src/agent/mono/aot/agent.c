/* The AOT recorder's entry points, and when it ends. */
#include "agent/core/os/helper_thread.h"
#include "agent/core/os/message.h"
#include "agent/mono/aot/delivery.h"
#include "agent/mono/aot/server.h"
#include "agent/mono/outside_call.h"
#include "agent/mono/reflection.h"

#include <mono/jit/jit.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENTRY_POINT __attribute__((visibility("default")))

/* Mono puts the name that it was given into the symbol, hyphen and all. */
ENTRY_POINT void
init_jitwick_aot(const char *description) __asm__("\"mono_profiler_init_jitwick-aot\"");
ENTRY_POINT void mono_profiler_init_aot(const char *description);

typedef enum {
    RECORDING,
    DELIVERING,
    FINISHED,
} Stage;

typedef enum {
    FROM_MONO,    /* on one of its threads */
    FROM_OUTSIDE, /* on one of ours */
    WITHOUT_MONO, /* it can no longer run code */
} Caller;

static AotSettings settings;
static MonoMethodDesc *write_at;
static _Atomic Stage stage;
static _Thread_local bool is_delivering;
static EncodedProfile final_profile;

static bool send_final_profile(void)
{
    is_delivering = true;
    return deliver_to_method(&final_profile, &settings);
}

static bool try_receiver(Caller caller)
{
    if (settings.send_to && caller == WITHOUT_MONO)
        agent_say("cannot send the AOT profile to %s: the program is ending abruptly",
                  settings.send_to);
    return settings.send_to && caller != WITHOUT_MONO &&
           (caller == FROM_MONO ? send_final_profile() : outside_call(send_final_profile));
}

/* Returns false if recording had ended already. */
static bool finish(Caller caller)
{
    if (!atomic_compare_exchange_strong(&stage, &(Stage){RECORDING}, DELIVERING))
        return false;
    final_profile = collection_encode();
    if (settings.tokens_folder)
        collection_write_tokens(settings.tokens_folder);
    if (!final_profile.bytes)
        agent_say("no AOT profile is written: out of memory");
    else if (!try_receiver(caller))
        deliver_to_output(&final_profile, settings.output);
    free(final_profile.bytes);
    stage = FINISHED;
    return true;
}

static void finish_with_program(Caller caller)
{
    if (finish(caller) && write_at)
        agent_say(
            "%s was never compiled, so the profile is of the whole run; if it was inlined, mark "
            "it [MethodImpl(MethodImplOptions.NoInlining)]",
            settings.write_at);
}

/* Mono's own matching fails on a type that is nested twice. */
static bool is_write_at_method(MonoMethod *method)
{
    if (!write_at || !mono_method_desc_match(write_at, method))
        return false;
    TypeName type;
    reflect_type_name(mono_method_get_class(method), &type);
    char name[2 * LONGEST_TYPE_PATH];
    snprintf(name, sizeof name, "%s%s%s:", type.name_space, *type.name_space ? "." : "", type.path);
    return strncmp(settings.write_at, name, strlen(name)) == 0 ||
           mono_method_desc_full_match(write_at, method);
}

static void on_jit_done(MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *code)
{
    (void)profiler;
    (void)code;
    if (stage != RECORDING)
        return;
    if (is_write_at_method(method))
        finish(FROM_MONO);
    else
        collection_add(method, &settings);
}

static void finish_from_outside(void)
{
    finish(FROM_OUTSIDE);
}

static void *finish_after_duration(void *unused)
{
    sleep((unsigned)settings.duration_seconds);
    finish_from_outside();
    return unused;
}

static void on_runtime_ready(MonoProfiler *profiler)
{
    (void)profiler;
    outside_call_allow();
    if (settings.duration_seconds >= 0 &&
        !helper_thread_start("jitwick timer", finish_after_duration))
        agent_say("option duration is left out: cannot start a thread");
    if (settings.port >= 0)
        server_start(settings.port, finish_from_outside);
}

static void on_shutdown_begin(MonoProfiler *profiler)
{
    (void)profiler;
    /* The receiver itself may be what ends the program. */
    if (!is_delivering)
        outside_call_forbid();
    /* Shutting down runs managed code too, which belongs in the profile. But a receiving method
     * must be called while Mono can still run it. */
    if (settings.send_to)
        finish_with_program(FROM_MONO);
}

static void on_shutdown_end(MonoProfiler *profiler)
{
    (void)profiler;
    finish_with_program(WITHOUT_MONO);
}

static void on_process_exit(void)
{
    finish_with_program(WITHOUT_MONO);
    /* Another thread may be half way through. */
    for (int waited_ms = 0; stage == DELIVERING && !is_delivering && waited_ms < 5000; waited_ms++)
        usleep(1000);
}

/* A forked child has a copy of the profile, and must leave the parent's file alone. */
static void on_fork_in_child(void)
{
    stage = FINISHED;
}

void mono_profiler_init_aot(const char *description)
{
    static bool is_loaded;
    if (is_loaded)
        agent_say("'%s' is left out: this process is already being recorded", description);
    if (is_loaded || mono_jit_aot_compiling())
        return;
    is_loaded = true;
    pthread_atfork(NULL, NULL, on_fork_in_child);
    const char *colon = strchr(description, ':');
    settings = aot_settings_parse(colon ? colon + 1 : "");
    if (settings.write_at && !(write_at = mono_method_desc_new(settings.write_at, true)))
        agent_say("option write-at-method is left out: '%s' is not like Namespace.Class:Method",
                  settings.write_at);
    atexit(on_process_exit);
    MonoProfilerHandle profiler = mono_profiler_create(NULL);
    mono_profiler_set_runtime_initialized_callback(profiler, on_runtime_ready);
    mono_profiler_set_runtime_shutdown_begin_callback(profiler, on_shutdown_begin);
    mono_profiler_set_runtime_shutdown_end_callback(profiler, on_shutdown_end);
    mono_profiler_set_jit_done_callback(profiler, on_jit_done);
}

void init_jitwick_aot(const char *description)
{
    mono_profiler_init_aot(description);
}
