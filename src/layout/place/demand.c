#include "layout/place/demand.h"

enum { TILE_REPEATS = 3, TILE_TICKS = 6, TURNOVER_TICKS = 8, WIDTHS_IN_MEAN = 16 };
/* Parts of the capacity. */
enum { MOST_PASSING = 4, PASSING_FORGOTTEN = 256 };

static void note_size(ag_demand *demand, ag_size size)
{
    uint32_t area = ag_size_area(size);
    if (area > ag_size_area(demand->period_largest)) {
        demand->period_largest = size;
        demand->period_repeats = 0;
    }
    if (area > ag_size_area(demand->largest))
        demand->largest = size;
    if (ag_size_equal(size, demand->period_largest) && ++demand->period_repeats >= TILE_REPEATS &&
        area >= ag_size_area(demand->largest) / 2)
        demand->tile = size;
}

static void note_means(ag_demand *demand, ag_size size)
{
    int64_t excess = (int64_t)ag_size_area(size) * AG_MEAN_SCALE - (int64_t)demand->mean_area;
    demand->mean_area += (uint64_t)(demand->add_count < AG_MEAN_SCALE ? excess / ++demand->add_count
                                                                      : excess / AG_MEAN_SCALE);
    if (size.height > AG_TALLEST_ROW || size.width > AG_WIDEST_IN_ROW)
        return;
    uint16_t *mean = &demand->mean_widths[size.height];
    int width = size.width * AG_MEAN_SCALE;
    *mean = (uint16_t)(*mean ? *mean + (width - *mean) / WIDTHS_IN_MEAN : width);
}

void ag_demand_add(ag_demand *demand, ag_size size)
{
    demand->added += ag_size_area(size);
    if (ag_size_equal(size, demand->tile))
        demand->tile_ticks = TILE_TICKS;
    note_size(demand, size);
    note_means(demand, size);
}

void ag_demand_want(ag_demand *demand, ag_size size, bool waiting)
{
    size_t at = demand->waiting_count;
    bool listed = waiting && at < AG_MAX_WAITING;
    /* Whatever its size: a group waits for one of its rectangles now, and another next time. */
    bool again = listed && at < demand->waited_count;
    demand->short_periods = 2;
    if (!again)
        note_size(demand, size);
    if (listed)
        demand->waiting[demand->waiting_count++] = size;
    demand->waits_begun += listed && !again;
}

void ag_demand_tick(ag_demand *demand, uint64_t capacity)
{
    uint64_t changed = demand->added + demand->removed;
    demand->changed += changed;
    demand->calm_ticks = changed ? 0 : demand->calm_ticks + (demand->calm_ticks < UINT32_MAX);
    demand->tile_ticks -= demand->tile_ticks > 0;
    demand->turnover = (demand->turnover * (TURNOVER_TICKS - 1) + demand->removed) / TURNOVER_TICKS;
    demand->large_passing = AG_MIN(demand->large_passing, capacity / MOST_PASSING);
    demand->large_passing -= AG_MIN(demand->large_passing, capacity / PASSING_FORGOTTEN + 1);
    demand->period_added += demand->added;
    demand->added = demand->removed = 0;
    if (demand->period_added > capacity) {
        demand->largest = demand->period_largest;
        demand->period_largest = (ag_size){0};
        demand->period_added = 0;
        demand->short_periods -= demand->short_periods > 0;
    }
}
