#include "analyze/calls/stack_weights.h"

#include "analyze/calls/call_stack.h"
#include "analyze/calls/call_tree.h"
#include "analyze/views/view.h"
#include "base/dense.h"
#include "base/error.h"

/* In these trees the root's children are threads. A node's `calls` is its count and `self` its
 * size, and a `method` with this bit is a type. */
#define FRAME_IS_TYPE 0x80000000U

enum {
    CALLS,
    SAMPLES,
    ALLOC_SITES,
    EXCEPTIONS,
    ALLOC,
    JIT
};

#define ALLOCATED {{"alloc_objects", "count"}, {"alloc_space", "bytes"}}, AMOUNT_SIZE

/* clang-format off */
const Weighing weighings[WEIGHING_COUNT] = {
    [CALLS] = {"calls", "time in each call path; or, of counts, the calls of each method",
               TOPIC_CALLS, BATCH_CALLS | BATCH_COUNTS,
               {{"calls", "count"}, {"wall", "nanoseconds"}}, AMOUNT_SIZE},
    [SAMPLES] = {"samples", "samples of each stack", EVENT_SAMPLES, BATCH_SAMPLE,
                 {{"samples", "count"}, {"cpu", "nanoseconds"}}, AMOUNT_COUNT},
    [ALLOC_SITES] = {"alloc-sites", "bytes allocated, by stack and type", EVENT_ALLOC_STACKS,
                     BATCH_ALLOCATION_STACK, ALLOCATED},
    [EXCEPTIONS] = {"exceptions", "throws, by stack and type", EVENT_EXCEPTIONS, BATCH_THROW,
                    {{"exceptions", "count"}}, AMOUNT_COUNT},
    [ALLOC] = {"alloc", "bytes allocated, by type", EVENT_ALLOC, BATCH_ALLOCATIONS, ALLOCATED},
    [JIT] = {"jit", "time to compile each method", EVENT_JIT, BATCH_COMPILE,
             {{"compiles", "count"}, {"compile_time", "nanoseconds"}}, AMOUNT_SIZE},
};
/* clang-format on */

typedef struct {
    CallTree *tree;
    gboolean has_sizes;
} Tally;

struct StackWeights {
    Profile *profile;
    const Weighing *weighing;
    Tally tallies[WEIGHING_COUNT];
    Table *calls_table; /* the calls view is run for its remarks */
    void *calls_state;
    GArray *open_calls;
    GPtrArray *thread_names;
    GHashTable *thread_numbers; /* name -> 1 + its place among them; NULL if threads are added up */
    GArray *numbers_by_id;
    gboolean wall_clock; /* of the latest sample */
    gboolean has_unlike_samples;
    gboolean has_untimed_compiles;
};

StackWeights *stack_weights_new(Profile *profile, const Weighing *weighing, gboolean by_thread)
{
    StackWeights *weights = g_new(StackWeights, 1);
    *weights = (StackWeights){profile,
                              weighing,
                              .calls_table = table_new(calls_view.columns, calls_view.column_count),
                              .open_calls = call_stacks_new(),
                              .thread_names = g_ptr_array_new(),
                              .thread_numbers = by_thread ? g_hash_table_new(NULL, NULL) : NULL,
                              .numbers_by_id = dense_new(guint32)};
    for (size_t i = 0; i < WEIGHING_COUNT; i++)
        weights->tallies[i].tree = call_tree_new();
    weights->calls_state = calls_view.start(&(ViewContext){profile});
    return weights;
}

static void remark_on_calls(StackWeights *weights)
{
    if (weights->calls_state)
        calls_view.finish(g_steal_pointer(&weights->calls_state), weights->calls_table);
}

void stack_weights_free(StackWeights *weights)
{
    for (size_t i = 0; i < WEIGHING_COUNT; i++)
        call_tree_free(weights->tallies[i].tree);
    remark_on_calls(weights);
    table_free(weights->calls_table);
    g_array_unref(weights->open_calls);
    g_ptr_array_unref(weights->thread_names);
    g_clear_pointer(&weights->thread_numbers, g_hash_table_unref);
    g_array_unref(weights->numbers_by_id);
    g_free(weights);
}

/* By name, since a thread has another id in each part of a series. */
static guint32 thread_number(StackWeights *weights, ThreadId id)
{
    if (!weights->thread_numbers)
        return 0;
    guint32 *known = dense_at(weights->numbers_by_id, guint32, id);
    if (*known)
        return *known - 1;
    void *name = (void *)profile_thread_label(weights->profile, id);
    if (!g_hash_table_contains(weights->thread_numbers, name)) {
        g_ptr_array_add(weights->thread_names, name);
        g_hash_table_insert(weights->thread_numbers, name,
                            GUINT_TO_POINTER(weights->thread_names->len));
    }
    *known = GPOINTER_TO_UINT(g_hash_table_lookup(weights->thread_numbers, name));
    return *known - 1;
}

static void add_amounts(CallTree *tree, guint32 node, gint64 count, gint64 size)
{
    tree->nodes[node].calls = cell_sum(tree->nodes[node].calls, count);
    tree->nodes[node].self = cell_sum(tree->nodes[node].self, size);
}

static void add_calls(StackWeights *weights, CallTree *tree, guint32 root, const Batch *batch)
{
    CallStack *stack = call_stacks_prepare(weights->open_calls, batch);
    stack->frames[0].owner = root;
    Frame *top = stack->frames + stack->depth;
    CallEvents calls = batch->calls;
    for (size_t i = 0; i < batch->count; i++) {
        tree->nodes[top->owner].self += calls.times_ns[i] - stack->last_ns;
        stack->last_ns = calls.times_ns[i];
        if (calls.methods[i] == METHOD_NONE) {
            top--;
            continue;
        }
        guint32 node = call_tree_child(tree, top->owner, calls.methods[i]);
        tree->nodes[node].calls += calls.weight;
        (++top)->owner = node;
    }
    stack->depth = (gsize)(top - stack->frames);
    call_stack_trim(stack);
}

static guint32 find_stack(CallTree *tree, guint32 node, const StackEvent *stack)
{
    for (size_t frame = MAX(stack->depth, 1); frame-- > 0;)
        node = call_tree_child(tree, node, stack->depth ? stack->frames[frame] : METHOD_NONE);
    return node;
}

static void add_sample(StackWeights *weights, Tally *tally, guint32 root, const StackEvent *sample)
{
    Profile *profile = weights->profile;
    weights->has_unlike_samples |=
        !profile->sample_rate ||
        (tally->has_sizes && weights->wall_clock != profile->samples_wall_clock);
    weights->wall_clock = profile->samples_wall_clock;
    tally->has_sizes = TRUE;
    add_amounts(tally->tree, find_stack(tally->tree, root, sample), whole_amount(sample->count),
                whole_amount(sample_span_ns(sample, profile->reported_rate)));
}

static void add_objects(CallTree *tree, guint32 root, const Batch *batch)
{
    const StackEvent *event = batch->stack;
    guint32 site = batch->kind == BATCH_ALLOCATIONS ? root : find_stack(tree, root, event);
    add_amounts(tree, call_tree_child(tree, site, event->type | FRAME_IS_TYPE),
                whole_amount(event->count), whole_amount(event->bytes));
}

static void add_compile(StackWeights *weights, Tally *tally, guint32 root,
                        const CompileEvent *compile)
{
    if (compile->outcome == COMPILE_PRECOMPILED || compile->outcome == COMPILE_MENTIONED)
        return;
    *(compile->self_ns == CELL_NULL ? &weights->has_untimed_compiles : &tally->has_sizes) = TRUE;
    add_amounts(tally->tree, call_tree_child(tally->tree, root, compile->method), 1,
                compile->self_ns);
}

static void consume(void *state, Batch *batch)
{
    StackWeights *weights = state;
    size_t index = 0;
    while (!(weighings[index].batches & batch->kind))
        index++;
    Tally *tally = &weights->tallies[index];
    CallTree *tree = tally->tree;
    guint32 root = call_tree_child(tree, 0, thread_number(weights, batch->thread));
    if (index == CALLS)
        calls_view.consume(weights->calls_state, batch);
    if (batch->kind == BATCH_CALLS) {
        add_calls(weights, tree, root, batch);
    } else if (batch->kind == BATCH_COUNTS) {
        for (const CountEvent *at = batch->counts; at < batch->counts + batch->count; at++)
            add_amounts(tree, call_tree_child(tree, root, at->method), at->calls, 0);
    } else if (batch->kind == BATCH_SAMPLE) {
        add_sample(weights, tally, root, batch->stack);
    } else if (batch->kind == BATCH_COMPILE) {
        add_compile(weights, tally, root, batch->compile);
    } else {
        add_objects(tree, root, batch);
    }
}

EventSink stack_weights_sink(StackWeights *weights)
{
    unsigned wanted = 0;
    for (const Weighing *weighing = weighings; weighing < weighings + WEIGHING_COUNT; weighing++)
        wanted |= !weights->weighing || weighing == weights->weighing ? weighing->batches : 0;
    return (EventSink){wanted, consume, weights};
}

static gboolean has_events(const Tally *tally)
{
    for (guint32 id = 1; id < tally->tree->count; id++) {
        const TreeNode *node = &tally->tree->nodes[id];
        if (node->parent != 0 && (node->calls > 0 || node->self > 0))
            return TRUE;
    }
    return FALSE;
}

/* Events can be switched on and never come, as exceptions do in most of the stock profiler's files.
 * So having any counts first, then having stacks, then the order of the table. */
static const Weighing *choose_default(const StackWeights *weights)
{
    const EventSet with_stacks =
        EVENT_CALLS | EVENT_SAMPLES | EVENT_ALLOC_STACKS | EVENT_EXCEPTIONS;
    const Weighing *best = NULL;
    int best_merit = -1;
    for (size_t i = 0; i < WEIGHING_COUNT; i++) {
        EventSet recorded = weighings[i].events & weights->profile->events;
        int merit = 2 * has_events(&weights->tallies[i]) + ((recorded & with_stacks) != 0);
        if (recorded && merit > best_merit) {
            best = &weighings[i];
            best_merit = merit;
        }
    }
    return best;
}

static const Weighing *choose(const StackWeights *weights, GError **error)
{
    EventSet recorded = weights->profile->events;
    const Weighing *chosen = weights->weighing ? weights->weighing : choose_default(weights);
    if (!chosen) {
        fail(error,
             "no recorded event has a stack, a method or an allocation to weigh; the recording "
             "has %s",
             recorded ? event_list(recorded).text : "none");
        return NULL;
    }
    g_autofree char *subject = g_strdup_printf("the %s view", chosen->name);
    return profile_check_events(weights->profile, chosen->events, subject, error) ? chosen : NULL;
}

static void describe(const StackWeights *weights, const Weighing *weighing, StackSet *set)
{
    const Profile *profile = weights->profile;
    ptrdiff_t index = weighing - weighings;
    Quantity *size = &set->quantities[AMOUNT_SIZE];
    set->quantities[AMOUNT_COUNT] = weighing->quantities[AMOUNT_COUNT];
    *size = weighing->quantities[AMOUNT_SIZE];
    if ((index == ALLOC_SITES || index == ALLOC) && profile->has_uncounted_objects)
        set->quantities[AMOUNT_COUNT].name = "alloc_samples";
    if (index == SAMPLES && profile->samples_wall_clock)
        size->name = "wall";
    if ((index == CALLS && !(profile->events & EVENT_CALLS)) ||
        (index == SAMPLES && (weights->has_unlike_samples || !profile->reported_rate)) ||
        (index == JIT && !weights->tallies[JIT].has_sizes && weights->has_untimed_compiles))
        size->name = NULL;
    set->weight = size->name ? weighing->weight : AMOUNT_COUNT;
    set->period_quantity = set->quantities[size->name ? AMOUNT_SIZE : AMOUNT_COUNT];
    set->period = 1;
    if (index == SAMPLES && size->name) {
        set->period = 1000000000 / profile->reported_rate;
    } else if (index == ALLOC_SITES || index == ALLOC) {
        set->period_quantity.name = "space";
        if (index == ALLOC_SITES)
            set->period = (gint64)CLAMP(profile->bytes_per_stack, 1, LARGEST_AMOUNT);
    }
}

/* `places` has 1 + the place in the set of each method and type that is there already. */
static guint32 frame_number(StackSet *set, GArray *places, guint32 key)
{
    guint32 id = key & ~FRAME_IS_TYPE;
    guint32 *place = dense_at(places, guint32, 2 * id + (id != key));
    if (*place)
        return *place - 1;
    const Symbols *symbols = set->profile->symbols;
    StackFrame frame =
        id == key
            ? (StackFrame){symbols_method(symbols, id)->name, symbols_method(symbols, id)->assembly}
            : (StackFrame){symbols_type(symbols, id)->name, symbols_type(symbols, id)->assembly};
    g_array_append_val(set->frames, frame);
    *place = set->frames->len;
    return *place - 1;
}

StackSet *stack_weights_finish(StackWeights *weights, GError **error)
{
    const Weighing *weighing = choose(weights, error);
    if (!weighing)
        return NULL;
    CallTree *tree = weights->tallies[weighing - weighings].tree;
    if (weighing == &weighings[CALLS])
        remark_on_calls(weights);
    if (weights->thread_names->len == 0)
        g_ptr_array_add(weights->thread_names, NULL);
    StackSet *set = g_new(StackSet, 1);
    *set = (StackSet){weights->profile,
                      weighing->name,
                      weighing->events,
                      weighing->batches,
                      .nodes = g_array_sized_new(FALSE, FALSE, sizeof(StackNode), tree->count),
                      .frames = dense_new(StackFrame),
                      .threads = g_ptr_array_ref(weights->thread_names)};
    describe(weights, weighing, set);
    g_autoptr(GArray) places = dense_new(guint32);
    for (const TreeNode *from = tree->nodes + 1; from < tree->nodes + tree->count; from++) {
        StackNode node = {NODE_NONE, from->method};
        if (from->parent != 0)
            node = (StackNode){from->parent - 1,
                               frame_number(set, places, from->method),
                               {MAX(from->calls, 0), MAX(from->self, 0)}};
        g_array_append_val(set->nodes, node);
    }
    return set;
}
