/* How much area is to be free or on its way back. Evicted space returns only when the frames in
 * flight have ended, so it is what those frames are expected to add, and what already waits. */
#include "pump/steps.h"

enum {
    /* Not all free area can be used: as much again is allowed for that, up to this share. */
    SLACK_PERCENT = 14,
    MEANS_IN_LARGE = 6,
    LARGE_PART_OF_PAGE = 256,
    SCATTER_A_SEARCH = 50,
    MOST_SCATTER = 400,
    SCATTER_LOST_A_FRAME = 2,
    SQUEEZE_A_FRAME = 4,
    MOST_SQUEEZE = 700, /* a growing page shrinks only to a size that it fills a third of */
    FRAMES_TO_RELAX = 2,
};

/* Pages come whole, and a page that grows has a least size. */
static uint64_t area_of_budget(const ag_settings *settings)
{
    uint64_t budget = settings->desc.area_budget;
    return ag_has_one_growing_page(settings) || budget < ag_page_area_of(settings)
               ? budget
               : budget - budget % ag_page_area_of(settings);
}

static bool is_over_budget(const ag_pump *pump)
{
    const ag_settings *settings = ag_pump_settings(pump);
    const ag_space *space = &pump->space;
    if (!settings->desc.area_budget)
        return false;
    if (!ag_has_one_growing_page(settings))
        return ag_space_pages_counted(space) >
               AG_MAX(settings->desc.area_budget / ag_page_area_of(settings), 1);
    uint64_t least = ag_rect_area(ag_settings_least_page(settings));
    return space->growing && (uint64_t)space->growing->page.width * space->growing->page.height >
                                 AG_MAX(settings->desc.area_budget, least);
}

void ag_measure_frames(ag_pump *pump, uint64_t frames)
{
    ag_headroom *headroom = &pump->eviction.headroom;
    const ag_space *space = &pump->space;
    if (!pump->eviction.has_evictables)
        return;
    for (frames = AG_MIN(frames, AG_FORECAST_FRAMES); frames; frames--)
        ag_forecast_end_frame(&headroom->forecast, space->freed_area,
                              ag_space_returning_area(space));
    headroom->area_ahead =
        ag_forecast_area(&headroom->forecast, ag_forecast_horizon(&headroom->forecast));
    headroom->mean_area =
        ag_gate_get_areas(space->gate).live / AG_MAX(ag_gate_live_regions(space->gate), 1);
    headroom->large_area = AG_MIN(MEANS_IN_LARGE * headroom->mean_area,
                                  ag_page_area_of(space->settings) / LARGE_PART_OF_PAGE);
    if (pump->frame > headroom->refused_until)
        headroom->for_refused = 0;
    headroom->scatter -= AG_MIN(headroom->scatter, SCATTER_LOST_A_FRAME);
    if (is_over_budget(pump))
        headroom->squeeze = AG_MIN(headroom->squeeze + SQUEEZE_A_FRAME, MOST_SQUEEZE);
    else if (headroom->squeeze && pump->frame % FRAMES_TO_RELAX == 0)
        headroom->squeeze--;
}

void ag_note_demand(ag_pump *pump, const ag_request *request)
{
    ag_forecast *forecast = &pump->eviction.headroom.forecast;
    if (!pump->eviction.has_evictables)
        return;
    pump->eviction.needs.area_since += request->area;
    if (request->area)
        pump->eviction.needs.last_demand = pump->frame;
    for (const ag_item *item = request->items; item < request->items + request->count; item++)
        if (item->width)
            ag_forecast_note(forecast, item->width, item->height, ag_is_large(pump, item));
}

void ag_note_tightness(ag_pump *pump, bool is_tight)
{
    uint32_t *scatter = &pump->eviction.headroom.scatter;
    if (is_tight)
        *scatter = AG_MIN(*scatter + SCATTER_A_SEARCH, MOST_SCATTER);
}

/* What sprites may take of that much. */
static uint64_t limit_within(const ag_pump *pump, uint64_t area, uint64_t wanted)
{
    uint64_t floor = area - area * (100 - ag_pump_settings(pump)->desc.headroom_percent) / 100;
    wanted += AG_MIN(wanted, area * SLACK_PERCENT / 100);
    return area - AG_MIN(area, AG_MAX(wanted, floor));
}

uint64_t ag_area_limit(const ag_pump *pump)
{
    const ag_settings *settings = ag_pump_settings(pump);
    const ag_headroom *headroom = &pump->eviction.headroom;
    uint64_t limit =
        limit_within(pump, ag_cap_area(settings),
                     headroom->area_ahead + headroom->for_waiting + headroom->for_refused);
    limit -= AG_MIN(limit, ag_cap_area(settings) * headroom->scatter / 1000);
    if (!settings->desc.area_budget)
        return limit;
    uint64_t soft = limit_within(pump, area_of_budget(settings), headroom->area_ahead);
    return AG_MIN(limit, soft - soft * headroom->squeeze / 1000);
}
