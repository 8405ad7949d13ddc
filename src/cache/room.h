/* Eviction by place: which sprites must go for holes of the sizes that are needed.
 *
 * A search lists the sprites, and then finds sites for one need after another. A change that found
 * no place gets all of its sites or none, and if sprites that stay are in the way, those need sites
 * of their own. So nothing is evicted for a change that would still not fit. */
#ifndef AG_CACHE_ROOM_H
#define AG_CACHE_ROOM_H

#include "cache/sites.h"

enum { AG_MOST_NEEDS = 17, AG_SIZES_OF_NEED = 4 };

typedef struct ag_room_need {
    ag_holes_wanted holes[AG_SIZES_OF_NEED]; /* the largest first */
    size_t size_count;
    uint64_t area; /* of the whole change; 0 for adds that are only expected */
    bool is_group, waits;
    /* The answer: */
    bool can_be_met;
    uint32_t victims_end;    /* its victims follow those of the needs before it */
    uint64_t displaced_area; /* of the sprites that have to be moved for it */
} ag_room_need;

typedef struct ag_room_order {
    ag_box page;
    uint32_t pages;
    bool may_move;
    uint64_t frame;
    ag_room_need needs[AG_MOST_NEEDS]; /* the most urgent first */
    size_t need_count;
    uint32_t spare_indices; /* by so many may the pages' indices outnumber `pages` */
    bool is_owners;         /* as in ag_victims */
} ag_room_order;

/* Up to 64 sites of one page. A band of the page has a bit for each site that reaches into it. */
enum { AG_BANDS = 64 };
typedef struct ag_site_set {
    ag_box boxes[64];
    uint64_t columns[AG_BANDS], rows[AG_BANDS];
    uint32_t shift; /* from a position to its band */
} ag_site_set;

typedef enum ag_room_stage {
    AG_ROOM_BEGINS,
    AG_ROOM_LISTS,
    AG_ROOM_FINDS,
    AG_ROOM_GATHERS,
    AG_ROOM_ENDED,
} ag_room_stage;

/* All zeros to start with. To begin a search, fill in the order and set the stage. */
typedef struct ag_room_search {
    ag_room_order order;
    ag_room_stage stage;
    ag_residents residents;
    ag_site_finder finder;

    /* How far it has got. The size after a need's last is that of the sprites that it displaces. */
    size_t need, size, attempt, site;
    ag_site_set gathered;
    uint32_t next_resident;
    size_t sites_before_need;
    uint32_t victims_before_need;
    ag_holes_wanted displaced;

    /* The answer, along with the needs and the finder's sites. */
    ag_chunks victims;
    uint32_t victim_count;
    /* For adds that are expected: eviction alone cannot clear enough sites; few are clear yet. */
    bool lacks_sites, is_tight;
    bool lacked_memory;
} ag_room_search;

/* One slice. */
void ag_room_search_run(ag_room_search *search, ag_heap *heap, const ag_uses *uses,
                        const ag_mapping *mapping);
/* Frees the search itself too. NULL is ignored. */
void ag_room_search_destroy(ag_room_search *search, ag_heap *heap);

static inline ag_victim *ag_room_victim(const ag_room_search *search, uint32_t index)
{
    return ag_chunks_at(&search->victims, index, sizeof(ag_victim));
}

#endif
