#include "agent/coreclr/calls/from_start.h"

#include "agent/coreclr/calls/precompiled.h"
#include "agent/coreclr/calls/tail_frames.h"
#include "format/trace/call_steps.h"

enum {
    INFO_SET_BODY = 24,
    INFO_SET_MAP = 29,
};

static bool is_timed;

/* A counted method is rewritten as its module loads, so that the compiler can inline it with its
 * probe. The rest wait for their first compile, and are not inlined: a module that is made at run
 * time has no methods yet, and a timed method needs a new signature, which takes a search through
 * all of its module's. */
static bool is_rewritten_at_load(const Target *target)
{
    return !is_timed && !target->facts.is_dynamic;
}

/* `rewritten` loses its bytes to the site. */
static void replace_body(Target *target, uint32_t token, RewrittenBody *rewritten)
{
    Site *site = target_site(target, token);
    if (CLR_INFO(INFO_SET_BODY, ClrModule, uint32_t, const void *)(clr.info, target->module, token,
                                                                   rewritten->bytes) < 0) {
        target_give_up(target, token);
        return;
    }
    site->state = SITE_REWRITTEN;
    site->body = rewritten->bytes;
    rewritten->bytes = NULL;
}

static bool always(const ModuleFacts *facts)
{
    (void)facts;
    return true;
}

static void rewrite_all(Target *target)
{
    for (uint32_t row = 1; row <= target->row_count; row++) {
        RewrittenBody rewritten;
        if (target_rewrite(target, TOKEN_METHOD | row, &rewritten))
            replace_body(target, TOKEN_METHOD | row, &rewritten);
        il_free(&rewritten);
    }
}

static void on_module_loaded(ClrModule module, HResult result)
{
    if (result < 0)
        return;
    probes_begin_aside(TRACE_FRAME_PROFILER);
    targets_lock();
    Target *target = targets_add(module, always);
    if (target)
        precompiled_note(target);
    if (target && is_rewritten_at_load(target))
        rewrite_all(target);
    targets_unlock();
    probes_end_aside(TRACE_FRAME_PROFILER);
}

static void on_precompiled_search(ClrFunction function, ComBool *may_use)
{
    MethodDefinition method = definition_of(function);
    targets_lock();
    if (!precompiled_is_usable(targets_find(method.module)))
        *may_use = false;
    targets_unlock();
}

/* The runtime takes the map only for a function, so it is made again now. */
static void prepare_for_compile(Target *target, uint32_t token, ClrFunction function)
{
    RewrittenBody rewritten;
    if (target_rewrite(target, token, &rewritten) &&
        target_site(target, token)->state == SITE_CHOSEN)
        replace_body(target, token, &rewritten);
    Site *site = target_site(target, token);
    if (site) {
        CLR_INFO(INFO_SET_MAP, ClrFunction, ComBool, uint32_t, const IlMapEntry *)
        (clr.info, function, true, (uint32_t)rewritten.map_count, rewritten.map);
        site->state = SITE_MAPPED;
    }
    il_free(&rewritten);
}

static void on_compile_start(ClrFunction function)
{
    MethodDefinition method = definition_of(function);
    targets_lock();
    Target *target = targets_find(method.module);
    const Site *site = target_site(target, method.token);
    if (site && site->state != SITE_MAPPED) {
        probes_begin_aside(TRACE_FRAME_PROFILER);
        prepare_for_compile(target, method.token, function);
        probes_end_aside(TRACE_FRAME_PROFILER);
    }
    if (is_timed)
        tail_frames_note(function, target_site(target, method.token));
    targets_unlock();
}

static void on_inlining(ClrFunction caller, ClrFunction callee, ComBool *may_inline)
{
    (void)caller;
    MethodDefinition method = definition_of(callee);
    targets_lock();
    Target *target = targets_find(method.module);
    if (target && !is_rewritten_at_load(target) && target_site(target, method.token))
        *may_inline = false;
    targets_unlock();
}

void from_start_begin(bool times_calls)
{
    static const Listener listeners[] = {
        LISTEN(ON_MODULE_LOADED, on_module_loaded),
        LISTEN(ON_PRECOMPILED_SEARCH, on_precompiled_search),
        LISTEN(ON_COMPILE_START, on_compile_start),
        LISTEN(ON_INLINING, on_inlining),
        {0},
    };
    is_timed = times_calls;
    callbacks_add(listeners);
    clr_change_flags(CLR_WATCH_PRECOMPILED, 0);
}
