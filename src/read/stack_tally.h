/* Adds up allocations that have the same key, for formats that write a whole stack with each one:
 * naming its frames and finding it in every view then happens once for many. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 owner; /* whatever else tells sites apart, such as the thread */
    guint64 type;
    const guint64 *frames;
    gsize depth;
} SiteKey;

typedef struct {
    SiteKey key;
    gsize capacity;     /* of the frames, if they have memory of their own; else 0 */
    guint64 only_frame; /* which saves that memory */
    double count;       /* 0 if it is new */
    double bytes;
    gboolean mark; /* for the caller to keep what it found out about a new site */
} Site;

typedef struct StackTally StackTally;

/* `send` gets each site that makes way for another or is flushed. */
StackTally *stack_tally_new(void (*send)(void *state, const Site *site), void *state);
void stack_tally_free(StackTally *tally);
/* The site whose count the caller must now raise. The key is copied. */
Site *stack_tally_find(StackTally *tally, const SiteKey *key);
void stack_tally_flush(StackTally *tally);
