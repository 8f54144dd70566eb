/* Adds up each method's calls, counted or timed, for the exports of counts. */
#pragma once

#include "model/events.h"
#include "model/method_total.h"

typedef struct {
    EventSink sink;
    const Profile *profile;
    gint64 startup_ns;
    GArray *methods; /* MethodTotal, by MethodId */
    /* Some calls could not be placed before or after start-up, and are taken to be in it. */
    gboolean has_unplaced;
} MethodTotals;

/* Start-up lasts `startup_ns` in each process, or if that is 0, up to its mark. */
void method_totals_start(MethodTotals *totals, const Profile *profile, gint64 startup_ns);
void method_totals_clear(MethodTotals *totals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MethodTotals, method_totals_clear)
