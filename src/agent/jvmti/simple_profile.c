#include "agent/jvmti/simple_profile.h"

#include "agent/core/keeper.h"
#include "agent/core/options/items.h"
#include "agent/core/os/message.h"
#include "agent/core/status.h"
#include "agent/jvmti/counts/json_dump.h"
#include "agent/jvmti/options.h"
#include "agent/jvmti/probes/probing.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const AgentOptions *settings;
static pthread_t starter;
static pthread_mutex_t dumping = PTHREAD_MUTEX_INITIALIZER;

/* Returns the option that the item spells, or NULL. One that needs a value counts only with it:
 * `out` is a path, and `out=x` is an option. */
static const Option *option_in(char *item)
{
    char *value = item + strspn(item, " ");
    const Option *option = option_find(strsep(&value, "="), jvm_options, NULL);
    return option && (value || !option->value || *option->value == '[') ? option : NULL;
}

/* The first item that is no option starts the path. But if the text also names an event or a trace,
 * and no dump, that item is more likely a mistyped option, and is left for the parser to report. */
char *simple_profile_translate(const char *text)
{
    char *items = strdup(text);
    const char *path = NULL;
    bool names_dump = false;
    bool names_trace = false;
    for (char *rest = items; rest;) {
        char *item = option_next_item(&rest);
        if (!*item)
            continue;
        const Option *option = option_in(item);
        path = path || option ? path : text + (item - items);
        names_dump |= option && strncmp(*option->names, "dump_on_", strlen("dump_on_")) == 0;
        names_trace |= option && (option->events || strcmp(*option->names, "output") == 0);
    }
    free(items);
    char *translated;
    if (!path || (names_trace && !names_dump))
        return strdup(text);
    return asprintf(&translated, "%.*scounts-json=%s", (int)(path - text), text, path) < 0
               ? NULL
               : translated;
}

static void report_failure(void)
{
    FailureReason reason;
    if (status_take_failure(&reason))
        agent_say("%s; counting has stopped and the program runs on", reason.text);
}

bool simple_profile_begin(JNIEnv *jni, const AgentOptions *options)
{
    if (!json_dump_begin(options->counts_json))
        return false;
    settings = options;
    starter = pthread_self();
    status_start();
    keeper_start(report_failure);
    probing_begin(jni, options, false);
    if (!status_is_recording()) {
        keeper_stop();
        settings = NULL;
        return false;
    }
    if (vm.is_limited)
        agent_say("this app is not fully debuggable, so calls in precompiled code may be missed");
    vm_listen(JVMTI_EVENT_DATA_DUMP_REQUEST, true);
    if (options->dumps_at_main_stop)
        vm_listen(JVMTI_EVENT_THREAD_END, true);
    return true;
}

bool simple_profile_is_on(void)
{
    return settings != NULL;
}

void JNICALL on_dump_request(jvmtiEnv *jvmti)
{
    (void)jvmti;
    pthread_mutex_lock(&dumping);
    json_dump_write(settings->counts_json);
    pthread_mutex_unlock(&dumping);
}

void simple_profile_note_thread_end(void)
{
    if (!pthread_equal(pthread_self(), starter))
        return;
    vm_listen(JVMTI_EVENT_THREAD_END, false);
    on_dump_request(vm.jvmti);
}

void simple_profile_end_with_vm(void)
{
    if (settings)
        keeper_stop();
    if (settings && (settings->dumps_at_shutdown || settings->dumps_at_main_stop))
        on_dump_request(vm.jvmti);
}
