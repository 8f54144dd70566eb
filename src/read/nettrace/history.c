#include "read/nettrace/history.h"

#include "format/hash.h"

enum {
    /* A stay needs several samples, since a busy machine can leave a long gap between just two. */
    FEWEST_SAMPLES_OF_A_STAY = 8,
    /* A move is a sample that finds a thread with a new stack. A runtime whose flag works marks far
     * more than one in this many as managed. */
    MOVES_PER_MANAGED_ONE = 50,
    /* The runtime's own frames, which all locks share, and the method that locks. */
    FRAMES_OF_A_LOCK = 3,
};

typedef struct {
    gint64 from_ns;
    gint64 to_ns;
} Period;

/* Samples of one thread, one after another, with one stack. */
typedef struct {
    guint64 stack_hash;
    guint64 address;
    guint64 lock_key;
    Period period;
    gint64 since_ns; /* the sample before it */
    gint64 count;
} Run;

/* Everything in the tables starts with its key. */
typedef struct {
    guint64 tid;
    Run run;
    gint64 round; /* of its last sample */
    gint64 first_sample_ns;
    gint64 last_sample_ns;
    guint64 lock_key;  /* where it is blocked; else 0 */
    gint64 blocked_ns; /* since when */
    guint64 compile_handle;
    gint64 compile_start_ns;
    GArray *compiles; /* Period */
    GArray *stays;
} ThreadHistory;

typedef struct {
    guint64 key; /* an innermost address, or a hash of the frames of a lock */
    gint64 samples;
    gint64 in_stays;
    double sampled_ns;
    double blocked_ns;
} Place;

struct ClrHistory {
    GHashTable *threads;
    GHashTable *places;
    gint64 rounds;
    gint64 first_round_ns;
    gint64 last_round_ns;
    gint64 moves;
    gint64 managed_moves;
    gboolean has_contention;
};

static void free_thread(void *data)
{
    ThreadHistory *thread = data;
    g_array_unref(thread->compiles);
    g_array_unref(thread->stays);
    g_free(thread);
}

ClrHistory *clr_history_new(void)
{
    ClrHistory *history = g_new(ClrHistory, 1);
    *history = (ClrHistory){g_hash_table_new_full(g_int64_hash, g_int64_equal, free_thread, NULL),
                            g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return history;
}

void clr_history_free(ClrHistory *history)
{
    g_hash_table_unref(history->threads);
    g_hash_table_unref(history->places);
    g_free(history);
}

static ThreadHistory *thread_of(ClrHistory *history, guint64 tid)
{
    ThreadHistory *thread = g_hash_table_lookup(history->threads, &tid);
    if (!thread) {
        thread = g_new(ThreadHistory, 1);
        *thread = (ThreadHistory){tid, .first_sample_ns = -1,
                                  .compiles = g_array_new(FALSE, FALSE, sizeof(Period)),
                                  .stays = g_array_new(FALSE, FALSE, sizeof(Period))};
        g_hash_table_add(history->threads, thread);
    }
    return thread;
}

static Place *place_of(ClrHistory *history, guint64 key)
{
    Place *place = g_hash_table_lookup(history->places, &key);
    if (!place) {
        place = g_memdup2(&(Place){key}, sizeof *place);
        g_hash_table_add(history->places, place);
    }
    return place;
}

/* They stay in order, even if streams overlap. */
static void add_period(GArray *periods, Period period)
{
    if (periods->len == 0 ||
        g_array_index(periods, Period, periods->len - 1).to_ns <= period.from_ns)
        g_array_append_val(periods, period);
}

static gboolean covers(const GArray *periods, gint64 time_ns)
{
    guint low = 0;
    for (guint high = periods->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(periods, Period, middle).to_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < periods->len && g_array_index(periods, Period, low).from_ns <= time_ns;
}

static guint64 hash_of(const ClrStack *stack, guint32 most_frames)
{
    return hash_bytes(stack->addresses, MIN(stack->address_count, most_frames) * sizeof(guint64),
                      0);
}

static void end_run(ClrHistory *history, ThreadHistory *thread)
{
    const Run *run = &thread->run;
    if (run->count == 0)
        return;
    Place *place = place_of(history, run->address);
    place->samples += run->count;
    place_of(history, run->lock_key)->sampled_ns += (double)(run->period.to_ns - run->since_ns);
    if (run->count >= FEWEST_SAMPLES_OF_A_STAY &&
        run->period.to_ns - run->period.from_ns >= SHORTEST_STAY_NS) {
        place->in_stays += run->count;
        add_period(thread->stays, run->period);
    }
    thread->run = (Run){0};
}

static void learn_sample(ClrHistory *history, const ClrEvent *event, gint64 time_ns)
{
    const ClrStack *stack = event->stack;
    ThreadHistory *thread = thread_of(history, event->tid);
    ByteCursor payload = event->payload;
    guint64 hash = hash_of(stack, stack->address_count);
    if (thread->first_sample_ns < 0)
        thread->first_sample_ns = thread->last_sample_ns = time_ns;
    if (thread->run.count == 0 || thread->run.stack_hash != hash) {
        history->moves++;
        history->managed_moves += take_le(&payload, 4) == SAMPLE_MANAGED;
        end_run(history, thread);
        thread->run = (Run){.stack_hash = hash,
                            .address = stack->addresses[0],
                            .lock_key = hash_of(stack, FRAMES_OF_A_LOCK),
                            .period.from_ns = time_ns,
                            .since_ns = thread->last_sample_ns};
    }
    thread->run.period.to_ns = thread->last_sample_ns = time_ns;
    thread->run.count++;
}

/* Of nested compiles only the innermost is kept, since managed code runs between it and the outer
 * ones. */
static void learn_compile(ClrHistory *history, const ClrEvent *event, gint64 time_ns)
{
    ThreadHistory *thread = thread_of(history, event->tid);
    ByteCursor payload = event->payload;
    guint64 handle = take_wide_le(&payload, 8);
    if (event->kind == CLR_METHOD_LOAD && handle && handle == thread->compile_handle)
        add_period(thread->compiles, (Period){thread->compile_start_ns, time_ns});
    thread->compile_handle = event->kind == CLR_COMPILE_START ? handle : 0;
    thread->compile_start_ns = time_ns;
}

static void end_contention(ClrHistory *history, ThreadHistory *thread, gint64 time_ns)
{
    if (thread->lock_key)
        place_of(history, thread->lock_key)->blocked_ns +=
            (double)MAX(time_ns - thread->blocked_ns, 0);
    thread->lock_key = 0;
}

static void start_contention(ClrHistory *history, const ClrEvent *event, gint64 time_ns)
{
    ThreadHistory *thread = thread_of(history, event->tid);
    thread->lock_key = hash_of(event->stack, FRAMES_OF_A_LOCK);
    thread->blocked_ns = time_ns;
    history->has_contention = TRUE;
}

static void learn_round(ClrHistory *history, const ClrEvent *event, gint64 time_ns)
{
    ThreadHistory *thread = thread_of(history, event->tid);
    if (history->rounds == 0)
        history->first_round_ns = time_ns;
    if (thread->round == history->rounds) {
        history->rounds++;
        history->last_round_ns = time_ns;
    }
    thread->round = history->rounds;
}

void clr_history_learn(ClrHistory *history, const ClrEvent *event, gint64 time_ns)
{
    gboolean has_stack = event->stack && event->stack->address_count > 0;
    if (event->kind == CLR_SAMPLE)
        learn_round(history, event, time_ns);
    if (event->kind == CLR_SAMPLE && has_stack)
        learn_sample(history, event, time_ns);
    else if (event->kind == CLR_CONTENTION && has_stack)
        start_contention(history, event, time_ns);
    else if (event->kind == CLR_CONTENTION_END)
        end_contention(history, thread_of(history, event->tid), time_ns);
    else if (event->kind == CLR_COMPILE_START || event->kind == CLR_METHOD_LOAD)
        learn_compile(history, event, time_ns);
}

static void settle_thread(void *thread, void *same, void *history)
{
    (void)same;
    end_run(history, thread);
    end_contention(history, thread, ((ThreadHistory *)thread)->last_sample_ns);
}

void clr_history_settle(ClrHistory *history)
{
    g_hash_table_foreach(history->threads, settle_thread, history);
}

gboolean clr_history_was_compiling(const ClrHistory *history, guint64 tid, gint64 time_ns)
{
    const ThreadHistory *thread = g_hash_table_lookup(history->threads, &tid);
    return thread && covers(thread->compiles, time_ns);
}

gboolean clr_history_was_staying(const ClrHistory *history, guint64 tid, gint64 time_ns)
{
    const ThreadHistory *thread = g_hash_table_lookup(history->threads, &tid);
    return thread && covers(thread->stays, time_ns);
}

gboolean clr_history_is_place_of_stays(const ClrHistory *history, guint64 address)
{
    const Place *place = g_hash_table_lookup(history->places, &address);
    return place && 2 * place->in_stays > place->samples;
}

gboolean clr_history_was_found_staying(const ClrHistory *history, guint64 tid, gint64 time_ns)
{
    const ThreadHistory *thread = g_hash_table_lookup(history->threads, &tid);
    if (!thread || thread->stays->len == 0)
        return FALSE;
    Period first = g_array_index(thread->stays, Period, 0);
    return first.from_ns == thread->first_sample_ns && time_ns <= first.to_ns;
}

gboolean clr_history_is_contended(const ClrHistory *history, const ClrStack *stack)
{
    guint64 key = hash_of(stack, FRAMES_OF_A_LOCK);
    const Place *place = g_hash_table_lookup(history->places, &key);
    return place && 2 * place->blocked_ns > place->sampled_ns;
}

gboolean clr_history_has_contention(const ClrHistory *history)
{
    return history->has_contention;
}

double clr_history_mean_round_ns(const ClrHistory *history)
{
    gint64 span_ns = MAX(history->last_round_ns - history->first_round_ns, 0);
    return history->rounds > 1 ? (double)span_ns / (double)(history->rounds - 1) : 0;
}

gboolean clr_history_trusts_flags(const ClrHistory *history)
{
    return history->managed_moves * MOVES_PER_MANAGED_ONE >= history->moves;
}
