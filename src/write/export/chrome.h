/* Events as a timeline for Chrome's DevTools, written as they come. Each kind has tracks of its
 * own: their clocks differ slightly, and a viewer drops slices that overlap without nesting. */
#pragma once

#include "model/events.h"
#include "model/looks.h"

#include <stdio.h>

typedef struct {
    const char *name; /* of the view */
    const TrackLook *look;
} TimelineKind;

typedef struct ChromeTimeline ChromeTimeline;

/* `kinds` are what is to be drawn, and must outlive the timeline. */
ChromeTimeline *chrome_timeline_new(Profile *profile, const TimelineKind *kinds, guint kind_count,
                                    FILE *file);
void chrome_timeline_free(ChromeTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChromeTimeline, chrome_timeline_free)

/* Its reader must give every event's time, and threads' names before their events. */
EventSink chrome_timeline_sink(ChromeTimeline *timeline);
/* Call this after each input. Inputs are laid end to end, as the parts of a series were recorded.
 */
void chrome_timeline_end_input(ChromeTimeline *timeline);
/* Returns how many events were written. */
gint64 chrome_timeline_finish(ChromeTimeline *timeline, EventSet topic);
