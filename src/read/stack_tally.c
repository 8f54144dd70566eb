#include "read/stack_tally.h"

#include <string.h>

enum {
    PLACE_BITS = 15,
    /* A place keeps room for its deepest stack, so deep ones share a few places. */
    DEEP = 256,
    DEEP_PLACE_BITS = 7,
};

/* A cache with one place for each key, so that memory does not grow with the input. The sites lie
 * together in the order of their first use, so that a few of them touch little memory. */
struct StackTally {
    void (*send)(void *state, const Site *site);
    void *state;
    guint used_count;
    guint made_count;                /* the most that were ever in use */
    guint16 places[1 << PLACE_BITS]; /* 1 + an index of `sites`, or 0 */
    Site sites[1 << PLACE_BITS];
};

G_STATIC_ASSERT(1 << PLACE_BITS <= G_MAXUINT16);

StackTally *stack_tally_new(void (*send)(void *state, const Site *site), void *state)
{
    StackTally *tally = g_new(StackTally, 1);
    tally->send = send;
    tally->state = state;
    tally->used_count = tally->made_count = 0;
    memset(tally->places, 0, sizeof tally->places);
    return tally;
}

static void free_frames(Site *site)
{
    if (site->capacity)
        g_free((void *)site->key.frames);
    site->capacity = 0;
}

void stack_tally_free(StackTally *tally)
{
    for (guint i = 0; i < tally->made_count; i++)
        free_frames(&tally->sites[i]);
    g_free(tally);
}

static Site *site_at(StackTally *tally, guint64 place)
{
    if (!tally->places[place]) {
        if (tally->used_count == tally->made_count)
            tally->sites[tally->made_count++] = (Site){0};
        tally->places[place] = (guint16)++tally->used_count;
    }
    return &tally->sites[tally->places[place] - 1];
}

Site *stack_tally_find(StackTally *tally, const SiteKey *key)
{
    guint64 hash = key->type + key->owner;
    for (gsize i = 0; i < key->depth; i++)
        hash = (hash << 5 | hash >> 59) + key->frames[i];
    int bits = key->depth < DEEP ? PLACE_BITS : DEEP_PLACE_BITS;
    Site *site = site_at(tally, hash * 0x9e3779b97f4a7c15 >> (64 - bits));
    gsize size = key->depth * sizeof *key->frames;
    if (site->count != 0) {
        if (site->key.type == key->type && site->key.owner == key->owner &&
            site->key.depth == key->depth && memcmp(site->key.frames, key->frames, size) == 0)
            return site;
        tally->send(tally->state, site);
    }
    if (key->depth > MAX(site->capacity, 1)) {
        free_frames(site);
        site->key.frames = g_new(guint64, site->capacity = key->depth);
    }
    guint64 *frames = site->capacity ? (guint64 *)site->key.frames : &site->only_frame;
    *site = (Site){{key->owner, key->type, frames, key->depth}, site->capacity};
    memcpy(frames, key->frames, size);
    return site;
}

void stack_tally_flush(StackTally *tally)
{
    for (guint i = 0; i < tally->used_count; i++) {
        Site *site = &tally->sites[i];
        tally->send(tally->state, site);
        site->count = 0;
        /* It may next serve any place, and only a few of those are to keep so much room. */
        if (site->capacity >= DEEP)
            free_frames(site);
    }
    if (tally->used_count > 0)
        memset(tally->places, 0, sizeof tally->places);
    tally->used_count = 0;
}
