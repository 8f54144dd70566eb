#include "agent/mono/warm/memo.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    uintptr_t key;
    uint64_t value;
} Entry;

static int compare_keys(const void *a, const void *b)
{
    uintptr_t left = ((const Entry *)a)->key;
    uintptr_t right = ((const Entry *)b)->key;
    return (left > right) - (left < right);
}

uint64_t *memo_find(Memo *memo, const void *key, bool *is_new)
{
    Entry wanted = {(uintptr_t)key};
    Entry **found = tfind(&wanted, &memo->tree, compare_keys);
    *is_new = !found;
    if (found)
        return &(*found)->value;
    Entry *entry = malloc(sizeof *entry);
    if (entry)
        *entry = wanted;
    /* This process is warm's own compiler, and not the user's program. */
    if (!entry || !tsearch(entry, &memo->tree, compare_keys))
        abort();
    return &entry->value;
}
