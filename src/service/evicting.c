/* When to evict, and how much. Evicted space returns only when the frames in flight have ended, so
 * most of it is evicted ahead of need, and what is on its way back always counts. */
#include "service/service.h"

enum {
    /* Just after a tick, all that the next frame will draw is one frame old. */
    AGE_TO_SPARE = 2,
    AGE_IF_NEEDED = 1,
    /* Sprites without area put no pressure on the cap, so they are counted instead. */
    BLANKS_PER_SWEEP = 4096,
};

ag_room ag_measure_room(const ag_atlas *atlas)
{
    ag_gate_areas areas = ag_gate_get_areas(atlas->gate);
    uint64_t cap = ag_cap_area(atlas), returning = areas.returning + atlas->owner.poisoned_area;
    uint64_t taken = areas.live + areas.reserved + returning;
    return (ag_room){cap - AG_MIN(cap, taken), returning};
}

static uint64_t area_of(const ag_atlas *atlas, ag_sprite sprite)
{
    ag_placement placement;
    return ag_gate_inspect(atlas->gate, AG_SPRITE_SLOT(sprite), &placement)
               ? ag_rect_area(placement.region)
               : 0;
}

/* There is room in the list. False if the sprite has a change under way, or has just been used. */
static bool condemn(ag_atlas *atlas, ag_sprite sprite, ag_use seen)
{
    ag_owner *owner = &atlas->owner;
    if (*ag_last_item(atlas, sprite) || !ag_uses_claim(&atlas->uses, sprite, seen))
        return false;
    owner->condemned[owner->condemned_count++] = sprite;
    return true;
}

static void announce_evictions(ag_atlas *atlas, const ag_snapshot *before)
{
    ag_owner *owner = &atlas->owner;
    const ag_sprite *first = owner->condemned, *end = first + owner->condemned_count;
    ag_mutex_lock(&atlas->ledger.lock);
    for (const ag_sprite *sprite = first; sprite < end; sprite++)
        ag_keys_forget(&atlas->keys, *sprite);
    ag_mutex_unlock(&atlas->ledger.lock);
    for (const ag_sprite *sprite = first; sprite < end; sprite++) {
        ag_trace_write_remove(&owner->trace, sprite->bits);
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_EVICTED,
                                  .sprite = *sprite,
                                  .location = ag_last_location(atlas, before, *sprite)});
    }
    owner->totals.sprites_evicted += owner->condemned_count;
    owner->condemned_count = 0;
    owner->has_news = true;
}

/* False if none was condemned, or if memory ran out. Callers may have seen them gone already, so
 * they are never spared then, but stay condemned for the next pass. */
static bool evict_condemned(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    if (!owner->condemned_count || !ag_draft_reserve(atlas, owner->condemned_count))
        return false;
    for (size_t at = 0; at < owner->condemned_count; at++)
        ag_draft_add(&owner->draft,
                     (ag_entry){.sprite = owner->condemned[at], .kind = AG_ENTRY_REMOVE});
    const ag_snapshot *before = ag_mapping_newest(atlas->mapping);
    ag_status status = ag_gate_adopt(atlas->gate, owner->draft.entries, owner->draft.count);
    ag_draft_clear(atlas);
    if (status == AG_OK)
        announce_evictions(atlas, before);
    return status == AG_OK;
}

static bool may_evict(const ag_atlas *atlas)
{
    return atlas->owner.has_evictables && !atlas->owner.condemned_count &&
           !ag_device_is_lost(atlas);
}

static void evict_oldest(ag_atlas *atlas, uint64_t area, uint32_t least_age)
{
    ag_owner *owner = &atlas->owner;
    do {
        while (area && owner->condemned_count < AG_BATCH_SPRITES) {
            ag_sprite sprite;
            ag_use seen = ag_victims_next(&owner->victims, &atlas->heap, &atlas->uses, owner->frame,
                                          least_age, &sprite);
            if (!seen)
                break;
            uint64_t gain = area_of(atlas, sprite);
            if (condemn(atlas, sprite, seen))
                area -= AG_MIN(area, gain);
        }
    } while (evict_condemned(atlas) && area);
}

/* Those that have not been used since the sweep before. */
static void sweep_blanks(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    uint64_t least_age = AG_MAX(owner->frame - owner->swept_frame, AGE_TO_SPARE);
    for (uint32_t slot = 0; slot < ag_uses_slot_count(&atlas->uses); slot++) {
        ag_sprite sprite;
        ag_use use = ag_uses_read_slot(&atlas->uses, slot, &sprite);
        if (ag_use_may_be_evicted(use) && ag_use_age(use, owner->frame) >= least_age &&
            !area_of(atlas, sprite))
            condemn(atlas, sprite, use);
        if (owner->condemned_count == AG_BATCH_SPRITES && !evict_condemned(atlas))
            return;
    }
    evict_condemned(atlas);
    owner->blanks_added = 0;
    owner->swept_frame = owner->frame;
}

void ag_keep_headroom(ag_atlas *atlas)
{
    evict_condemned(atlas);
    if (!may_evict(atlas))
        return;
    uint64_t limit = ag_cap_area(atlas) * (100 - atlas->desc.headroom_percent) / 100;
    uint64_t used = ag_gate_get_areas(atlas->gate).live + atlas->owner.arriving_area;
    if (used > limit)
        evict_oldest(atlas, used - limit, AGE_TO_SPARE);
    if (atlas->owner.blanks_added >= BLANKS_PER_SWEEP && may_evict(atlas))
        sweep_blanks(atlas);
}

void ag_evict_for(ag_atlas *atlas, uint64_t demand)
{
    ag_owner *owner = &atlas->owner;
    ag_room room = ag_measure_room(atlas);
    if (!may_evict(atlas) || room.returning >= demand)
        return;
    if (room.free + room.returning < demand) {
        evict_oldest(atlas, demand - room.free - room.returning, AGE_IF_NEEDED);
    } else if (owner->thinned_frame != owner->frame) {
        /* The area is there, in pieces. Only once a frame, so that compaction has its turn. */
        owner->thinned_frame = owner->frame;
        evict_oldest(atlas, demand - room.returning, AGE_TO_SPARE);
    }
}
