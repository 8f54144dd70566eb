/* Notices a program that has asked for multicore JIT, so that the report can say why it had none.
 * The runtime neither starts it nor keeps its code while a profiler watches compiles. */
#include "agent/core/trace/names.h"
#include "agent/coreclr/feature.h"
#include "agent/coreclr/names/naming.h"
#include "format/handover/dotnet.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    INFO_FIND_FUNCTION = 8,
    INFO_GET_CODE_STARTS = 90,
    IMPORT_FIND_TYPE = 9,
    IMPORT_FIND_METHOD = 27,
};

/* Either of the first two may be inlined in the program. */
static struct {
    const ComChar *type;
    const ComChar *method;
    uint32_t token;
} starters[] = {
    {u"System.Runtime.ProfileOptimization", u"StartProfile"},
    {u"System.Runtime.Loader.AssemblyLoadContext", u"StartProfileOptimization"},
    {u"System.Runtime.Loader.AssemblyLoadContext", u"InternalStartProfile"},
};

static _Atomic ClrModule core_library;

static void on_module_loaded(ClrModule module)
{
    if (!core_library)
        core_library = module;
}

/* 0 if it has been trimmed away. */
static uint32_t find_token(const ComChar *type_name, const ComChar *name)
{
    Metadata *metadata = metadata_having(core_library, TOKEN_GLOBAL_TYPE);
    uint32_t type = 0;
    uint32_t token = 0;
    bool is_found =
        metadata &&
        COM_METHOD(metadata, IMPORT_FIND_TYPE, const ComChar *, uint32_t,
                   uint32_t *)(metadata, type_name, 0, &type) == COM_OK &&
        COM_METHOD(metadata, IMPORT_FIND_METHOD, uint32_t, const ComChar *, void *, uint32_t,
                   uint32_t *)(metadata, type, name, NULL, 0, &token) == COM_OK;
    return is_found ? token : 0;
}

static bool has_run(uint32_t token)
{
    ClrFunction function = 0;
    uintptr_t start = 0;
    uint32_t count = 0;
    if (token && CLR_INFO(INFO_FIND_FUNCTION, ClrModule, uint32_t,
                          ClrFunction *)(clr.info, core_library, token, &function) == COM_OK)
        CLR_INFO(INFO_GET_CODE_STARTS, ClrFunction, uintptr_t, uint32_t, uint32_t *, uintptr_t *)
    (clr.info, function, 0, 1, &count, &start);
    return count > 0;
}

static void look_for_request(void)
{
    static bool has_tokens;
    static bool has_told;
    /* Opening the core library's metadata takes 5 ms. All but trivial programs have had it opened.
     */
    if (has_told || !(has_tokens || naming_has_module(core_library)))
        return;
    for (size_t i = 0; i < sizeof starters / sizeof *starters; i++) {
        if (!has_tokens)
            starters[i].token = find_token(starters[i].type, starters[i].method);
        has_told |= has_run(starters[i].token);
    }
    has_tokens = true;
    if (has_told)
        names_add(RECORD_NO_MULTICORE_JIT, NULL, 0);
}

static const char *obstacle(const AgentOptions *options)
{
    (void)options;
    return clr.is_attach || dotnet_setting(environ, "MultiCoreJitProfile")
               ? "the agent does not watch the compiles of its start"
               : NULL;
}

const Feature multicore_feature = {
    .serves = EVENT_JIT,
    .flags = CLR_WATCH_MODULES,
    .listeners = (const Listener[]){LISTEN(ON_MODULE_LOADED, on_module_loaded), {0}},
    .obstacle = obstacle,
    .do_round = look_for_request,
};
