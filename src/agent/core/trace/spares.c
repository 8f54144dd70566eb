#include "agent/core/trace/spares.h"

#include "agent/core/keeper.h"
#include "agent/core/os/lock.h"
#include "agent/core/os/pages.h"
#include "agent/core/status.h"
#include "agent/core/trace/spool.h"

enum {
    /* A shelf for each power of two, up to more than the deepest stack needs. */
    SHELF_COUNT = 22,
    MOST_ON_A_SHELF = 256,
    MOST_BYTES_ON_A_SHELF = 2 << 20,
};

typedef struct {
    Pages chunks; /* ChunkHeader * */
    size_t count;
} Pile;

/* Under the agent's lock. */
static Pile shelves[SHELF_COUNT];
static size_t wanted[SHELF_COUNT];
static Pile filled;

static void pile_add(Pile *pile, ChunkHeader *chunk)
{
    agent_lock();
    if (pages_reserve(&pile->chunks, (pile->count + 1) * sizeof(ChunkHeader *)))
        ((ChunkHeader **)pile->chunks.bytes)[pile->count++] = chunk;
    agent_unlock();
}

static ChunkHeader *pile_take(Pile *pile)
{
    agent_lock();
    ChunkHeader *chunk = pile->count ? ((ChunkHeader **)pile->chunks.bytes)[--pile->count] : NULL;
    agent_unlock();
    return chunk;
}

static size_t shelf_for(size_t payload)
{
    return (size_t)__builtin_ctzl(payload);
}

static void want(size_t shelf, size_t count)
{
    size_t most = MOST_BYTES_ON_A_SHELF >> shelf;
    most = most < MOST_ON_A_SHELF ? most : MOST_ON_A_SHELF;
    wanted[shelf] = count < most ? count : most;
}

static bool is_short(size_t shelf)
{
    agent_lock();
    bool lacks = shelves[shelf].count < wanted[shelf];
    agent_unlock();
    return lacks;
}

void spares_restock(void)
{
    spool_lock();
    for (ChunkHeader *chunk; (chunk = pile_take(&filled));)
        spool_retire(chunk);
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
        for (ChunkHeader *chunk; is_short(shelf) && (chunk = spool_take_slot((size_t)1 << shelf));)
            pile_add(&shelves[shelf], chunk);
    }
    spool_unlock();
}

void spares_keep(size_t payload, size_t count)
{
    agent_lock();
    want(shelf_for(payload), count);
    agent_unlock();
    spares_restock();
}

void spares_release(void)
{
    agent_lock();
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++)
        shelves[shelf].count = wanted[shelf] = 0;
    filled.count = 0;
    agent_unlock();
}

ChunkHeader *spares_acquire(ChunkLabel label, size_t payload)
{
    size_t least = shelf_for(payload);
    ChunkHeader *chunk = NULL;
    agent_lock();
    for (size_t shelf = least; status_is_recording() && !chunk && shelf < SHELF_COUNT; shelf++)
        chunk = pile_take(&shelves[shelf]);
    if (chunk)
        spool_open_slot(chunk, label);
    else if (least < SHELF_COUNT)
        want(least, 2 * wanted[least] + 1);
    agent_unlock();
    keeper_wake();
    return chunk;
}

void spares_retire(ChunkHeader *chunk)
{
    if (!chunk)
        return;
    pile_add(&filled, chunk);
    keeper_wake();
}
