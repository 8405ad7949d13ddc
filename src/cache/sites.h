/* Finds the sites of one size that are cheapest to clear, a bounded number of steps at a time.
 *
 * A sprite that may be evicted costs its area over its age, which is about the chance that it will
 * be wanted again. One that stays but can be moved costs more than any of those. */
#ifndef AG_CACHE_SITES_H
#define AG_CACHE_SITES_H

#include "cache/cost_map.h"
#include "cache/forecast.h"
#include "cache/residents.h"

enum { AG_SITES_OF_ONE_SIZE = 128, AG_MOST_SITES = 384 };

typedef struct ag_room_site {
    uint64_t cost;
    ag_box box;
    uint32_t page;
    bool is_gathered; /* its sprites have been */
} ag_room_site;

typedef struct ag_site_query {
    ag_box page;
    ag_holes_wanted holes; /* at most AG_SITES_OF_ONE_SIZE */
    bool may_move;         /* sprites that stay, out of a site */
    bool packs;            /* evicting costs nothing, so that the sites lie side by side */
} ag_site_query;

typedef enum ag_site_stage { AG_NEXT_PAGE, AG_ALIGNING, AG_ADDING } ag_site_stage;

typedef struct ag_site_finder {
    ag_site_query query;
    /* Those before `first` have been promised to others, and are kept out of. The rest are this
     * query's, cheapest first. */
    ag_room_site sites[AG_MOST_SITES];
    size_t first, end;
    ag_site_stage stage;
    uint32_t page, pages_left, next_resident;
    ag_cost_map map;
} ag_site_finder;

/* Keeps the sites before `first`. */
void ag_sites_start(ag_site_finder *finder, const ag_residents *residents, ag_site_query query,
                    size_t first);
/* Takes what it has done off `*steps`, and returns whether it has finished. */
bool ag_sites_find(ag_site_finder *finder, const ag_residents *residents, int64_t *steps);

#endif
