#include "mapping/tags.h"

#include "base/assert.h"

#include <stdbool.h>

enum { WRITES_SHIFT = 16 };

/* How often its cell has been written when this place in the queue is filled. */
static uint16_t writes_at(uint64_t place)
{
    return (uint16_t)(place / AG_TAG_QUEUE + 1);
}

/* The queue has more cells than there are tags, so it is never full. Whoever finds the last place
 * filled moves the count on, so nobody waits for the thread that filled it. */
static void enqueue(ag_tag_pool *tags, uint16_t tag)
{
    for (bool done = false; !done;) {
        uint64_t place = atomic_load(&tags->queued);
        _Atomic(uint32_t) *cell = &tags->queue[place % AG_TAG_QUEUE];
        uint32_t seen = atomic_load(cell),
                 wanted = (uint32_t)writes_at(place) << WRITES_SHIFT | tag;
        done = (uint16_t)((seen >> WRITES_SHIFT) + 1) == writes_at(place) &&
               atomic_compare_exchange_strong(cell, &seen, wanted);
        atomic_compare_exchange_strong(&tags->queued, &place, place + 1);
    }
}

/* Each of these three gives 0 if it has none. */
static uint16_t dequeue(ag_tag_pool *tags)
{
    uint64_t place = atomic_load(&tags->dequeued);
    while (place < atomic_load(&tags->queued)) {
        uint16_t tag = (uint16_t)atomic_load(&tags->queue[place % AG_TAG_QUEUE]);
        if (atomic_compare_exchange_strong(&tags->dequeued, &place, place + 1))
            return tag;
    }
    return 0;
}

static uint16_t take_fresh(ag_tag_pool *tags)
{
    uint32_t last = atomic_load(&tags->last_fresh);
    while (last < AG_LAST_TAG)
        if (atomic_compare_exchange_strong(&tags->last_fresh, &last, last + 1))
            return (uint16_t)(last + 1);
    return 0;
}

static uint16_t share(ag_tag_pool *tags)
{
    uint16_t tag = (uint16_t)atomic_fetch_add(&tags->shared_turns, 1);
    uint32_t users = atomic_load(&tags->users[tag]);
    return users && atomic_compare_exchange_strong(&tags->users[tag], &users, users + 1) ? tag : 0;
}

uint16_t ag_tags_take(ag_tag_pool *tags)
{
    for (;;) {
        uint16_t tag = take_fresh(tags);
        if (tag || (tag = dequeue(tags))) {
            AG_ASSERT(!atomic_load(&tags->users[tag]));
            atomic_store(&tags->users[tag], 1);
            return tag;
        }
        if ((tag = share(tags)))
            return tag;
    }
}

void ag_tags_give_back(ag_tag_pool *tags, uint16_t tag)
{
    AG_ASSERT(atomic_load(&tags->users[tag]));
    if (atomic_fetch_sub(&tags->users[tag], 1) == 1)
        enqueue(tags, tag);
}
