/* Evicting what upkeep has chosen, and keeping a stock of the oldest sprites for the headroom. */
#include "pump/steps.h"
#include "space/tagging.h"

#include <string.h>

enum {
    LEAST_STOCK = 256,
    LEAST_A_FRAME = 512,
    NEAR_PERCENT = 5, /* of the cap */
    FRAMES_LISTS_ARE_KEPT = 64,
};

/* There is room in the list. False if the sprite has a change under way, or has just been used. */
static bool claim(ag_pump *pump, ag_victim victim)
{
    ag_eviction *eviction = &pump->eviction;
    if (ag_order_last(&pump->requests.order, victim.sprite) ||
        !ag_uses_claim(&pump->shared->uses, victim.sprite, victim.use))
        return false;
    eviction->claimed[eviction->claimed_count++] = victim.sprite;
    return true;
}

static void announce_evictions(ag_pump *pump, const ag_snapshot *before)
{
    ag_shared *shared = pump->shared;
    ag_eviction *eviction = &pump->eviction;
    const ag_sprite *first = eviction->claimed, *end = first + eviction->claimed_count;
    ag_mutex_lock(&shared->ledger.lock);
    for (const ag_sprite *sprite = first; sprite < end; sprite++)
        ag_keys_forget(&shared->keys, *sprite);
    ag_mutex_unlock(&shared->ledger.lock);
    for (const ag_sprite *sprite = first; sprite < end; sprite++) {
        ag_trace_write_remove(&pump->recording.writer, sprite->bits);
        ag_space_untag(&pump->space, *sprite);
        if (ag_is_observed(pump))
            ag_tell_observer(&shared->settings,
                             &(ag_event){.kind = AG_EVENT_EVICTED,
                                         .sprite = *sprite,
                                         .location = ag_last_location(pump, before, *sprite)});
    }
    pump->totals.sprites_evicted += eviction->claimed_count;
    eviction->frame_of_last = pump->frame + 1;
    pump->pace.evictions += eviction->claimed_count;
    eviction->claimed_count = 0;
    pump->has_news = true;
}

/* Callers may have seen them gone already, so if memory runs out they are not spared, but stay
 * claimed for the next pass. */
bool ag_publish_evictions(ag_pump *pump)
{
    ag_eviction *eviction = &pump->eviction;
    ag_staging *staged = &pump->jobs.staged;
    if (!eviction->claimed_count || !ag_staging_reserve(staged, eviction->claimed_count))
        return false;
    for (size_t at = 0; at < eviction->claimed_count; at++)
        ag_stage_remove(staged, eviction->claimed[at]);
    const ag_snapshot *before = ag_mapping_newest(pump->space.mapping);
    if (ag_jobs_publish(&pump->jobs) != AG_OK)
        return false;
    announce_evictions(pump, before);
    return true;
}

bool ag_may_evict(const ag_pump *pump)
{
    return pump->eviction.has_evictables && !pump->eviction.claimed_count && !ag_pump_is_lost(pump);
}

bool ag_evict_victim(ag_pump *pump, ag_victim victim)
{
    ag_eviction *eviction = &pump->eviction;
    if (eviction->claimed_count == AG_BATCH_SPRITES && !ag_publish_evictions(pump))
        return false;
    claim(pump, victim);
    return true;
}

size_t ag_evictions_a_frame(const ag_pump *pump)
{
    const ag_headroom *headroom = &pump->eviction.headroom;
    /* One large add takes the place of many small sprites. */
    uint64_t displaced = ag_area_a_frame(pump) / AG_MAX(headroom->mean_area, 1);
    uint64_t pace = AG_MAX(ag_pump_pace(pump), AG_MIN(displaced, AG_MAX_SPRITES));
    return (size_t)(LEAST_A_FRAME + pace + pace / 2 + pace * headroom->forecast.delay);
}

static uint64_t area_of(const ag_pump *pump, ag_sprite sprite)
{
    ag_placement placement;
    return ag_gate_inspect(pump->space.gate, AG_SPRITE_SLOT(sprite), &placement)
               ? ag_rect_area(placement.region)
               : 0;
}

/* By how much the sprites would be past their limit, if so much more came. */
static uint64_t excess_with(const ag_pump *pump, uint64_t more)
{
    uint64_t used = ag_gate_get_areas(pump->space.gate).live + pump->requests.area[AG_UPLOADING];
    uint64_t limit = ag_area_limit(pump);
    return used + more - AG_MIN(used + more, limit);
}

static void evict_oldest(ag_pump *pump, uint64_t area)
{
    ag_eviction *eviction = &pump->eviction;
    do {
        while (area && eviction->claimed_count < AG_BATCH_SPRITES &&
               eviction->next_in_stock < eviction->stock.count) {
            ag_victim victim = eviction->stock.items[eviction->next_in_stock++];
            uint64_t gain = area_of(pump, victim.sprite);
            if (claim(pump, victim))
                area -= AG_MIN(area, gain);
        }
    } while (ag_publish_evictions(pump) && area);
}

void ag_evict(ag_pump *pump)
{
    ag_publish_evictions(pump);
    if (pump->eviction.next_in_stock < pump->eviction.stock.count && ag_may_evict(pump))
        evict_oldest(pump, excess_with(pump, 0));
}

void ag_order_victims(ag_pump *pump, ag_upkeep_order *order)
{
    ag_eviction *eviction = &pump->eviction;
    const ag_headroom *headroom = &eviction->headroom;
    uint64_t near = ag_cap_area(ag_pump_settings(pump)) * NEAR_PERCENT / 100;
    uint64_t coming = excess_with(pump, AG_MIN(headroom->area_ahead / 2, near) + near);
    if (!coming || !ag_may_evict(pump))
        return;
    /* Old sprites may be smaller than the mean, and some will have been used again. */
    uint64_t soon = excess_with(pump, headroom->area_ahead / 2) / AG_MAX(headroom->mean_area, 1);
    size_t wanted = (size_t)AG_MIN(LEAST_STOCK + 2 * soon, ag_evictions_a_frame(pump));
    if (eviction->stock.count - eviction->next_in_stock + LEAST_STOCK / 2 < wanted) {
        order->victims = wanted;
        order->victims_in_stock = eviction->stock.count - eviction->next_in_stock;
    }
}

void ag_receive_victims(ag_pump *pump)
{
    ag_eviction *eviction = &pump->eviction;
    const ag_upkeep *chooser = ag_chooser(pump);
    const ag_victim_list *found = &chooser->victims;
    ag_victim_list *stock = &eviction->stock;
    ag_forecast_note_delay(&eviction->headroom.forecast, pump->frame - chooser->order.frame);
    size_t kept = chooser->candidates.has_begun_anew ? 0 : stock->count - eviction->next_in_stock;
    if (!found->count ||
        !AG_GROW(&pump->shared->heap, stock->items, stock->capacity, kept + found->count))
        return;
    memmove(stock->items, stock->items + eviction->next_in_stock, kept * sizeof(ag_victim));
    memcpy(stock->items + kept, found->items, found->count * sizeof(ag_victim));
    stock->count = kept + found->count;
    eviction->next_in_stock = 0;
}

void ag_drop_stock(ag_pump *pump)
{
    ag_victim_list_release(&pump->eviction.stock, &pump->shared->heap);
    pump->eviction.next_in_stock = 0;
}

void ag_order_release_of_lists(ag_pump *pump, ag_upkeep_order *order)
{
    ag_eviction *eviction = &pump->eviction;
    if (order->victims || order->sweeps || order->searches)
        eviction->busy_frame = pump->frame;
    if (pump->frame - eviction->busy_frame < FRAMES_LISTS_ARE_KEPT ||
        !ag_upkeep_has_lists(&pump->upkeep) || eviction->needs.is_under_way ||
        eviction->needs.victim_count)
        return;
    order->releases_lists = true;
    /* Near the cap it would only be filled again. */
    if (!excess_with(pump, ag_cap_area(ag_pump_settings(pump)) * NEAR_PERCENT / 100))
        ag_drop_stock(pump);
}
