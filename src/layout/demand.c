#include "layout/demand.h"

enum { TILE_REPEATS = 3, TILE_PLANS = 6, TURNOVER_PLANS = 8 };

static void note_size(ag_demand *demand, ag_size size)
{
    uint32_t area = ag_size_area(size);
    if (area > ag_size_area(demand->era_largest)) {
        demand->era_largest = size;
        demand->era_repeats = 0;
    }
    if (area > ag_size_area(demand->largest))
        demand->largest = size;
    if (ag_size_equal(size, demand->era_largest) && ++demand->era_repeats >= TILE_REPEATS &&
        area >= ag_size_area(demand->largest) / 2)
        demand->tile = size;
}

void ag_demand_add(ag_demand *demand, ag_size size)
{
    demand->added += ag_size_area(size);
    if (ag_size_equal(size, demand->tile))
        demand->tile_plans = TILE_PLANS;
    note_size(demand, size);
}

bool ag_demand_want(ag_demand *demand, ag_size size, bool waiting)
{
    size_t at = demand->waiting_count;
    bool listed = waiting && at < AG_MAX_WAITING;
    /* Whatever its size: a group waits for one of its rectangles now, and another next time. */
    bool again = listed && at < demand->waited_count;
    demand->short_eras = 2;
    if (!again)
        note_size(demand, size);
    if (listed)
        demand->waiting[demand->waiting_count++] = size;
    return listed && !again;
}

uint64_t ag_demand_collect(ag_demand *demand, uint64_t capacity)
{
    uint64_t changed = demand->added + demand->removed;
    demand->tile_plans -= demand->tile_plans > 0;
    demand->turnover = (demand->turnover * (TURNOVER_PLANS - 1) + demand->removed) / TURNOVER_PLANS;
    demand->era_added += demand->added;
    demand->added = demand->removed = 0;
    if (demand->era_added > capacity) {
        demand->largest = demand->era_largest;
        demand->era_largest = (ag_size){0};
        demand->era_added = 0;
        demand->short_eras -= demand->short_eras > 0;
    }
    return changed;
}
