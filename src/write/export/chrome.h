/* Events as a timeline for Chrome's DevTools, written as they come. Each kind has tracks of its
 * own: their clocks differ slightly, and a viewer drops slices that overlap without nesting. */
#pragma once

#include "model/events.h"

#include <stdio.h>

typedef struct {
    const char *name; /* of the view */
    EventSet event;
    BatchKind batch;
} TimelineKind;

enum {
    TIMELINE_KIND_COUNT = 5
};

extern const TimelineKind timeline_kinds[TIMELINE_KIND_COUNT];

typedef struct ChromeTimeline ChromeTimeline;

ChromeTimeline *chrome_timeline_new(Profile *profile, FILE *file);
void chrome_timeline_free(ChromeTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChromeTimeline, chrome_timeline_free)

/* `batches` are some of those of the kinds. It needs every time, and threads' names early. */
EventSink chrome_timeline_sink(ChromeTimeline *timeline, unsigned batches);
/* After each input. They are laid end to end, as the parts of a series were recorded. */
void chrome_timeline_end_input(ChromeTimeline *timeline);
/* Returns how many events were written. */
gint64 chrome_timeline_finish(ChromeTimeline *timeline, EventSet topic);
