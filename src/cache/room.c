#include "cache/room.h"

#include "platform/compiler.h"

enum { STEPS_OF_SLICE = 40000, STEPS_OF_SLOT = 2, MOST_DISPLACED_SITES = 4 };

/* Ways to look for sites: the cheapest may spoil the place of a second one. A change tries them all
 * without moves, and then again with. */
enum { CHEAPEST, PACKED, TURNED, WAYS };

static ag_room_need *present_need(ag_room_search *search)
{
    return &search->order.needs[search->need];
}

static ag_holes_wanted present_holes(ag_room_search *search)
{
    const ag_room_need *need = present_need(search);
    return search->size < need->size_count ? need->holes[search->size] : search->displaced;
}

static bool may_displace(ag_room_search *search)
{
    return search->order.may_move && search->size < present_need(search)->size_count;
}

static void begin_size(ag_room_search *search, size_t first_site)
{
    ag_holes_wanted holes = present_holes(search);
    size_t way = search->attempt % WAYS;
    if (way == TURNED)
        holes = (ag_holes_wanted){holes.height, holes.width, holes.count, true};
    bool moves = search->attempt >= WAYS || !present_need(search)->area;
    ag_site_query query = {search->order.page, holes, .may_move = moves && may_displace(search),
                           .packs = way != CHEAPEST && holes.count > 1};
    ag_sites_start(&search->finder, &search->residents, query, first_site);
    search->stage = AG_ROOM_FINDS;
}

/* Passes over the needs that would not fit even if nothing was left but what has to stay. */
static void begin_need(ag_room_search *search, size_t index)
{
    const ag_room_order *order = &search->order;
    uint64_t cap = ag_rect_area(ag_rect_of(order->page)) * order->pages;
    while (index < order->need_count &&
           search->residents.kept_area + order->needs[index].area > cap)
        index++;
    search->need = index;
    search->size = 0;
    search->attempt = CHEAPEST;
    search->displaced = (ag_holes_wanted){0};
    search->sites_before_need = search->finder.end;
    search->victims_before_need = search->victim_count;
    if (index < order->need_count)
        begin_size(search, search->finder.end);
    else
        search->stage = AG_ROOM_ENDED;
}

static void give_up_need(ag_room_search *search)
{
    search->finder.end = search->sites_before_need;
    search->victim_count = search->victims_before_need;
    begin_need(search, search->need + 1);
}

static void mark_bands(uint64_t *bands, uint32_t shift, uint32_t start, uint32_t length,
                       size_t site)
{
    for (uint32_t band = start >> shift; band <= (start + length - 1) >> shift; band++)
        bands[band] |= UINT64_C(1) << site;
}

static uint64_t sites_in_bands(const uint64_t *bands, uint32_t shift, uint32_t start,
                               uint32_t length)
{
    uint64_t sites = 0;
    for (uint32_t band = start >> shift; band <= (start + length - 1) >> shift; band++)
        sites |= bands[band];
    return sites;
}

static bool set_overlaps(const ag_site_set *set, ag_box box)
{
    uint64_t near = sites_in_bands(set->columns, set->shift, box.x, box.width) &
                    sites_in_bands(set->rows, set->shift, box.y, box.height);
    for (; near; near &= near - 1)
        if (ag_box_overlap(set->boxes[ag_lowest_bit(near)], box))
            return true;
    return false;
}

static bool has_sprites_to_gather(const ag_site_finder *finder, const ag_room_site *site)
{
    return !site->is_gathered && (site->cost || finder->query.packs);
}

/* Takes the next site that has sprites on it, and with it others of its page. */
static void begin_site(ag_room_search *search, size_t index)
{
    ag_site_finder *finder = &search->finder;
    while (index < finder->end && !has_sprites_to_gather(finder, &finder->sites[index]))
        index++;
    search->site = index;
    search->stage = AG_ROOM_GATHERS;
    if (index == finder->end)
        return;
    ag_site_set *set = &search->gathered;
    *set = (ag_site_set){0};
    while (AG_MAX(search->order.page.width, search->order.page.height) > AG_BANDS << set->shift)
        set->shift++;
    uint32_t page = finder->sites[index].page;
    for (size_t count = 0; index < finder->end && count < 64; index++) {
        ag_room_site *site = &finder->sites[index];
        if (site->page != page || !has_sprites_to_gather(finder, site))
            continue;
        site->is_gathered = true;
        mark_bands(set->columns, set->shift, site->box.x, site->box.width, count);
        mark_bands(set->rows, set->shift, site->box.y, site->box.height, count);
        set->boxes[count++] = site->box;
    }
    search->next_resident = search->residents.first_on_page[page];
}

static void note_supply(ag_room_search *search)
{
    const ag_site_finder *finder = &search->finder;
    uint32_t clear = 0, wanted = finder->query.holes.count;
    while (finder->first + clear < finder->end && !finder->sites[finder->first + clear].cost)
        clear++;
    search->lacks_sites |= finder->end - finder->first < wanted;
    search->is_tight |= 2 * clear < wanted;
}

/* Adds that are only expected make do with the sites that there are. */
static void end_finding(ag_room_search *search)
{
    const ag_site_finder *finder = &search->finder;
    ag_holes_wanted holes = finder->query.holes;
    bool has_all = finder->end - finder->first == holes.count;
    if (has_all || !present_need(search)->area) {
        if (!present_need(search)->area)
            note_supply(search);
        begin_site(search, finder->first);
        return;
    }
    do
        search->attempt++;
    while ((search->attempt % WAYS == PACKED && holes.count == 1) ||
           (search->attempt % WAYS == TURNED && !holes.may_rotate));
    if (search->attempt < (may_displace(search) ? 2 * WAYS : WAYS))
        begin_size(search, finder->first);
    else
        give_up_need(search);
}

static void end_size(ag_room_search *search)
{
    ag_room_need *need = present_need(search);
    search->attempt = CHEAPEST;
    if (++search->size < need->size_count + (need->area && search->displaced.count)) {
        begin_size(search, search->finder.end);
        return;
    }
    search->lacks_sites |= !need->area && need->displaced_area;
    need->can_be_met = true;
    need->victims_end = search->victim_count;
    begin_need(search, search->need + 1);
}

/* The largest that is in the way stands for them all, as often as there are others like it. */
static void note_displaced(ag_room_search *search, ag_box region)
{
    ag_holes_wanted *largest = &search->displaced, next = {region.width, region.height, 1, false};
    present_need(search)->displaced_area += ag_hole_area(next);
    if (ag_hole_area(next) > ag_hole_area(*largest))
        *largest = next;
    else if (next.width >= largest->width && next.height >= largest->height)
        largest->count = AG_MIN(largest->count + 1, MOST_DISPLACED_SITES);
}

static bool note_victim(ag_room_search *search, ag_heap *heap, const ag_uses *uses,
                        const ag_resident *resident)
{
    if (!ag_chunks_reserve(&search->victims, heap, search->victim_count + 1, sizeof(ag_victim)))
        return false;
    *ag_room_victim(search, search->victim_count++) =
        (ag_victim){ag_use_sprite(uses, resident->use, resident->slot), resident->use};
    return true;
}

static bool gather(ag_room_search *search, ag_heap *heap, const ag_uses *uses, int64_t *steps)
{
    if (search->site == search->finder.end) {
        end_size(search);
        return true;
    }
    for (; search->next_resident && *steps > 0; --*steps) {
        const ag_resident *next = ag_resident_at(&search->residents, search->next_resident);
        search->next_resident = next->next;
        if (!set_overlaps(&search->gathered, next->region))
            continue;
        if (!ag_use_is_idle(next->use, search->residents.frame))
            note_displaced(search, next->region);
        else if (!note_victim(search, heap, uses, next))
            return false;
    }
    if (!search->next_resident)
        begin_site(search, search->site + 1);
    return true;
}

static bool list_residents(ag_room_search *search, ag_heap *heap, const ag_uses *uses,
                           const ag_mapping *mapping, int64_t *steps)
{
    uint32_t before = search->residents.count;
    if (!ag_residents_list(&search->residents, heap, uses, mapping, STEPS_OF_SLICE / STEPS_OF_SLOT,
                           search->order.is_owners))
        return false;
    *steps -= search->residents.next_slot
                  ? STEPS_OF_SLICE
                  : STEPS_OF_SLOT * (int64_t)(search->residents.count - before);
    if (!search->residents.next_slot)
        begin_need(search, 0);
    return true;
}

void ag_room_search_run(ag_room_search *search, ag_heap *heap, const ag_uses *uses,
                        const ag_mapping *mapping)
{
    bool had_memory = true;
    if (search->stage == AG_ROOM_BEGINS) {
        search->finder.end = search->victim_count = search->next_resident = 0;
        search->lacks_sites = search->is_tight = false;
        search->stage = AG_ROOM_LISTS;
        had_memory = ag_residents_start(
            &search->residents, heap, search->order.page, search->order.pages,
            search->order.pages + search->order.spare_indices, search->order.frame);
    }
    for (int64_t steps = STEPS_OF_SLICE;
         had_memory && steps > 0 && search->stage != AG_ROOM_ENDED;) {
        if (search->stage == AG_ROOM_LISTS)
            had_memory = list_residents(search, heap, uses, mapping, &steps);
        else if (search->stage == AG_ROOM_GATHERS)
            had_memory = gather(search, heap, uses, &steps);
        else if (ag_sites_find(&search->finder, &search->residents, &steps))
            end_finding(search);
    }
    search->lacked_memory = !had_memory;
    if (!had_memory) {
        search->finder.end = search->victim_count = 0;
        search->stage = AG_ROOM_ENDED;
    }
}

void ag_room_search_destroy(ag_room_search *search, ag_heap *heap)
{
    if (!search)
        return;
    ag_residents_release(&search->residents, heap);
    ag_chunks_release(&search->victims, heap, sizeof(ag_victim));
    ag_free(heap, search, sizeof *search);
}
