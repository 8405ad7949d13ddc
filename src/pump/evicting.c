/* When to evict, and how much. Evicted space returns only when the frames in flight have ended, so
 * most of it is evicted ahead of need, and what is on its way back always counts. Upkeep keeps a
 * stock of the oldest sprites filled whenever the atlas is near its cap. */
#include "pump/steps.h"

#include <string.h>

enum {
    /* Just after a tick, all that the next frame will draw is one frame old. */
    AGE_TO_SPARE = 2,
    AGE_IF_NEEDED = 1,
    LEAST_STOCK = 256,
    NEAR_PERCENT = 10, /* of the cap */
    /* Sprites without area put no pressure on the cap, so they are counted instead. */
    BLANKS_A_SEARCH = 4096,
    LEAST_BLANK_SLOTS = 512,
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
        if (ag_is_observed(pump))
            ag_tell_observer(&shared->settings,
                             &(ag_event){.kind = AG_EVENT_EVICTED,
                                         .sprite = *sprite,
                                         .location = ag_last_location(pump, before, *sprite)});
    }
    pump->totals.sprites_evicted += eviction->claimed_count;
    pump->pace.evictions += eviction->claimed_count;
    eviction->claimed_count = 0;
    pump->has_news = true;
}

/* False if none was claimed, or if memory ran out. Callers may have seen them gone already, so
 * they are never spared then, but stay claimed for the next pass. */
static bool evict_claimed(ag_pump *pump)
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

static bool may_evict(const ag_pump *pump)
{
    return pump->eviction.has_evictables && !pump->eviction.claimed_count && !ag_pump_is_lost(pump);
}

static uint64_t area_of(const ag_pump *pump, ag_sprite sprite)
{
    ag_placement placement;
    return ag_gate_inspect(pump->space.gate, AG_SPRITE_SLOT(sprite), &placement)
               ? ag_rect_area(placement.region)
               : 0;
}

static void evict_oldest(ag_pump *pump, uint64_t area, uint32_t least_age)
{
    ag_eviction *eviction = &pump->eviction;
    do {
        while (area && eviction->claimed_count < AG_BATCH_SPRITES &&
               eviction->next_in_stock < eviction->stock.count) {
            ag_victim victim = eviction->stock.items[eviction->next_in_stock];
            if (ag_use_age(victim.use, pump->frame) < least_age)
                break;
            eviction->next_in_stock++;
            uint64_t gain = area_of(pump, victim.sprite);
            if (claim(pump, victim))
                area -= AG_MIN(area, gain);
        }
    } while (evict_claimed(pump) && area);
}

void ag_evict_for(ag_pump *pump, uint64_t demand)
{
    ag_eviction *eviction = &pump->eviction;
    uint64_t free_area = ag_space_free_area(&pump->space);
    uint64_t returning = ag_space_returning_area(&pump->space);
    eviction->shortage_frame = pump->frame + 1;
    if (!may_evict(pump) || returning >= demand || ag_page_could_be_larger(&pump->space))
        return;
    if (free_area + returning < demand) {
        evict_oldest(pump, demand - free_area - returning, AGE_IF_NEEDED);
    } else if (eviction->thinned_frame != pump->frame + 1) {
        /* The area is there, in pieces. Only once a frame, so that compaction has its turn. */
        eviction->thinned_frame = pump->frame + 1;
        evict_oldest(pump, demand - returning, AGE_TO_SPARE);
    }
}

/* By how much the sprites are past that share of the cap. */
static uint64_t excess_over(const ag_pump *pump, uint32_t percent)
{
    uint64_t limit = ag_cap_area(ag_pump_settings(pump)) * percent / 100;
    uint64_t used = ag_gate_get_areas(pump->space.gate).live + pump->requests.area[AG_UPLOADING];
    return used - AG_MIN(used, limit);
}

void ag_evict(ag_pump *pump)
{
    if (!pump->eviction.has_evictables)
        return;
    evict_claimed(pump);
    if (pump->requests.area[AG_WAITS_FOR_ROOM])
        ag_evict_for(pump, pump->requests.area[AG_WAITS_FOR_ROOM]);
    uint64_t excess = excess_over(pump, 100 - ag_pump_settings(pump)->desc.headroom_percent);
    if (excess && may_evict(pump))
        evict_oldest(pump, excess, AGE_TO_SPARE);
}

void ag_order_victims(ag_pump *pump, ag_upkeep_order *order)
{
    ag_eviction *eviction = &pump->eviction;
    if (!may_evict(pump))
        return;
    uint32_t near = 100 - ag_pump_settings(pump)->desc.headroom_percent - NEAR_PERCENT;
    size_t stock = eviction->stock.count - eviction->next_in_stock;
    size_t wanted = LEAST_STOCK + ag_pump_pace(pump);
    if (stock < wanted && (eviction->shortage_frame >= pump->frame || excess_over(pump, near)))
        order->victims = wanted - stock;
    /* Those that have not been used since the search before. */
    if (!eviction->blank_age && eviction->blanks_added >= BLANKS_A_SEARCH) {
        eviction->blank_age = AG_MAX(pump->frame - eviction->blank_frame, AGE_TO_SPARE);
        eviction->blank_frame = pump->frame;
        eviction->blanks_added = 0;
    }
    order->blank_age = AG_MIN(eviction->blank_age, AG_USE_OLDEST);
    order->blank_slots = eviction->blank_age ? LEAST_BLANK_SLOTS + 2 * ag_pump_pace(pump) : 0;
}

static void restock(ag_pump *pump, const ag_victim_list *found)
{
    ag_eviction *eviction = &pump->eviction;
    ag_victim_list *stock = &eviction->stock;
    if (!AG_GROW(&pump->shared->heap, stock->items, stock->capacity,
                 stock->count - eviction->next_in_stock + found->count))
        return;
    stock->count -= eviction->next_in_stock;
    memmove(stock->items, stock->items + eviction->next_in_stock, stock->count * sizeof(ag_victim));
    memcpy(stock->items + stock->count, found->items, found->count * sizeof(ag_victim));
    stock->count += found->count;
    eviction->next_in_stock = 0;
}

void ag_receive_victims(ag_pump *pump)
{
    const ag_upkeep *upkeep = &pump->upkeep;
    if (upkeep->victims.count)
        restock(pump, &upkeep->victims);
    if (!upkeep->order.blank_slots)
        return;
    size_t at = 0;
    for (; at < upkeep->blanks.count && may_evict(pump); evict_claimed(pump))
        while (at < upkeep->blanks.count && pump->eviction.claimed_count < AG_BATCH_SPRITES)
            claim(pump, upkeep->blanks.items[at++]);
    if (at == upkeep->blanks.count && upkeep->ended_blank_search)
        pump->eviction.blank_age = 0;
}
