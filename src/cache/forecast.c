#include "cache/forecast.h"

#include "platform/compiler.h"

enum {
    ASSUMED_LAG = 4,
    LAG_PERIOD = 32,
    LONGEST_DELAY = 4,
    ADDS_IN_BURST = 8,
    HOLES_FOR_STRAYS = 2,
    /* Sizes change more quickly than rates do, so less of their past counts. */
    FRAMES_OF_SIZES = 32,
};

static size_t frames_back(const ag_forecast *forecast, uint32_t back)
{
    return (forecast->frame - back) % AG_FORECAST_FRAMES;
}

static bool is_forgotten(const ag_forecast *forecast, const ag_add_kind *kind)
{
    return !kind->name || forecast->frame - kind->last_frame > FRAMES_OF_SIZES;
}

/* If there are too many kinds, the one that was seen longest ago makes way. */
static ag_add_kind *kind_of(ag_forecast *forecast, uint32_t width, uint32_t height)
{
    uint32_t name = (ag_highest_bit(width) + 1) << 8 | ag_highest_bit(height);
    ag_add_kind *oldest = forecast->kinds + 1;
    for (ag_add_kind *kind = oldest; kind < forecast->kinds + AG_FORECAST_KINDS; kind++) {
        if (kind->name == name)
            return kind;
        if (oldest->name && (!kind->name || kind->last_frame < oldest->last_frame))
            oldest = kind;
    }
    if (oldest->name && oldest->last_frame == forecast->frame)
        return NULL;
    *oldest = (ag_add_kind){.name = name};
    return oldest;
}

static void add_up_to_limit(uint32_t *sum, uint32_t more)
{
    *sum += AG_MIN(more, UINT32_MAX - *sum);
}

void ag_forecast_note(ag_forecast *forecast, uint32_t width, uint32_t height, bool is_large)
{
    ag_add_kind *kind = is_large ? kind_of(forecast, width, height) : forecast->kinds;
    size_t now = frames_back(forecast, 0);
    add_up_to_limit(&forecast->areas[now], width * height);
    if (!kind)
        return;
    kind->name = AG_OR(kind->name, 1);
    kind->last_frame = forecast->frame;
    kind->counts[now]++;
    add_up_to_limit(&kind->areas[now], width * height);
    kind->widths[now] = (uint16_t)AG_MAX(kind->widths[now], width);
    kind->heights[now] = (uint16_t)AG_MAX(kind->heights[now], height);
}

/* Space comes back in about the order in which it went. The lag rises at once, and falls only after
 * a whole period. */
static void measure_lag(ag_forecast *forecast, uint64_t freed)
{
    uint32_t lag = 0;
    while (lag <= AG_LONGEST_FORECAST && forecast->retired[frames_back(forecast, lag)] > freed)
        lag++;
    forecast->is_overdue = lag > AG_LONGEST_FORECAST;
    lag = AG_MIN(lag, AG_LONGEST_FORECAST);
    if (lag > AG_OR(forecast->lag, ASSUMED_LAG))
        forecast->lag = lag;
    /* While the first of it is still away, all that is known is that the lag is no shorter. */
    if (freed != forecast->freed)
        forecast->recent_lag = AG_MAX(forecast->recent_lag, AG_MAX(forecast->last_lag, 1));
    forecast->freed = freed;
    forecast->last_lag = lag;
    if (forecast->frame % LAG_PERIOD == 0 && forecast->recent_lag) {
        forecast->lag = AG_MAX(forecast->recent_lag, lag);
        forecast->recent_lag = 0;
    }
}

void ag_forecast_note_delay(ag_forecast *forecast, uint64_t frames)
{
    forecast->recent_delay =
        AG_MAX(forecast->recent_delay, (uint32_t)AG_MIN(frames, LONGEST_DELAY));
    forecast->delay = AG_MAX(forecast->delay, forecast->recent_delay);
}

void ag_forecast_end_frame(ag_forecast *forecast, uint64_t freed, uint64_t returning)
{
    forecast->retired[frames_back(forecast, 0)] = freed + returning;
    measure_lag(forecast, freed);
    if (forecast->frame % LAG_PERIOD == 0) {
        forecast->delay = forecast->recent_delay;
        forecast->recent_delay = 0;
    }
    forecast->frame++;
    size_t now = frames_back(forecast, 0);
    forecast->areas[now] = 0;
    for (ag_add_kind *kind = forecast->kinds; kind < forecast->kinds + AG_FORECAST_KINDS; kind++)
        if (kind->name)
            kind->counts[now] = kind->areas[now] = kind->widths[now] = kind->heights[now] = 0;
}

uint32_t ag_forecast_horizon(const ag_forecast *forecast)
{
    return AG_OR(forecast->lag, ASSUMED_LAG) + forecast->delay + 1;
}

/* Of the stretches of so many frames in the past, the busiest but for the very busiest and its
 * neighbours, into which one burst may reach. */
static uint64_t recurring(const ag_forecast *forecast, const uint32_t *ring, uint32_t past,
                          uint32_t frames)
{
    uint64_t sums[AG_FORECAST_FRAMES] = {0}, second = 0;
    uint32_t stretch = AG_MIN(frames, past / 4), count = past / stretch, busiest = 0;
    for (uint32_t at = 0; at < count; at++) {
        for (uint32_t back = at * stretch + 1; back <= (at + 1) * stretch; back++)
            sums[at] += ring[frames_back(forecast, back)];
        busiest = sums[at] > sums[busiest] ? at : busiest;
    }
    for (uint32_t at = 0; at < count; at++)
        if (at + 1 < busiest || at > busiest + 1)
            second = AG_MAX(second, sums[at]);
    return second * frames / stretch;
}

static uint64_t expected(const ag_forecast *forecast, const uint32_t *ring, uint32_t past,
                         uint32_t frames)
{
    uint64_t last = ring[frames_back(forecast, 1)], before = ring[frames_back(forecast, 2)];
    uint64_t rate = AG_MIN(last, before + before / 2);
    uint64_t again = recurring(forecast, ring, past, frames);
    return AG_MAX(rate * frames, again);
}

uint64_t ag_forecast_area(const ag_forecast *forecast, uint32_t frames)
{
    return expected(forecast, forecast->areas, AG_FORECAST_FRAMES - 1, frames);
}

/* The longest side lately, and as much more as it has grown in the last so many frames. */
static uint32_t expected_side(const ag_forecast *forecast, const uint16_t *ring, uint32_t frames)
{
    uint32_t longest = 0, earlier = 0, first = 0;
    for (uint32_t back = FRAMES_OF_SIZES + 1; back--;) {
        longest = AG_MAX(longest, ring[frames_back(forecast, back)]);
        first = AG_OR(first, longest);
        earlier = back > frames ? longest : earlier;
    }
    return longest + AG_MIN(longest - AG_OR(earlier, first), longest / 4);
}

/* The kind's part of the busiest frame lately, if all of that is cut down to `most`. */
static uint64_t area_of_burst(const ag_forecast *forecast, const ag_add_kind *kind, uint64_t most)
{
    size_t busiest = frames_back(forecast, 1);
    for (uint32_t back = 2; back <= FRAMES_OF_SIZES; back++)
        if (forecast->areas[frames_back(forecast, back)] > forecast->areas[busiest])
            busiest = frames_back(forecast, back);
    if (kind->counts[busiest] < ADDS_IN_BURST)
        return 0;
    uint64_t area = kind->areas[busiest], all = forecast->areas[busiest];
    return most < all ? area * most / all : area;
}

/* A hole has the size of the largest, and so may hold several of the others. */
static ag_holes_wanted holes_for(const ag_forecast *forecast, const ag_add_kind *kind,
                                 uint32_t frames, uint64_t spare_area)
{
    if (is_forgotten(forecast, kind))
        return (ag_holes_wanted){0};
    ag_holes_wanted holes = {.width = expected_side(forecast, kind->widths, frames),
                             .height = expected_side(forecast, kind->heights, frames)};
    uint64_t adds = expected(forecast, kind->counts, FRAMES_OF_SIZES, frames);
    uint64_t area = expected(forecast, kind->areas, FRAMES_OF_SIZES, frames);
    /* Placing knows nothing of these holes, and spoils some. */
    adds = AG_MIN(adds + adds * 3 / 4, (adds != 0) + 3 * area / AG_MAX(ag_hole_area(holes), 1));
    uint64_t again = area_of_burst(forecast, kind, spare_area) / AG_MAX(ag_hole_area(holes), 1);
    holes.count = (uint32_t)AG_MIN(AG_MAX(adds, again), AG_MAX_SPRITES);
    return holes;
}

size_t ag_forecast_holes(const ag_forecast *forecast, uint32_t frames, uint64_t spare_area,
                         ag_holes_wanted holes[AG_FORECAST_KINDS])
{
    ag_holes_wanted all[AG_FORECAST_KINDS];
    uint64_t largest = 0;
    for (size_t kind = 0; kind < AG_FORECAST_KINDS; kind++) {
        all[kind] = holes_for(forecast, &forecast->kinds[kind], frames, spare_area);
        if (kind && all[kind].count)
            largest = AG_MAX(largest, ag_hole_area(all[kind]));
    }
    size_t count = 0;
    for (size_t kind = 0; kind < AG_FORECAST_KINDS; kind++) {
        ag_holes_wanted next = all[kind];
        /* Sizes that vary stray into a kind too seldom for it to show a trend of its own. */
        if (kind && next.width && ag_hole_area(next) <= 2 * largest)
            next.count = AG_MAX(next.count, HOLES_FOR_STRAYS);
        if (!next.count)
            continue;
        size_t at = count++;
        for (; at && ag_hole_area(holes[at - 1]) < ag_hole_area(next); at--)
            holes[at] = holes[at - 1];
        holes[at] = next;
    }
    return count;
}
