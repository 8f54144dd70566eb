#include "launch/dotnet.h"

#include "launch/program_file.h"
#include "model/nettrace_spool.h"

#include <string.h>

#define RUNTIME_PROVIDER "Microsoft-Windows-DotNETRuntime"
#define SAMPLE_PROVIDER "Microsoft-DotNETCore-SampleProfiler"

/* From ClrEtwAll.man in dotnet/runtime. */
#define KEYWORD_GC UINT64_C(0x1)
#define KEYWORD_LOADER UINT64_C(0x8)
#define KEYWORD_JIT UINT64_C(0x10)
#define KEYWORD_CONTENTION UINT64_C(0x4000)
#define KEYWORD_EXCEPTIONS UINT64_C(0x8000)
#define KEYWORD_TYPES UINT64_C(0x80000)
#define KEYWORD_HEAP_DUMP UINT64_C(0x100000)
#define KEYWORD_COLLECT UINT64_C(0x800000)
#define KEYWORD_TYPE_NAMES UINT64_C(0x1000000)
#define KEYWORD_METHOD_DETAILS UINT64_C(0x4000000000)
#define KEYWORD_ALLOCATION_SAMPLES UINT64_C(0x80000000000)

enum {
    LEVEL_INFORMATIONAL = 4,
    LEVEL_VERBOSE = 5,
    /* Each sample stops every thread, which costs far more than a signal does on Mono. */
    USUAL_INTERVAL_MS = 20,
};

EventPipeConfig dotnet_config(guint32 settings)
{
    const EventSet stacks = EVENT_SAMPLES | EVENT_ALLOC_STACKS | EVENT_EXCEPTIONS;
    const struct {
        EventSet events;
        guint level;
        guint64 keywords;
    } needs[] = {
        /* Stacks need the compiles too, or a run that is killed would have no names at all. The
         * details and types are the arguments of generic methods, and tell nested types apart. */
        {EVENT_JIT | EVENT_ALLOC | stacks, LEVEL_VERBOSE,
         KEYWORD_JIT | KEYWORD_METHOD_DETAILS | KEYWORD_TYPES | KEYWORD_TYPE_NAMES},
        /* A thread that is blocked on a lock looks like one that runs the locking method. */
        {EVENT_SAMPLES, LEVEL_INFORMATIONAL, KEYWORD_CONTENTION},
        {EVENT_GC, LEVEL_INFORMATIONAL, KEYWORD_GC},
        /* Before .NET 10 there are only the collector's ticks. */
        {EVENT_ALLOC, LEVEL_VERBOSE, KEYWORD_ALLOCATION_SAMPLES | KEYWORD_GC},
        {EVENT_EXCEPTIONS, LEVEL_INFORMATIONAL, KEYWORD_EXCEPTIONS},
    };
    /* The rundown names the stacks of compiles too, which tell those that tracing caused. */
    EventPipeConfig config = {{{RUNTIME_PROVIDER, KEYWORD_LOADER, LEVEL_INFORMATIONAL},
                               {SAMPLE_PROVIDER, 0, LEVEL_INFORMATIONAL}},
                              settings & EVENT_SAMPLES ? 2 : 1,
                              (settings & (stacks | EVENT_JIT)) != 0};
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        if (settings & needs[i].events) {
            config.providers->keywords |= needs[i].keywords;
            config.providers->level = MAX(config.providers->level, needs[i].level);
        }
    }
    return config;
}

EventPipeConfig dotnet_names_config(void)
{
    EventPipeConfig config = dotnet_config(0);
    config.wants_rundown = TRUE;
    return config;
}

EventPipeConfig dotnet_snapshot_config(void)
{
    guint64 keywords =
        KEYWORD_GC | KEYWORD_TYPES | KEYWORD_TYPE_NAMES | KEYWORD_HEAP_DUMP | KEYWORD_COLLECT;
    return (EventPipeConfig){{{RUNTIME_PROVIDER, keywords, LEVEL_INFORMATIONAL}}, 1};
}

char *dotnet_spool_path(const char *folder, guint64 run, guint32 settings, const char *process)
{
    return g_strdup_printf("%s/" NETTRACE_SPOOL_FORMAT, folder, (unsigned long long)run, settings,
                           process);
}

char **dotnet_add_tracing(char **environment, const char *folder, guint64 run, guint32 settings)
{
    EventPipeConfig config = dotnet_config(settings);
    g_autoptr(GString) providers = g_string_new(NULL);
    /* Without the last colon, .NET 6 crashes on a list. */
    for (guint i = 0; i < config.provider_count; i++)
        g_string_append_printf(providers, "%s%s:0x%" G_GINT64_MODIFIER "x:%u:", i ? "," : "",
                               config.providers[i].name, config.providers[i].keywords,
                               config.providers[i].level);
    guint interval_ms = settings >> NETTRACE_INTERVAL_SHIFT;
    g_autofree char *path = dotnet_spool_path(folder, run, settings, "{pid}");
    g_autofree char *interval =
        g_strdup_printf("%x", interval_ms ? interval_ms : USUAL_INTERVAL_MS);
    const char *variables[][2] = {
        {"DOTNET_EnableEventPipe", "1"},
        {"DOTNET_EventPipeConfig", providers->str},
        {"DOTNET_EventPipeOutputPath", path},
        {"DOTNET_EventPipeOutputStreaming", "1"},
        {"DOTNET_EventPipeRundown", config.wants_rundown ? "1" : "0"},
        {"DOTNET_EventPipeThreadSamplingRate", interval},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        environment = g_environ_setenv(environment, variables[i][0], variables[i][1], TRUE);
    return environment;
}

gboolean dotnet_is_launcher(const char *path)
{
    /* Every host names this entry point. It is joined here so that jitwick does not pass for one.
     */
    g_autofree char *entry = g_strjoin("_", "hostfxr", "main", "startupinfo", NULL);
    return program_file_mentions(path, entry);
}

char *dotnet_list_runtimes(const char *path)
{
    g_autofree char *listing = NULL;
    char *command[] = {(char *)path, "--list-runtimes", NULL};
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL,
                      &status, NULL) ||
        status != 0)
        return NULL;
    const char *lead = "Microsoft.NETCore.App ";
    GString *versions = g_string_new(NULL);
    for (const char *at = listing; (at = strstr(at, lead));) {
        at += strlen(lead);
        g_string_append_printf(versions, "%s%.*s", versions->len ? ", " : "",
                               (int)strcspn(at, " \n"), at);
    }
    return g_string_free(versions, versions->len == 0);
}
