#include "analyze/calls/method_totals.h"

#include "base/dense.h"

static void add_count(MethodTotals *totals, const Process *process, const CountEvent *event)
{
    MethodTotal *total = dense_at(totals->methods, MethodTotal, event->method);
    total->calls = cell_sum(total->calls, event->calls);
    total->inexact = MAX(total->inexact, event->inexact);
    if (event->calls == 0)
        return;
    gint64 end_ns =
        totals->startup_ns ? process->start_ns + totals->startup_ns : process->startup_end_ns;
    gboolean is_placed = end_ns && event->last_ns;
    totals->has_unplaced |= !is_placed;
    total->ran_in_startup |= !is_placed || event->first_ns <= end_ns;
    total->ran_after_startup |= is_placed && event->last_ns > end_ns;
}

static void consume(void *state, Batch *batch)
{
    MethodTotals *totals = state;
    const Process *process = profile_thread(totals->profile, batch->thread)->process;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->kind == BATCH_COUNTS)
            add_count(totals, process, &batch->counts[i]);
        else if (batch->calls.methods[i] >= METHOD_FIRST_NAMED)
            dense_at(totals->methods, MethodTotal, batch->calls.methods[i])->calls +=
                batch->calls.weight;
    }
}

void method_totals_start(MethodTotals *totals, const Profile *profile, gint64 startup_ns)
{
    *totals = (MethodTotals){
        .sink = {BATCH_CALLS | BATCH_COUNTS, consume, totals},
        .profile = profile,
        .startup_ns = startup_ns,
        .methods = dense_new(MethodTotal),
    };
}

void method_totals_clear(MethodTotals *totals)
{
    g_array_unref(totals->methods);
}
