#include "read/jfr/settings.h"

#include "model/events.h"

static const char *const names[JFR_SETTING_COUNT] = {
    [JFR_ENABLED] = "enabled",      [JFR_HAS_STACKS] = "stackTrace", [JFR_PERIOD] = "period",
    [JFR_THRESHOLD] = "threshold",  [JFR_THROTTLE] = "throttle",     [JFR_EVENT] = "event",
    [JFR_INTERVAL] = "interval",    [JFR_WALL_INTERVAL] = "wall",    [JFR_ALLOC_INTERVAL] = "alloc",
    [JFR_RATE_LIMIT] = "ratelimit",
};

void jfr_settings_learn(JfrSettings *settings, const JfrMetadata *metadata,
                        const JfrConstants *constants, const JfrValues *event, gint64 time_ns)
{
    const JfrType *type = jfr_metadata_type(metadata, jfr_number(event, JFR_ID));
    if (!type || type->kind == JFR_OTHER)
        return;
    const char *name = jfr_text(constants, event, JFR_NAME);
    JfrSetting setting = JFR_ENABLED;
    while (setting < JFR_SETTING_COUNT && !g_str_equal(names[setting], name))
        setting++;
    if (setting == JFR_SETTING_COUNT)
        return;
    const char *value = jfr_text(constants, event, JFR_VALUE);
    const char **known = &settings->values[type->kind][setting];
    if (setting == JFR_PERIOD && *known && *known != value) {
        settings->earlier_period[type->kind] = *known;
        settings->period_changed_ns[type->kind] = time_ns;
    }
    *known = value;
    settings->was_enabled[type->kind] |= setting == JFR_ENABLED && g_str_equal(value, "true");
}

gboolean jfr_setting_is(const JfrSettings *settings, JfrKind kind, JfrSetting setting,
                        const char *value)
{
    return g_strcmp0(settings->values[kind][setting], value) == 0;
}

static gint64 scaled(guint64 number, double scale)
{
    return (gint64)MIN((double)number * scale, (double)LARGEST_AMOUNT);
}

gint64 jfr_duration_ns(const char *text)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},   {"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
                 {"m", 6e10}, {"h", 3.6e12}, {"d", 8.64e13}};
    char *unit;
    guint64 number = g_ascii_strtoull(text ? text : "", &unit, 10);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(unit, units[i].name))
            return scaled(number, units[i].ns);
    }
    return 0;
}

gint64 jfr_setting_number(const JfrSettings *settings, JfrKind kind, JfrSetting setting)
{
    const char *text = settings->values[kind][setting];
    return text ? scaled(g_ascii_strtoull(text, NULL, 10), 1) : 0;
}
