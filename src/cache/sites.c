#include "cache/sites.h"

/* A resident is one step. */
enum { STEPS_OF_MAP = 1024, STEPS_OF_SITE = 48 };
enum { COST_OF_YOUNGEST = AG_DEAREST_TEXEL / 4 };

void ag_sites_start(ag_site_finder *finder, const ag_residents *residents, ag_site_query query,
                    size_t first)
{
    bool fits = ag_size_fits(query.holes.width, query.holes.height, false, query.page.width,
                             query.page.height);
    finder->query = query;
    finder->first = finder->end = first;
    finder->stage = AG_NEXT_PAGE;
    finder->pages_left =
        fits && first + query.holes.count <= AG_MOST_SITES ? (uint32_t)residents->page_count : 0;
}

static uint64_t cost_of(const ag_site_query *query, const ag_resident *resident, uint64_t frame)
{
    uint64_t area = ag_rect_area(ag_rect_of(resident->region));
    if (ag_use_is_idle(resident->use, frame))
        return query->packs ? 0 : area + area * COST_OF_YOUNGEST / ag_use_age(resident->use, frame);
    bool moves = query->may_move && !(resident->use & AG_USE_PINNED);
    return moves ? area * AG_DEAREST_TEXEL : AG_BLOCKED_SITE;
}

typedef void map_call(ag_cost_map *map, ag_box sprite, uint64_t cost);

/* Makes the call for all that lies on the page. Returns whether it got to the end. */
static AG_ALWAYS_INLINE bool walk_page(ag_site_finder *finder, const ag_residents *residents,
                                       map_call *call, int64_t *steps)
{
    for (; finder->next_resident; --*steps) {
        if (*steps <= 0)
            return false;
        const ag_resident *next = ag_resident_at(residents, finder->next_resident);
        call(&finder->map, next->region, cost_of(&finder->query, next, residents->frame));
        finder->next_resident = next->next;
    }
    for (const ag_room_site *site = finder->sites; site < finder->sites + finder->first; site++)
        if (site->page == finder->page)
            call(&finder->map, site->box, AG_BLOCKED_SITE);
    finder->next_resident = residents->first_on_page[finder->page];
    return true;
}

static uint64_t cost_to_beat(const ag_site_finder *finder)
{
    return finder->end - finder->first < finder->query.holes.count
               ? AG_BLOCKED_SITE
               : finder->sites[finder->end - 1].cost;
}

static void take_cheapest(ag_site_finder *finder, int64_t *steps)
{
    ag_cost_map_sum(&finder->map);
    *steps -= STEPS_OF_MAP;
    for (ag_room_site next = {.page = finder->page};; *steps -= STEPS_OF_SITE) {
        next.cost = ag_cost_map_take(&finder->map, &next.box);
        if (next.cost >= cost_to_beat(finder))
            return;
        finder->end += finder->end - finder->first < finder->query.holes.count;
        size_t at = finder->end - 1;
        for (; at > finder->first && finder->sites[at - 1].cost > next.cost; at--)
            finder->sites[at] = finder->sites[at - 1];
        finder->sites[at] = next;
    }
}

bool ag_sites_find(ag_site_finder *finder, const ag_residents *residents, int64_t *steps)
{
    const ag_site_query *query = &finder->query;
    /* The last pages are the likeliest to be empty, and sites that cost nothing end the search. */
    while (finder->pages_left && cost_to_beat(finder) && *steps > 0) {
        if (finder->stage == AG_NEXT_PAGE) {
            finder->page = finder->pages_left - 1;
            finder->next_resident = residents->first_on_page[finder->page];
            ag_cost_map_start(&finder->map, query->page, query->holes.width, query->holes.height);
            finder->stage = AG_ALIGNING;
        }
        if (finder->stage == AG_ALIGNING && walk_page(finder, residents, ag_cost_map_align, steps))
            finder->stage = AG_ADDING;
        if (finder->stage == AG_ADDING && walk_page(finder, residents, ag_cost_map_add, steps)) {
            take_cheapest(finder, steps);
            finder->stage = AG_NEXT_PAGE;
            finder->pages_left--;
        }
    }
    return !finder->pages_left || !cost_to_beat(finder);
}
