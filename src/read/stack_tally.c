#include "read/stack_tally.h"

#include <string.h>

enum {
    PLACE_BITS = 15,
    /* A place keeps room for its deepest stack, so deep ones share a few places. */
    DEEP = 256,
    DEEP_PLACE_BITS = 7,
};

/* A cache with one place for each key, so that memory does not grow with the input. */
struct StackTally {
    void (*send)(void *state, const Site *site);
    void *state;
    guint used_count;
    Site *used[1 << PLACE_BITS];
    Site sites[1 << PLACE_BITS];
};

StackTally *stack_tally_new(void (*send)(void *state, const Site *site), void *state)
{
    StackTally *tally = g_new0(StackTally, 1);
    tally->send = send;
    tally->state = state;
    return tally;
}

void stack_tally_free(StackTally *tally)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tally->sites); i++)
        g_free((void *)tally->sites[i].key.frames);
    g_free(tally);
}

Site *stack_tally_find(StackTally *tally, const SiteKey *key)
{
    guint64 hash = key->type + key->owner;
    for (gsize i = 0; i < key->depth; i++)
        hash = (hash << 5 | hash >> 59) + key->frames[i];
    int bits = key->depth < DEEP ? PLACE_BITS : DEEP_PLACE_BITS;
    Site *site = &tally->sites[hash * 0x9e3779b97f4a7c15 >> (64 - bits)];
    gsize size = key->depth * sizeof *key->frames;
    if (site->count == 0)
        tally->used[tally->used_count++] = site;
    else if (site->key.type == key->type && site->key.owner == key->owner &&
             site->key.depth == key->depth && memcmp(site->key.frames, key->frames, size) == 0)
        return site;
    else
        tally->send(tally->state, site);
    guint64 *frames = (guint64 *)site->key.frames;
    gsize capacity = MAX(site->capacity, key->depth + 1);
    if (capacity > site->capacity)
        frames = g_renew(guint64, frames, capacity);
    *site =
        (Site){{key->owner, key->type, memcpy(frames, key->frames, size), key->depth}, capacity};
    return site;
}

void stack_tally_flush(StackTally *tally)
{
    for (guint i = 0; i < tally->used_count; i++) {
        tally->send(tally->state, tally->used[i]);
        tally->used[i]->count = 0;
    }
    tally->used_count = 0;
}
