/* Every sprite that has area, page by page, with its last use. The list is made a slice at a time
 * from the newest snapshots, so it is a little out of date by the time it is complete. */
#ifndef AG_CACHE_RESIDENTS_H
#define AG_CACHE_RESIDENTS_H

#include "cache/victims.h"

typedef struct ag_resident {
    ag_use use;
    ag_box region;
    uint32_t slot;
    uint32_t next; /* on its page */
} ag_resident;

/* All zeros to start with. Residents are numbered from 1, and 0 ends a page's list. */
typedef struct ag_residents {
    ag_chunks items;
    uint32_t count;
    uint32_t *first_on_page; /* by index */
    size_t page_count, page_capacity;
    size_t index_count; /* more than `page_count` if the pages' indices have gaps */
    ag_box page;        /* the sprite of a larger one is left out */
    uint64_t frame;     /* in which it began; ages count from there */
    uint32_t next_slot;
    uint64_t kept_area; /* of those that cannot be evicted now */
    bool has_idle;
    bool has_young; /* one of those may be, once it is older */
} ag_residents;

/* With one index, every sprite counts as lying on page 0. With more indices than pages, the pages
 * are numbered afresh once the list is complete. These return false if memory runs out. */
bool ag_residents_start(ag_residents *residents, ag_heap *heap, ag_box page, uint32_t pages,
                        uint32_t indices, uint64_t frame);
/* Looks at up to so many more slots. It is complete when `next_slot` is 0 again. The owner
 * takes no read section. */
bool ag_residents_list(ag_residents *residents, ag_heap *heap, const ag_uses *uses,
                       const ag_mapping *mapping, uint32_t slots, bool is_owner);
void ag_residents_release(ag_residents *residents, ag_heap *heap);

static inline ag_resident *ag_resident_at(const ag_residents *residents, uint32_t number)
{
    return ag_chunks_at(&residents->items, number - 1, sizeof(ag_resident));
}

#endif
