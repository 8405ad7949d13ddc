/* The holes that are needed: by requests that wait or were just refused, and by the large adds that
 * are expected. The planner is told of the first, and upkeep looks for sites to evict for all. */
#include "pump/steps.h"

enum {
    ITEMS_READ = 64,   /* of a group */
    WAITING_READ = 64, /* from each end of their list */
    WAITING_SEARCHED = AG_MOST_NEEDS - AG_MOST_REFUSALS - AG_FORECAST_KINDS,
    HOLES_ASKED_FOR = 16,
    ROWS_OPENED = 128, /* for one search */
    LONGEST_REST = 32, /* frames */
    /* For adds that are expected, a search is due when this part of the cap has been added. */
    PART_A_SEARCH = 64,
    PLENTY_PERCENT = 40,
};

/* ---- What a request needs ---- */

static uint64_t item_area(const ag_item *item)
{
    return (uint64_t)item->width * item->height;
}

static void want_hole_for(ag_room_need *need, const ag_item *item)
{
    ag_holes_wanted *end = need->holes + need->size_count, *at = need->holes;
    ag_holes_wanted next = {item->width, item->height, 1, item->flags & AG_SPRITE_MAY_ROTATE};
    for (; at < end && ag_hole_area(*at) >= item_area(item); at++) {
        if (at->width == item->width && at->height == item->height) {
            at->count = at->count + 1;
            at->may_rotate &= next.may_rotate;
            return;
        }
    }
    need->size_count = AG_MIN(need->size_count + 1, AG_SIZES_OF_NEED);
    for (; at < need->holes + need->size_count; at++) {
        ag_holes_wanted smaller = *at;
        *at = next;
        next = smaller;
    }
}

/* A hole for the item that found none, and for those of its group that would take it. */
static ag_room_need need_of(const ag_pump *pump, const ag_request *request)
{
    ag_room_need need = {.area = request->area, .is_group = request->count > 1};
    const ag_item *misfit = request->last_try.misfit;
    want_hole_for(&need, misfit);
    for (const ag_item *item = request->items;
         item < request->items + AG_MIN(request->count, ITEMS_READ); item++)
        if (item != misfit && 2 * item_area(item) >= item_area(misfit) && ag_is_large(pump, item))
            want_hole_for(&need, item);
    return need;
}

static void want_freed(ag_pump *pump, ag_request *request, uint64_t area)
{
    pump->eviction.headroom.for_waiting += area - request->wait.area_to_free;
    request->wait.area_to_free = area;
}

static void want_freed_for_refused(ag_pump *pump, uint64_t area)
{
    ag_headroom *headroom = &pump->eviction.headroom;
    /* The host is expected to ask again in the next frame, which must not count twice. */
    if (headroom->refused_until != pump->frame + 1)
        headroom->for_refused = 0;
    headroom->refused_until = pump->frame + 1;
    headroom->for_refused += area;
}

void ag_note_waiting(ag_pump *pump, ag_request *request)
{
    ag_needs *needs = &pump->eviction.needs;
    needs->next_frame = needs->rest = 0;
    needs->is_settled = needs->has_all_waiting = false;
    if (ag_needs_only_area(pump, request))
        want_freed(pump, request, request->area);
}

static void ask_for_hole(ag_pump *pump, uint32_t width, uint32_t height, bool waiting)
{
    ag_rect size = ag_in_cells(ag_pump_settings(pump), (ag_rect){0, 0, width, height});
    ag_layout_want(pump->space.layout, size.width, size.height, waiting);
}

void ag_note_refusal(ag_pump *pump, const ag_request *request)
{
    ag_needs *needs = &pump->eviction.needs;
    ask_for_hole(pump, request->last_try.misfit->width, request->last_try.misfit->height, false);
    if (!pump->eviction.has_evictables)
        return;
    if (ag_needs_only_area(pump, request))
        want_freed_for_refused(pump, request->area);
    /* The last to be judged are the lowest, and so the likeliest to be helped. */
    size_t at = AG_MIN(needs->refused_count, AG_MOST_REFUSALS - 1);
    needs->refused[at] = need_of(pump, request);
    needs->refused_count = at + 1;
}

bool ag_is_still_asked_for(const ag_pump *pump, const ag_request *request)
{
    const ag_item *item = request->last_try.misfit;
    return item->kind != AG_ITEM_ADD || !(item->flags & AG_SPRITE_EVICTABLE) ||
           ag_use_age(ag_uses_read(&pump->shared->uses, item->sprite), pump->frame) < AG_IDLE_AGE;
}

void ag_ask_for_holes(ag_pump *pump)
{
    const ag_link *waiting = &pump->requests.in_state[AG_WAITS_FOR_ROOM], *link = waiting->next;
    uint64_t room = ag_space_free_area(&pump->space) + ag_space_returning_area(&pump->space);
    for (size_t read = 0, asked = 0;
         link != waiting && read < WAITING_READ && asked < HOLES_ASKED_FOR;
         link = link->next, read++) {
        if (ag_request_of(link)->area > room)
            continue;
        ag_room_need need = need_of(pump, ag_request_of(link));
        for (const ag_holes_wanted *holes = need.holes; holes < need.holes + need.size_count;
             holes++)
            for (uint32_t count = 0; count < holes->count; count++, asked++)
                ask_for_hole(pump, holes->width, holes->height, true);
    }
}

/* ---- Ordering a search ---- */

static void list_request(ag_pump *pump, ag_room_order *order, ag_request *request)
{
    ag_request **listed = pump->eviction.needs.waiting;
    for (size_t at = 0; at < order->need_count; at++)
        if (listed[at] == request)
            return;
    /* The old pixels of an update stay, however long it waits. */
    for (size_t at = 0; at < AG_MIN(request->count, ITEMS_READ); at++)
        if (request->items[at].kind == AG_ITEM_UPDATE)
            ag_uses_touch(&pump->shared->uses, request->items[at].sprite);
    request->wait.was_searched = true;
    listed[order->need_count] = request;
    order->needs[order->need_count] = need_of(pump, request);
    order->needs[order->need_count++].waits = true;
}

/* Half of them have not been looked at yet, so that the hopeless cannot keep the others out. */
static void list_waiting(ag_pump *pump, ag_room_order *order)
{
    const ag_link *end = &pump->requests.in_state[AG_WAITS_FOR_ROOM], *link = end->previous;
    for (size_t read = 0;
         link != end && read < WAITING_READ && order->need_count < WAITING_SEARCHED / 2;
         link = link->previous, read++)
        if (!ag_request_of(link)->wait.was_searched)
            list_request(pump, order, ag_request_of(link));
    for (int half = 0; half < 2; half++) {
        link = end->next;
        for (size_t read = 0;
             link != end && read < WAITING_READ && order->need_count < WAITING_SEARCHED;
             link = link->next, read++)
            if (half || ag_is_still_asked_for(pump, ag_request_of(link)))
                list_request(pump, order, ag_request_of(link));
    }
    pump->eviction.needs.has_all_waiting = link == end;
}

/* Too many holes are asked for as fewer that each hold several. */
static void make_searchable(ag_holes_wanted *holes, ag_box page)
{
    holes->width = AG_MIN(holes->width, page.width);
    holes->height = AG_MIN(holes->height, page.height);
    while (holes->count > AG_SITES_OF_ONE_SIZE) {
        bool widens = holes->width * page.height < holes->height * page.width;
        uint32_t *side = widens ? &holes->width : &holes->height;
        if (4 * *side > (widens ? page.width : page.height))
            break;
        *side *= 2;
        holes->count = ag_divide_up(holes->count, 2);
    }
    holes->count = AG_MIN(holes->count, AG_SITES_OF_ONE_SIZE);
}

/* Pages that are not open, or the rest of one that grows, would take all that is expected. */
static bool is_far_from_cap(const ag_pump *pump, uint64_t area_ahead)
{
    const ag_atlas_desc *desc = &ag_pump_settings(pump)->desc;
    uint64_t closed = desc->max_pages - ag_space_pages_counted(&pump->space);
    return ag_page_could_be_larger(&pump->space) ||
           closed * desc->page_width * desc->page_height > 3 * area_ahead;
}

static bool is_evicting(const ag_pump *pump)
{
    return pump->eviction.frame_of_last &&
           pump->frame < pump->eviction.frame_of_last + LONGEST_REST;
}

static uint64_t area_a_search(const ag_pump *pump)
{
    return ag_cap_area(ag_pump_settings(pump)) / PART_A_SEARCH;
}

static size_t expected_holes(const ag_pump *pump, ag_box page,
                             ag_holes_wanted holes[AG_FORECAST_KINDS])
{
    const ag_headroom *headroom = &pump->eviction.headroom;
    const ag_needs *needs = &pump->eviction.needs;
    const ag_settings *settings = ag_pump_settings(pump);
    if (is_far_from_cap(pump, headroom->area_ahead))
        return 0;
    /* What a search finds has to last until the next has ended. */
    uint32_t horizon = ag_forecast_horizon(&headroom->forecast);
    uint64_t rate = AG_MAX(ag_area_a_frame(pump), 1);
    uint64_t rest = AG_MIN(area_a_search(pump) / rate, LONGEST_REST);
    /* In a large atlas that is busy, holes for all of a search's frames would be most of it. */
    uint64_t taken = AG_MIN(needs->frames_taken, 2 + 2 * area_a_search(pump) / rate);
    size_t count = ag_forecast_holes(
        &headroom->forecast, horizon + (uint32_t)(rest + taken),
        is_evicting(pump) ? ag_cap_area(settings) * settings->desc.headroom_percent / 100 : 0,
        holes);
    for (size_t at = 0; at < count; at++)
        make_searchable(&holes[at], page);
    return count;
}

static bool expected_are_due(const ag_pump *pump)
{
    const ag_needs *needs = &pump->eviction.needs;
    uint64_t rate = ag_area_a_frame(pump);
    return needs->area_since && (needs->area_since + rate >= area_a_search(pump) ||
                                 pump->frame - needs->began >= LONGEST_REST);
}

static bool may_move_sprites(const ag_pump *pump)
{
    const ag_settings *settings = ag_pump_settings(pump);
    return pump->shared->move_budget && pump->shared->outbox.backend.copy_mode != AG_COPY_NEVER &&
           (settings->desc.max_pages > 1 || ag_has_one_growing_page(settings) ||
            pump->shared->outbox.backend.copy_mode != AG_COPY_BETWEEN_PAGES);
}

static bool waiting_are_due(const ag_pump *pump)
{
    const ag_needs *needs = &pump->eviction.needs;
    bool is_as_it_was =
        needs->epoch == ag_space_epoch(&pump->space) && needs->could_move == may_move_sprites(pump);
    return ag_requests_any(&pump->requests, AG_WAITS_FOR_ROOM) &&
           pump->frame >= needs->next_frame && !(needs->is_settled && is_as_it_was);
}

static void begin_search(ag_pump *pump)
{
    const ag_atlas_desc *desc = &ag_pump_settings(pump)->desc;
    ag_needs *needs = &pump->eviction.needs;
    ag_box page = ag_box_of((ag_rect){0, 0, desc->page_width, desc->page_height});
    ag_holes_wanted expected[AG_FORECAST_KINDS];
    bool has_misses = needs->refused_count || waiting_are_due(pump);
    if (!has_misses && !expected_are_due(pump))
        return;
    size_t expected_count = expected_holes(pump, page, expected);
    if (!has_misses && !expected_count)
        return;
    ag_room_search **search = &ag_chooser(pump)->room;
    if (!*search && !(*search = ag_alloc_zeroed(&pump->shared->heap, sizeof **search)))
        return;
    ag_room_order *order = &(*search)->order;
    *order = (ag_room_order){page, desc->max_pages - pump->space.own_share, may_move_sprites(pump),
                             .frame = pump->frame, .is_owners = pump->eviction.owner_chooses};
    if (ag_has_flag(ag_pump_settings(pump), AG_ATLAS_FITTED_PAGES))
        order->spare_indices = ag_most_open_pages(ag_pump_settings(pump)) - order->pages;
    list_waiting(pump, order);
    for (size_t at = 0; at < needs->refused_count; at++)
        order->needs[order->need_count++] = needs->refused[at];
    for (size_t at = 0; at < expected_count; at++)
        order->needs[order->need_count++] = (ag_room_need){{expected[at]}, .size_count = 1};
    (*search)->stage = AG_ROOM_BEGINS;
    needs->refused_count = needs->area_since = 0;
    needs->began = pump->frame;
    needs->epoch = ag_space_epoch(&pump->space);
    needs->could_move = order->may_move;
    needs->is_settled = true;
    needs->is_under_way = true;
}

/* ---- Acting on it ---- */

/* Adds have stopped, and plenty is free for when they begin again. */
static bool is_quiet_and_roomy(const ag_pump *pump)
{
    const ag_settings *settings = ag_pump_settings(pump);
    uint64_t cap = ag_cap_area(settings), live = ag_gate_get_areas(pump->space.gate).live;
    uint32_t plenty = AG_MAX(2 * settings->desc.headroom_percent, PLENTY_PERCENT);
    return pump->frame - pump->eviction.needs.last_demand >
               ag_forecast_horizon(&pump->eviction.headroom.forecast) &&
           live + cap * plenty / 100 < cap;
}

/* A slice of the victims. Those for adds that have stopped waiting, or coming, are spared. */
static void clear_sites(ag_pump *pump)
{
    ag_needs *needs = &pump->eviction.needs;
    const ag_room_search *search = ag_chooser(pump)->room;
    size_t allowance = ag_evictions_a_frame(pump);
    for (size_t at = 0; at < search->order.need_count; at++) {
        const ag_room_need *need = &search->order.needs[at];
        uint32_t end = AG_MIN(need->victims_end, needs->victim_count);
        if (need->waits ? !needs->waiting[at] : !need->area && is_quiet_and_roomy(pump))
            needs->next_victim = AG_MAX(needs->next_victim, end);
        while (allowance && needs->next_victim < end &&
               ag_evict_victim(pump, *ag_room_victim(search, needs->next_victim))) {
            needs->next_victim++;
            allowance--;
        }
    }
    ag_publish_evictions(pump);
    if (needs->next_victim == needs->victim_count)
        needs->next_victim = needs->victim_count = 0;
}

void ag_order_search(ag_pump *pump, ag_upkeep_order *order)
{
    ag_needs *needs = &pump->eviction.needs;
    if (!ag_may_evict(pump))
        return;
    if (needs->victim_count)
        clear_sites(pump);
    else if (!needs->is_under_way)
        begin_search(pump);
    order->searches = needs->is_under_way;
}

/* The site of a single sprite is all that it needs, unless others have to be moved off it. */
static uint64_t area_beside_sites(const ag_room_need *need)
{
    return need->is_group || need->displaced_area ? need->area + need->displaced_area : 0;
}

/* If its sites have been clear for long and it still waits, the room is too tight for the placing
 * or the planner to find, and so the oldest sprites go too, more and more. */
static void note_room_coming(ag_pump *pump, ag_request *request, const ag_room_need *need)
{
    const ag_forecast *forecast = &pump->eviction.headroom.forecast;
    ag_wait *wait = &request->wait;
    if (!wait->has_room_coming || forecast->is_overdue)
        wait->room_frame = (uint32_t)pump->frame;
    wait->has_room_coming = true;
    uint64_t rounds =
        ((uint32_t)pump->frame - wait->room_frame) / (3 * ag_forecast_horizon(forecast));
    uint64_t cap = ag_cap_area(ag_pump_settings(pump));
    uint64_t area = ag_needs_only_area(pump, request) ? request->area : area_beside_sites(need);
    want_freed(pump, request, AG_MIN(area + AG_MIN(rounds, cap / need->area) * need->area, cap));
}

static void note_no_room(ag_pump *pump, ag_request *request)
{
    request->wait.has_room_coming = false;
    want_freed(pump, request, 0);
    if (!pump->eviction.needs.has_all_waiting && request->state == AG_WAITS_FOR_ROOM)
        ag_requests_set_state(&pump->requests, request, AG_WAITS_FOR_ROOM);
}

/* Where the search has numbered the pages afresh, a sprite tells which is which. */
static uint32_t layout_page_of(ag_pump *pump, const ag_room_site *site)
{
    const ag_room_search *search = ag_chooser(pump)->room;
    if (!search->order.spare_indices)
        return site->page;
    uint32_t first = search->residents.first_on_page[site->page];
    ag_placement at;
    return first && ag_gate_inspect(pump->space.gate,
                                    ag_resident_at(&search->residents, first)->slot, &at)
               ? ag_space_layout_page(&pump->space, &pump->space.pages[at.page.index])
               : AG_MAX_PAGES;
}

/* A row keeps its gaps for sprites of its own height. */
static void open_sites(ag_pump *pump)
{
    const ag_site_finder *finder = &ag_chooser(pump)->room->finder;
    uint32_t most_rows = ROWS_OPENED;
    for (const ag_room_site *site = finder->sites; site < finder->sites + finder->end; site++)
        ag_layout_open_site(pump->space.layout, layout_page_of(pump, site),
                            ag_in_cells(ag_pump_settings(pump), ag_rect_of(site->box)), &most_rows);
}

bool ag_eviction_makes_holes(const ag_pump *pump)
{
    const ag_needs *needs = &pump->eviction.needs;
    return !needs->had_misses && is_evicting(pump) && needs->began &&
           pump->frame - needs->began <= LONGEST_REST &&
           !ag_requests_any(&pump->requests, AG_WAITS_FOR_ROOM) && !pump->eviction.headroom.squeeze;
}

void ag_receive_search(ag_pump *pump)
{
    ag_needs *needs = &pump->eviction.needs;
    const ag_room_search *search = ag_chooser(pump)->room;
    if (search->stage != AG_ROOM_ENDED)
        return;
    bool helps = false;
    for (size_t at = 0; at < search->order.need_count && !search->lacked_memory; at++) {
        const ag_room_need *need = &search->order.needs[at];
        ag_request *request = need->waits ? needs->waiting[at] : NULL;
        helps |= request && need->can_be_met;
        if (request && need->can_be_met)
            note_room_coming(pump, request, need);
        else if (request)
            note_no_room(pump, request);
        else if (need->can_be_met && need->area && !need->waits)
            want_freed_for_refused(pump, area_beside_sites(need));
    }
    needs->is_under_way = false;
    needs->had_misses = search->order.needs[0].area != 0;
    ag_note_tightness(pump, search->is_tight || search->lacks_sites);
    open_sites(pump);
    needs->frames_taken = (uint32_t)AG_MIN(pump->frame - search->order.frame, AG_FORECAST_FRAMES);
    needs->is_settled &= needs->has_all_waiting && !search->residents.has_young &&
                         !search->lacked_memory && !(helps && search->residents.has_idle);
    needs->rest = AG_MIN(2 * needs->rest + 1, helps ? AG_IDLE_AGE : LONGEST_REST);
    needs->next_frame = pump->frame + needs->rest;
    needs->victim_count = search->victim_count;
    if (ag_may_evict(pump))
        clear_sites(pump);
}
