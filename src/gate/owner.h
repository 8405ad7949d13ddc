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
/* One for each visible sprite that has area. */
uint32_t ag_gate_live_regions(const ag_gate *gate);

/* As ag_gate_take_freed(), but it looks at no more than `*allowance` dead snapshots, nodes and
 * regions, and takes what it used off. The next call goes on from there. */
size_t ag_gate_take_some_freed(ag_gate *gate, ag_freed *freed, size_t capacity, size_t *allowance);
/* Whether the last take was cut short, or something has come back since. */
bool ag_gate_has_more_to_free(const ag_gate *gate);
/* Whether a replaced snapshot outlived its grace period at the last take. */
bool ag_gate_waits_for_holders(const ag_gate *gate);
/* Whether a snapshot with an epoch in [from, until) is the newest, is held, waits for its grace
 * period, or has not been wholly freed. */
bool ag_gate_keeps_snapshot(const ag_gate *gate, uint64_t from, uint64_t until);
/* One slice of giving memory back, for once a tick. Returns whether more is left. */
bool ag_gate_trim(ag_gate *gate);
/* The same for its spare memory alone, however busy it has been. */
bool ag_gate_empty_pools(ag_gate *gate);

/* Publishes a snapshot in which every sprite of the open page `old_id` is at the same texels of the
 * open, empty page `new_id`, whose pixels are in place. It counts as a change of each of them.
 * Every region of the old page, in any state, becomes the new page's. The old page is closed, and
 * comes back once no snapshot shows it; copies that touch it are the caller's to wait for.
 * AG_BAD_RECT if a region lies outside the new page. A failure changes nothing. */
ag_status ag_gate_replace_page(ag_gate *gate, uint32_t old_id, uint32_t new_id);

/* Closes a page that has no regions, and takes it back at once. */
void ag_gate_discard_page(ag_gate *gate, uint32_t page_id);
/* Does nothing unless the sprite, which is alive, has a pending move. */
void ag_gate_withdraw_move(ag_gate *gate, ag_sprite sprite);
/* The pending ticket's upload of the sprite copies from its visible region, as a move would. */
void ag_gate_keep_source(ag_gate *gate, ag_ticket ticket, ag_sprite sprite);
/* Ends a handle that has never been visible and that no pending ticket names. Any thread. */
void ag_gate_drop_sprite(ag_gate *gate, ag_sprite sprite);
/* Publishes a snapshot that shows nothing; the handles live on. No ticket is pending. */
ag_status ag_gate_hide_all(ag_gate *gate);
/* NULL, or the invariant that is broken. It visits everything. */
const char *ag_gate_validate(const ag_gate *gate);
/* No snapshot can be seen any more. */
void ag_gate_free(ag_gate *gate);

#endif
