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

/* The draft has room. False if the sprite has a change under way, or has just been used. */
static bool condemn(ag_atlas *atlas, ag_sprite sprite, ag_use seen)
{
    if (*ag_last_item(atlas, sprite) || !ag_uses_claim(&atlas->uses, sprite, seen))
        return false;
    ag_draft_add(&atlas->owner.draft, (ag_entry){.sprite = sprite, .kind = AG_ENTRY_REMOVE});
    return true;
}

static void announce_evictions(ag_atlas *atlas, const ag_snapshot *before)
{
    ag_owner *owner = &atlas->owner;
    const ag_entry *first = owner->draft.entries, *end = first + owner->draft.count;
    pthread_mutex_lock(&atlas->ledger.lock);
    for (const ag_entry *entry = first; entry < end; entry++)
        ag_keys_forget(&atlas->keys, entry->sprite);
    pthread_mutex_unlock(&atlas->ledger.lock);
    for (const ag_entry *entry = first; entry < end; entry++) {
        ag_trace_write_remove(&owner->trace, entry->sprite.bits);
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_EVICTED,
                                  .sprite = entry->sprite,
                                  .location = ag_last_location(before, entry->sprite)});
    }
    owner->totals.sprites_evicted += owner->draft.count;
    owner->has_news = true;
}

/* False if none was condemned, or if memory ran out and they stay. */
static bool evict_condemned(ag_atlas *atlas)
{
    ag_draft *draft = &atlas->owner.draft;
    const ag_snapshot *before = ag_mapping_newest(atlas->mapping);
    bool evicted =
        draft->count && ag_gate_adopt(atlas->gate, draft->entries, draft->count) == AG_OK;
    if (evicted)
        announce_evictions(atlas, before);
    for (size_t at = 0; !evicted && at < draft->count; at++) {
        ag_uses_set_flag(&atlas->uses, draft->entries[at].sprite, AG_USE_LEAVING, false);
        ag_victims_start_over(&atlas->owner.victims);
    }
    ag_draft_clear(atlas);
    return evicted;
}

static bool may_evict(const ag_atlas *atlas)
{
    return atlas->owner.has_evictables && !ag_device_is_lost(atlas);
}

static void evict_oldest(ag_atlas *atlas, uint64_t area, uint32_t least_age)
{
    ag_owner *owner = &atlas->owner;
    do {
        while (area && owner->draft.count < AG_BATCH_SPRITES && ag_draft_reserve(atlas, 1)) {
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
            !area_of(atlas, sprite) && ag_draft_reserve(atlas, 1))
            condemn(atlas, sprite, use);
    }
    evict_condemned(atlas);
    owner->blanks_added = 0;
    owner->swept_frame = owner->frame;
}

void ag_keep_headroom(ag_atlas *atlas)
{
    if (!may_evict(atlas))
        return;
    uint64_t limit = ag_cap_area(atlas) * (100 - atlas->desc.headroom_percent) / 100;
    uint64_t used = ag_gate_get_areas(atlas->gate).live + atlas->owner.arriving_area;
    if (used > limit)
        evict_oldest(atlas, used - limit, AGE_TO_SPARE);
    if (atlas->owner.blanks_added >= BLANKS_PER_SWEEP)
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
