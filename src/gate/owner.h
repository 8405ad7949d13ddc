/* What the service, as a gate's owner, needs beyond the public calls. */
#ifndef AG_GATE_OWNER_H
#define AG_GATE_OWNER_H

#include "atlasgate/gate.h"
#include "mapping/mapping.h"

/* Hears the tag of each region that is no longer, or will never be, where a sprite is. */
typedef struct ag_region_watcher {
    void *user;
    void (*retired)(void *user, uint32_t tag);
} ag_region_watcher;

void ag_gate_watch_regions(ag_gate *gate, ag_region_watcher watcher);
ag_mapping *ag_gate_own_mapping(ag_gate *gate);

/* The region that the newest snapshot shows for a slot. */
typedef struct ag_placement {
    ag_sprite sprite;
    ag_page page;
    ag_rect region;
    uint32_t tag;
    uint64_t born;
    bool written;          /* its upload has finished */
    ag_entry_kind pending; /* what a pending ticket will do to the sprite, or 0 */
} ag_placement;

/* False if it shows none. */
bool ag_gate_inspect(const ag_gate *gate, uint32_t slot, ag_placement *placement);

typedef struct ag_gate_areas {
    uint64_t live, reserved;
    uint64_t returning; /* will come free once readers, holders and copies let go */
} ag_gate_areas;

ag_gate_areas ag_gate_get_areas(const ag_gate *gate);
/* Whether a holder kept a replaced snapshot at the last ag_gate_take_freed(). */
bool ag_gate_waits_for_holders(const ag_gate *gate);

/* Closes a page that has no regions, and takes it back at once. */
void ag_gate_discard_page(ag_gate *gate, uint32_t page_id);
/* Does nothing unless the sprite, which is alive, has a pending move. */
void ag_gate_withdraw_move(ag_gate *gate, ag_sprite sprite);
/* Ends a handle that has never been visible and that no pending ticket names. Any thread. */
void ag_gate_drop_sprite(ag_gate *gate, ag_sprite sprite);
/* Publishes a snapshot that shows nothing; the handles live on. No ticket is pending. */
ag_status ag_gate_hide_all(ag_gate *gate);
/* No snapshot can be seen any more. */
void ag_gate_free(ag_gate *gate);

#endif
