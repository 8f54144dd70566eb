#include "agent/coreclr/calls/rejit.h"

#include "agent/core/os/message.h"
#include "agent/core/status.h"
#include "agent/coreclr/calls/choice.h"
#include "agent/coreclr/calls/tail_frames.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

enum {
    INFO_REVERT = 74,
    INFO_REJIT_WITH_INLINERS = 96,
    CONTROL_SET_BODY = 4,
    CONTROL_SET_MAP = 5,
    REJIT_BLOCKS_INLINING = 1,
    REJIT_REPORTS_INLINERS = 2,
};

/* In two arrays, as the runtime takes it. */
typedef struct {
    ClrModule *modules;
    uint32_t *tokens;
    uint32_t count;
    uint32_t capacity;
} MethodList;

/* All that have new code, under the lock of the targets. */
static MethodList changed;
/* Each request stops the program, so the modules that are there at first share one. */
static MethodList at_attach;

static bool list_add(MethodList *list, ClrModule module, uint32_t token)
{
    if (list->count == list->capacity) {
        uint32_t capacity = 2 * list->capacity + 256;
        ClrModule *modules = realloc(list->modules, capacity * sizeof *modules);
        list->modules = modules ? modules : list->modules;
        uint32_t *tokens = realloc(list->tokens, capacity * sizeof *tokens);
        list->tokens = tokens ? tokens : list->tokens;
        if (!modules || !tokens) {
            status_fail("cannot list the methods to compile again", ENOMEM);
            return false;
        }
        list->capacity = capacity;
    }
    list->modules[list->count] = module;
    list->tokens[list->count++] = token;
    return true;
}

static void list_free(MethodList *list)
{
    free(list->modules);
    free(list->tokens);
    *list = (MethodList){0};
}

/* The runtime keeps only one version of the code of a dynamic or collectible module. It does not
 * know everywhere that the core library is inlined, and can crash if a helper there is replaced. */
static bool is_rewritable(const ModuleFacts *facts)
{
    return !facts->is_dynamic && !facts->is_collectible &&
           !assembly_is_core(text_string(&facts->assembly));
}

static void add_module(ClrModule module, MethodList *wanted)
{
    targets_lock();
    Target *target = targets_add(module, is_rewritable);
    for (uint32_t row = 1; target && is_rewritable(&target->facts) && row <= target->row_count;
         row++) {
        uint32_t token = TOKEN_METHOD | row;
        if (target_site(target, token) && list_add(&changed, module, token))
            list_add(wanted, module, token);
    }
    targets_unlock();
}

/* Not under the lock of the targets: this waits for every thread, and calls on_failure. */
static void request(MethodList *wanted)
{
    if (wanted->count &&
        CLR_INFO(INFO_REJIT_WITH_INLINERS, uint32_t, uint32_t, const ClrModule *,
                 const uint32_t *)(clr.info, REJIT_BLOCKS_INLINING | REJIT_REPORTS_INLINERS,
                                   wanted->count, wanted->modules, wanted->tokens) < 0)
        status_fail("the runtime will not compile methods again", 0);
    list_free(wanted);
}

static void add_earlier_module(ClrModule module)
{
    add_module(module, &at_attach);
}

void rejit_catch_up(void)
{
    clr_visit_modules(add_earlier_module);
    /* .NET 8 can crash if a method is replaced while the compiler is inlining it. on_inlining lets
     * no more of that begin, and this lets what is under way end. */
    if (clr.major_version == 8)
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    request(&at_attach);
}

static void on_module_loaded(ClrModule module, HResult result)
{
    MethodList wanted = {0};
    if (result >= 0)
        add_module(module, &wanted);
    request(&wanted);
}

static bool hand_over(const RewrittenBody *rewritten, ComObject *control)
{
    if (COM_METHOD(control, CONTROL_SET_BODY, uint32_t,
                   const void *)(control, (uint32_t)rewritten->size, rewritten->bytes) < 0)
        return false;
    COM_METHOD(control, CONTROL_SET_MAP, uint32_t, const IlMapEntry *)
    (control, (uint32_t)rewritten->map_count, rewritten->map);
    return true;
}

static void on_body_wanted(ClrModule module, uint32_t token, ComObject *control)
{
    targets_lock();
    Target *target = targets_find(module);
    RewrittenBody rewritten = {0};
    /* Any other is being compiled again only because it had inlined one of ours. */
    if (!target_site(target, token))
        list_add(&changed, module, token);
    else if (target_rewrite(target, token, &rewritten) && !hand_over(&rewritten, control))
        target_give_up(target, token);
    targets_unlock();
    il_free(&rewritten);
}

static void on_failure(ClrModule module, uint32_t token)
{
    targets_lock();
    target_give_up(targets_find(module), token);
    targets_unlock();
}

static void on_recompile_start(ClrFunction function)
{
    MethodDefinition method = definition_of(function);
    targets_lock();
    tail_frames_note(function, target_site(targets_find(method.module), method.token));
    targets_unlock();
}

/* A module that is made at run time gets its methods after it has loaded, so they are listed as
 * they are compiled. Returns whether the method has probes. */
static bool note_compile(ClrFunction function)
{
    MethodDefinition method = definition_of(function);
    targets_lock();
    Target *target = targets_find(method.module);
    if (target && !is_rewritable(&target->facts))
        target_give_up(target, method.token);
    bool has_probes = target_site(target, method.token) != NULL;
    targets_unlock();
    return has_probes;
}

static void on_compile_start(ClrFunction function)
{
    note_compile(function);
}

static void on_inlining(ClrFunction caller, ClrFunction callee, ComBool *may_inline)
{
    (void)caller;
    if (note_compile(callee))
        *may_inline = false;
}

const char *rejit_obstacle(void)
{
    /* They crash as they look for the inliners of a method that is not loaded. */
    if (clr.major_version < 8)
        return "before .NET 8 that is not safe after an attach; start it with `jitwick record "
               "--paused`";
    return clr_change_flags(CLR_ALLOW_REJIT | CLR_WATCH_COMPILES, 0)
               ? NULL
               : "its runtime will not compile methods again";
}

void rejit_begin(void)
{
    static const Listener listeners[] = {
        LISTEN(ON_MODULE_LOADED, on_module_loaded),
        LISTEN(ON_REJIT_BODY_WANTED, on_body_wanted),
        LISTEN(ON_REJIT_FAILURE, on_failure),
        LISTEN(ON_RECOMPILE_START, on_recompile_start),
        LISTEN(ON_COMPILE_START, on_compile_start),
        LISTEN(ON_INLINING, on_inlining),
        {0},
    };
    callbacks_add(listeners);
    clr_change_flags(CLR_ALLOW_REJIT, 0);
}

void rejit_restore(void)
{
    __auto_type revert =
        CLR_INFO(INFO_REVERT, uint32_t, const ClrModule *, const uint32_t *, HResult *);
    /* The recording has given up its flags by now. */
    if (changed.count &&
        (!clr_change_flags(CLR_ALLOW_REJIT, 0) ||
         revert(clr.info, changed.count, changed.modules, changed.tokens, NULL) < 0))
        agent_say("the runtime did not give methods their old code back; they work, but slower");
    clr_change_flags(0, CLR_ALLOW_REJIT);
    list_free(&changed);
}
