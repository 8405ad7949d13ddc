#include "mapping/locate.h"
#include "mapping/mapping.h"

/* How many lookups ahead a batch asks for its records. */
enum { PREFETCH_DISTANCE = 16 };

__attribute__((noinline)) ag_status ag_locate_absent(const ag_snapshot *snapshot, ag_sprite sprite,
                                                     ag_location *location)
{
    bool alive = ag_handles_is_alive(&snapshot->mapping->handles, sprite);
    *location = (ag_location){.flags = alive ? AG_LOCATION_PENDING : AG_LOCATION_GONE};
    return alive ? AG_PENDING : AG_STALE_HANDLE;
}

static inline ag_status look_up(const ag_snapshot *snapshot, ag_sprite sprite,
                                ag_location *location)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    if (slot < snapshot->slot_count) {
        const ag_record *record = ag_record_of(snapshot, slot);
        if (record->stamp == ag_present_stamp(snapshot->tag_bits, sprite)) {
            ag_locate_visible(snapshot, record, location);
            return AG_OK;
        }
    }
    return ag_locate_absent(snapshot, sprite, location);
}

ag_status ag_snapshot_lookup(const ag_snapshot *snapshot, ag_sprite sprite, ag_location *location)
{
    if (!snapshot || !location)
        return AG_BAD_ARGUMENT;
    return look_up(snapshot, sprite, location);
}

size_t ag_snapshot_lookup_batch(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count,
                                ag_location *locations)
{
    size_t visible = 0;
    for (size_t at = 0; at < count; at++) {
        if (at + PREFETCH_DISTANCE < count) {
            uint32_t ahead = AG_SPRITE_SLOT(sprites[at + PREFETCH_DISTANCE]);
            if (ahead < snapshot->slot_count)
                __builtin_prefetch(ag_record_of(snapshot, ahead));
        }
        visible += look_up(snapshot, sprites[at], &locations[at]) == AG_OK;
    }
    return visible;
}
