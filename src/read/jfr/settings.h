/* How a recording was set up, as far as it says. The JDK writes its settings at the start of each
 * chunk and when they change; async-profiler writes its options in the same events. */
#pragma once

#include "read/jfr/constants.h"

typedef enum {
    JFR_ENABLED,
    JFR_HAS_STACKS,
    JFR_PERIOD,
    JFR_THRESHOLD,
    JFR_THROTTLE,
    /* Those of async-profiler. */
    JFR_EVENT,
    JFR_INTERVAL,
    JFR_WALL_INTERVAL,
    JFR_ALLOC_INTERVAL,
    JFR_RATE_LIMIT,
    JFR_SETTING_COUNT,
} JfrSetting;

typedef struct {
    const char *values[JFR_KIND_COUNT][JFR_SETTING_COUNT]; /* the latest; NULL if there was none */
    gboolean was_enabled[JFR_KIND_COUNT];
    /* Two recordings at once share their events, so the period of samples can change. */
    gint64 period_changed_ns[JFR_KIND_COUNT];
    const char *earlier_period[JFR_KIND_COUNT];
} JfrSettings;

void jfr_settings_learn(JfrSettings *settings, const JfrMetadata *metadata,
                        const JfrConstants *constants, const JfrValues *event, gint64 time_ns);
gboolean jfr_setting_is(const JfrSettings *settings, JfrKind kind, JfrSetting setting,
                        const char *value);
/* Of a text such as "20 ms"; 0 if it is NULL or no duration. */
gint64 jfr_duration_ns(const char *text);
/* 0 if it is not set. */
gint64 jfr_setting_number(const JfrSettings *settings, JfrKind kind, JfrSetting setting);
