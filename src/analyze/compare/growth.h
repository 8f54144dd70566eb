/* Judges the change of one amount: whether chance explains it, and whether it is a regression. */
#pragma once

#include "analyze/compare/noise.h"

/* How much more races between threads can add; may be INFINITY. */
typedef struct {
    double amount;
    double events;
} Racing;

/* The change of a row, or of several together. Each array is indexed by RUN_OLD and RUN_NEW. */
typedef struct {
    gint64 amounts[2];
    gint64 events[2];      /* as the noise's EventColumn counts them */
    gint64 inexact_change; /* the part of the change that is in rows known not to be exact */
    gboolean can_race;     /* it is the platform's, in a program with threads */
    Racing racing[2];
} Growth;

typedef struct {
    Noise noise;
    double wholes[2];    /* of the view, with the rows that were not chosen */
    double total;        /* that `ignore_below` is a percentage of */
    double fail_above;   /* in percent; negative if nothing is to be judged */
    double ignore_below; /* in percent; negative for the default */
} GrowthRules;

/* The growth from the old run of one row to the new run of another. */
Growth growth_since(const Growth *old, const Growth *new);
/* Adds the part of the row's change that races explain. */
void growth_add_racing(Growth *total, const Growth *row);

/* The change in hundredths of a percent, or CELL_NULL if the old amount is 0. */
gint64 growth_hundredths(const Growth *growth);
/* How much growth chance can explain in the amount itself; may be INFINITY. */
double growth_noise(const GrowthRules *rules, const Growth *growth);
/* The least growth of the old amount that would be seen, in percent; may be INFINITY. */
double growth_least_seen(const GrowthRules *rules, const Growth *growth);
gboolean growth_is_by_chance(const GrowthRules *rules, const Growth *growth);
/* Whether it is more than the user allows, be it by chance or not. */
gboolean growth_is_too_much(const GrowthRules *rules, const Growth *growth, gboolean is_total);
gboolean growth_is_regression(const GrowthRules *rules, const Growth *growth, gboolean is_total);
/* Whether the events grew beyond chance, and by more than the user allows. */
gboolean growth_shows_in_events(const GrowthRules *rules, const Growth *growth);
