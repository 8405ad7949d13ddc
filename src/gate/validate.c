/* The invariants that tie a gate's slots, regions, tickets and snapshots together. */
#include "base/assert.h"
#include "gate/state.h"

#include <string.h>

static const char *validate_slots(const ag_gate *gate)
{
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    uint64_t live_area = 0;
    uint32_t visible = 0;
    for (uint32_t slot = 0; slot < newest->slot_count; slot++) {
        const ag_record *record = ag_record_of(newest, slot);
        ag_region_id id = ag_gate_slot_of(gate, (ag_sprite){slot})->region;
        visible += ag_record_is_visible(record);
        AG_VERIFY(!id == !record->page_row);
        if (!id)
            continue;
        const ag_region *region = ag_region_at(&gate->regions, id);
        AG_VERIFY(region->state == AG_REGION_LIVE && region->page + 1 == record->page_row);
        AG_VERIFY(!memcmp(&region->box, &record->region, sizeof region->box));
        AG_VERIFY(gate->regions.pages[region->page].page.id == newest->pages[record->page_row].id);
        live_area += ag_rect_area(ag_rect_of(region->box));
    }
    AG_VERIFY(visible == gate->visible_sprites);
    AG_VERIFY(live_area == gate->regions.area[AG_REGION_LIVE]);
    return NULL;
}

const char *ag_gate_validate(const ag_gate *gate)
{
    AG_VERIFY_PART(
        ag_mapping_validate(&gate->mapping, gate->ahead.ticket ? &gate->ahead.next : NULL));
    return validate_slots(gate);
}
