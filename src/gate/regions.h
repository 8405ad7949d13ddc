/* Every region that is not free, and the pages that they lie on.
 *
 *     RESERVED --commit--> LIVE --replaced--> RETIRED --no snapshot shows it--.
 *         '--its ticket ended, or its sprite was withdrawn--> UNSEEN <--------'
 *     UNSEEN --no copy reads or writes it--> RETURNED --taken by the caller--> free
 *
 * Most regions are live with nothing happening to them, and the newest snapshot says all about
 * those but their tag. So only the others are tracked, which is to have an ag_region. */
#ifndef AG_GATE_REGIONS_H
#define AG_GATE_REGIONS_H

#include "gate/pages.h"

typedef uint32_t ag_region_id; /* 0 is none */

typedef enum ag_region_state {
    AG_REGION_RESERVED,
    AG_REGION_LIVE,
    AG_REGION_RETIRED,
    AG_REGION_UNSEEN,
    AG_REGION_RETURNED,
    AG_REGION_STATES
} ag_region_state;

enum { AG_MOST_COPIES_OUT = 0xffff };

/* One with an empty box stands for its whole page, which has been replaced. */
typedef struct ag_region {
    ag_box box;
    uint64_t born; /* no earlier epoch showed it */
    uint32_t tag;
    ag_region_id next; /* in a snapshot's dead, or among the returned */
    uint16_t page_row;
    uint16_t copies_out; /* this and `copy_in` are copies that have not been reported */
    bool copy_in;
    uint8_t state;
} ag_region;

typedef struct ag_regions {
    ag_slab tracked;
    ag_region_id first_returned;
    uint64_t area[AG_REGION_STATES];
    ag_pages pages;
} ag_regions;

void ag_regions_init(ag_regions *regions, ag_heap *heap);
void ag_regions_release(ag_regions *regions);

static inline ag_region *ag_region_at(const ag_regions *regions, ag_region_id id)
{
    AG_ASSERT(ag_slab_is_taken(&regions->tracked, id));
    return ag_slab_at(&regions->tracked, id, sizeof(ag_region));
}

static inline ag_gate_page *ag_region_page(const ag_regions *regions, const ag_region *region)
{
    return &regions->pages.rows[region->page_row];
}

static inline uint64_t ag_box_area(ag_box box)
{
    return (uint64_t)box.width * box.height;
}

static inline bool ag_region_has_copies(const ag_region *region)
{
    return region->copy_in || region->copies_out;
}

static inline void ag_region_set_state(ag_regions *regions, ag_region *region,
                                       ag_region_state state)
{
    AG_ASSERT(state == region->state + 1u ||
              (state == AG_REGION_UNSEEN && region->state == AG_REGION_RESERVED));
    regions->area[region->state] -= ag_box_area(region->box);
    regions->area[state] += ag_box_area(region->box);
    region->state = (uint8_t)state;
}

/* 0 if there is no memory. It changes no count and no grid, and nor does its opposite. */
static inline ag_region_id ag_regions_track(ag_regions *regions, ag_region region)
{
    ag_region_id id = ag_slab_take(&regions->tracked);
    if (id)
        *ag_region_at(regions, id) = region;
    return id;
}

static inline void ag_regions_untrack(ag_regions *regions, ag_region_id id)
{
    ag_slab_give(&regions->tracked, id);
}

/* `box` lies on the page. AG_OVERLAP or AG_OUT_OF_MEMORY. */
ag_status ag_regions_reserve(ag_regions *regions, uint32_t page_row, ag_box box, uint32_t tag,
                             ag_region_id *id);
/* Frees at once a region that the caller has not been told it holds. */
void ag_regions_free(ag_regions *regions, ag_region_id id);
/* No snapshot shows the region, or ever will. */
void ag_regions_abandon(ag_regions *regions, ag_region_id id);
/* One of its copies has been reported. */
void ag_regions_return_if_idle(ag_regions *regions, ag_region_id id);
/* Frees up to `capacity` regions that were returned, the latest first, and then pages. */
size_t ag_regions_take(ag_regions *regions, ag_freed *freed, size_t capacity);

#endif
