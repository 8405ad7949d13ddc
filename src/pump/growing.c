/* When a growing page changes its size, and to what. space/resize.h has how. */
#include "pump/steps.h"

#include "platform/clock.h"

enum {
    /* A change takes up to two rounds of two lags, with a part of the free space to use in each. */
    LAGS_AHEAD = 6,
    USUAL_LAG = 3,
    LONGEST_LAG = 8,
    FRAMES_OF_REST = 64,
};

bool ag_page_will_change(const ag_pump *pump)
{
    const ag_space *space = &pump->space;
    if (!ag_page_grows(ag_pump_settings(pump)))
        return false;
    return space->successor || (space->growing && space->growing->broken) ||
           (ag_page_could_be_larger(space) &&
            space->page_count - space->fixed_pages < AG_GROWING_PAGES);
}

/* As if the other pages were full. */
static uint64_t area_wanted(const ag_pump *pump)
{
    const ag_space *space = &pump->space;
    return space->occupied - AG_MIN(space->occupied, space->fixed_area) +
           pump->requests.area[AG_WAITS_FOR_PAGE];
}

void ag_note_growth(ag_pump *pump)
{
    ag_growth *growth = &pump->growth;
    uint64_t occupied = area_wanted(pump);
    growth->gains[growth->gain_count++ % AG_GROWTH_FRAMES] =
        (int64_t)occupied - (int64_t)growth->occupied;
    growth->occupied = occupied;
    growth->turnover = (3 * growth->turnover + pump->space.freed_area - growth->freed_area) / 4;
    growth->freed_area = pump->space.freed_area;
}

static int64_t gain_back(const ag_growth *growth, size_t back)
{
    return growth->gains[(growth->gain_count - back) % AG_GROWTH_FRAMES];
}

/* The area that a frame gains. One burst is no trend, so the best frame never counts alone. */
static uint64_t trend(const ag_growth *growth)
{
    int64_t sum = 0, most = 0;
    for (size_t at = 0; at < AG_GROWTH_FRAMES; at++) {
        sum += growth->gains[at];
        most = AG_MAX(most, growth->gains[at]);
    }
    int64_t slow = (sum - most) / (AG_GROWTH_FRAMES - 1);
    int64_t quick = AG_MIN(gain_back(growth, 1), gain_back(growth, 2));
    return (uint64_t)AG_MAX(AG_MAX(slow, quick), 0);
}

/* What the page should hold for no add to wait until it has grown again. */
static uint64_t area_ahead(const ag_pump *pump)
{
    const ag_space *space = &pump->space;
    uint64_t lag = ag_outbox_lag(space->outbox);
    /* In the first frames no report has told the whole lag yet. */
    if (lag && !space->outbox->last_lag)
        lag = AG_MAX(lag, USUAL_LAG);
    uint64_t frames = LAGS_AHEAD * AG_MIN(lag, LONGEST_LAG) + 3 * ag_resize_frames_to_copy(space);
    uint64_t area = area_wanted(pump);
    uint64_t coming = frames * trend(&pump->growth);
    /* Some of a page is slivers, and half of what comes free meanwhile lies behind the bar. */
    uint64_t unusable = area / 4 + AG_MIN(frames * pump->growth.turnover / 2, area / 4);
    return coming ? area + coming + unusable : area;
}

static ag_page_needs needs_of_waiting(const ag_pump *pump)
{
    ag_page_needs needs = {.area = area_ahead(pump)};
    AG_EACH_LINK(link, &pump->requests.in_state[AG_WAITS_FOR_PAGE]) {
        AG_EACH_ITEM(item, ag_request_of(link)) {
            if (ag_item_needs_own_page(pump, item))
                continue;
            if (item->flags & AG_SPRITE_MAY_ROTATE) {
                needs.long_side = AG_MAX(needs.long_side, AG_MAX(item->width, item->height));
                needs.short_side = AG_MAX(needs.short_side, AG_MIN(item->width, item->height));
            } else {
                needs.width = AG_MAX(needs.width, item->width);
                needs.height = AG_MAX(needs.height, item->height);
            }
        }
    }
    return needs;
}

static void try_requests_again(ag_pump *pump)
{
    ag_requests_move_all(&pump->requests, AG_WAITS_FOR_PAGE, AG_PLACING);
    pump->retries.due = true;
}

static void note_failure(ag_pump *pump, ag_status status)
{
    pump->growth.rests_until = pump->frame + FRAMES_OF_REST;
    /* Those that asked for the page would only ask again. */
    if (pump->growth.for_requests)
        ag_fail_all(pump, AG_WAITS_FOR_PAGE, status);
    if (pump->compaction.rounds)
        ag_fail_all(pump, AG_COMPACTING, status);
    try_requests_again(pump);
}

static bool change_size(ag_pump *pump, ag_rect size, bool for_requests)
{
    pump->growth.for_requests = for_requests;
    ag_jobs_send_all_late(&pump->jobs);
    ag_status status = ag_resize_begin(&pump->growth.resize, &pump->space, size, for_requests);
    /* The page has gained a sprite outside the smaller size since the planner looked. */
    if (status != AG_OK && status != AG_FULL)
        note_failure(pump, status);
    return status == AG_OK;
}

static void provide_page(ag_pump *pump)
{
    ag_space *space = &pump->space;
    ag_rect size = ag_larger_page_size(space, needs_of_waiting(pump));
    if (space->growing && space->growing->blocks) {
        change_size(pump, size, true);
        return;
    }
    ag_space_close_pages(space, false);
    pump->growth.for_requests = true;
    ag_status status = ag_space_open_page(space, AG_PAGE_HOLDS_SPRITES, size, &space->growing);
    if (status == AG_OK)
        try_requests_again(pump);
    else
        note_failure(pump, status);
}

/* Each of its sprites has new UVs. Only an observer makes that cost more than any other commit, so
 * where there are other pages, regions that are not live are counted too. */
static void announce_new_page(ag_pump *pump)
{
    const ag_space *space = &pump->space;
    uint64_t live = ag_gate_get_areas(space->gate).live;
    pump->totals.sprites_moved +=
        space->fixed_pages ? space->growing->blocks : ag_gate_live_regions(space->gate);
    pump->totals.texels_moved += live - AG_MIN(live, space->fixed_area);
    if (!ag_is_observed(pump))
        return;
    uint64_t since = pump->growth.last_report, commit_ns = since ? ag_now() - since : 0;
    for (uint32_t slot = 0; slot < ag_mapping_newest(space->mapping)->slot_count; slot++) {
        ag_placement at;
        if (ag_gate_inspect(space->gate, slot, &at) && at.page.id == space->growing->page.id)
            ag_announce_move(pump, slot, commit_ns);
    }
}

static void advance_resize(ag_pump *pump)
{
    ag_requests *requests = &pump->requests;
    bool hurry =
        ag_requests_any(requests, AG_WAITS_FOR_PAGE) || ag_requests_any(requests, AG_COMPACTING);
    ag_status why;
    ag_resize_step step;
    while ((step = ag_resize_advance(&pump->growth.resize, &pump->space, hurry, &why)) ==
           AG_RESIZE_MOVED_BAR)
        try_requests_again(pump);
    pump->growth.lacks_memory = step == AG_RESIZE_LACKS_MEMORY;
    if (step == AG_RESIZE_FAILED)
        note_failure(pump, why);
    if (step == AG_RESIZE_DONE) {
        announce_new_page(pump);
        try_requests_again(pump);
    }
}

static bool may_change_size(const ag_pump *pump)
{
    const ag_space *space = &pump->space;
    return !space->successor && !(space->growing && space->growing->broken) &&
           ag_space_may_open_page(space) && !ag_pump_is_lost(pump);
}

static bool may_change_by_choice(const ag_pump *pump)
{
    return pump->space.growing && may_change_size(pump) && !ag_jobs_hold_batches(&pump->jobs) &&
           pump->frame >= pump->growth.rests_until;
}

static void grow_ahead(ag_pump *pump)
{
    const ag_space *space = &pump->space;
    ag_page_needs needs = {.area = area_ahead(pump)};
    if (needs.area > (uint64_t)space->growing->page.width * space->growing->page.height)
        change_size(pump, ag_larger_page_size(space, needs), false);
}

void ag_tend_growing_page(ag_pump *pump, bool new_frame)
{
    ag_space *space = &pump->space;
    if (ag_requests_any(&pump->requests, AG_WAITS_FOR_PAGE)) {
        if (!ag_page_will_change(pump))
            try_requests_again(pump);
        else if (may_change_size(pump))
            provide_page(pump);
    } else if (new_frame && may_change_by_choice(pump) && ag_page_could_be_larger(space)) {
        grow_ahead(pump);
    }
    if (space->successor && !pump->jobs.move_jobs)
        advance_resize(pump);
}

bool ag_shrink_page(ag_pump *pump, ag_rect size)
{
    /* A change that waits for room would have it grow again at once. */
    bool asked = ag_requests_any(&pump->requests, AG_COMPACTING);
    return may_change_by_choice(pump) && !ag_requests_any(&pump->requests, AG_WAITS_FOR_ROOM) &&
           !ag_requests_any(&pump->requests, AG_WAITS_FOR_PAGE) &&
           size.width <= pump->space.growing->page.width &&
           size.height <= pump->space.growing->page.height &&
           (asked || area_ahead(pump) <= ag_rect_area(size)) && change_size(pump, size, false);
}
