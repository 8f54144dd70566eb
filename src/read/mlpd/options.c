#include "read/mlpd/options.h"

#include <string.h>

enum {
    STOCK_CALL_DEPTH = 100,
    STOCK_SAMPLE_RATE = 100,
    STOCK_FRAMES = 32,
};

/* `no` before a name turns its events off, wherever in the list it stands. */
static const struct {
    const char *name;
    EventSet events;
} switches[] = {
    {"exception", EVENT_EXCEPTIONS},
    {"gc", EVENT_GC},
    {"gcalloc", EVENT_ALLOC},
    {"alloc", EVENT_ALLOC | EVENT_GC},
    {"legacy", EVENT_EXCEPTIONS | EVENT_GC},
    {"calls", EVENT_CALLS},
    {"sample", EVENT_SAMPLES},
    {"sample-real", EVENT_SAMPLES},
    {"sampling-real", EVENT_SAMPLES},
    {"heapshot", EVENT_HEAP | EVENT_GC},
    {"heapshot-on-shutdown", EVENT_HEAP | EVENT_GC},
};

static EventSet events_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        if (g_str_equal(name, switches[i].name))
            return switches[i].events;
    }
    return 0;
}

/* Methods are always logged. What else versions 14 and 15 log unasked is not known. */
static EventSet default_events(guint version, const char *first_option)
{
    gboolean has_throws = version != 14 && version != 15 && g_strcmp0(first_option, "nodefaults");
    return EVENT_JIT | (has_throws ? EVENT_EXCEPTIONS : 0);
}

/* `value` is NUMBER or WORD/NUMBER, and may be NULL. */
static void take_number(const char *value, guint *number)
{
    const char *slash = value ? strchr(value, '/') : NULL;
    guint64 parsed;
    if (value &&
        g_ascii_string_to_unsigned(slash ? slash + 1 : value, 10, 0, G_MAXINT, &parsed, NULL))
        *number = (guint)parsed;
}

MlpdOptions mlpd_options_parse(const MlpdHeader *header)
{
    const char *colon = strchr(header->options, ':');
    g_auto(GStrv) items = g_strsplit(colon ? colon + 1 : "", ",", -1);
    MlpdOptions options = {default_events(header->version, items[0]), STOCK_SAMPLE_RATE,
                           STOCK_CALL_DEPTH, STOCK_FRAMES};
    EventSet off = 0;
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        const char *name = parts[0];
        if (!name)
            continue;
        options.events |= events_named(name);
        options.samples_by_wall_clock |= g_str_has_suffix(name, "-real");
        if (g_str_has_prefix(name, "no"))
            off |= events_named(name + strlen("no"));
        else if (events_named(name) == EVENT_SAMPLES)
            take_number(parts[1], &options.sample_rate);
        else if (g_str_equal(name, "calldepth"))
            take_number(parts[1], &options.call_depth);
        else if (g_str_equal(name, "maxframes"))
            take_number(parts[1], &options.most_frames);
    }
    options.events &= ~off;
    if ((options.events & EVENT_ALLOC) && (options.most_frames || (options.events & EVENT_CALLS)))
        options.events |= EVENT_ALLOC_STACKS;
    return options;
}
