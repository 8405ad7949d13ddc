/* The steps of a pass. Each file calls only those that are listed before it. */
#ifndef AG_PUMP_STEPS_H
#define AG_PUMP_STEPS_H

#include "pump/pump.h"

/* recording.c */
void ag_record_frames(ag_pump *pump, uint64_t frame);
void ag_record_request(ag_pump *pump, ag_request *request);
void ag_record_remove(ag_pump *pump, ag_sprite sprite);
/* Its remove has failed. */
void ag_record_return(ag_pump *pump, ag_sprite sprite);

/* outcomes.c */
/* It has been placed, or has failed. */
void ag_end_wait(ag_pump *pump, ag_request *request, bool is_placed);
/* `before` is the snapshot that the request's commit replaced. */
void ag_succeed(ag_pump *pump, ag_request *request, const ag_snapshot *before, uint64_t commit_ns);
void ag_fail(ag_pump *pump, ag_request *request, ag_status status);
void ag_fail_all(ag_pump *pump, ag_request_state state, ag_status status);
/* Where the snapshot shows the sprite; if nowhere, just its user data. */
ag_location ag_last_location(const ag_pump *pump, const ag_snapshot *snapshot, ag_sprite sprite);
/* The slot's sprite has a new place, if it has one at all. */
void ag_announce_move(const ag_pump *pump, uint32_t slot, uint64_t commit_ns);
void ag_update_ledger(ag_pump *pump);

/* commits.c */
/* Tells the layout whether the slot's sprite may be moved now. */
void ag_settle_slot(ag_pump *pump, uint32_t slot);
void ag_unplace(ag_pump *pump, ag_request *request);
/* Makes one job of placed requests, which are listed by `next_in_job`. */
void ag_begin_uploads(ag_pump *pump, ag_request *first);
/* On failure the plan has been taken back. */
ag_status ag_begin_moves(ag_pump *pump, const ag_layout_plan *plan);
void ag_take_back_plan(ag_pump *pump, const ag_layout_plan *plan);
void ag_publish_removals(ag_pump *pump);
/* Commits the job if it can, and frees it once it is over. `since` is its last report's time. */
void ag_advance_job(ag_pump *pump, ag_job *job, uint64_t since);
void ag_take_reports(ag_pump *pump);

/* headroom.c */
/* So many have just ended. */
void ag_measure_frames(ag_pump *pump, uint64_t frames);
void ag_note_demand(ag_pump *pump, const ag_request *request);
/* Whether the free area has lately been too scattered for the adds that are expected. */
void ag_note_tightness(ag_pump *pump, bool is_tight);
/* Past this area of sprites, the oldest are evicted. */
uint64_t ag_area_limit(const ag_pump *pump);

/* evicting.c */
bool ag_may_evict(const ag_pump *pump);
/* Claims it, unless it has been used or changed. False if memory ran out before that. */
bool ag_evict_victim(ag_pump *pump, ag_victim victim);
/* False if none was claimed, or if memory ran out. */
bool ag_publish_evictions(ag_pump *pump);
size_t ag_evictions_a_frame(const ag_pump *pump);
void ag_evict(ag_pump *pump);
void ag_order_victims(ag_pump *pump, ag_upkeep_order *order);
void ag_receive_victims(ag_pump *pump);
void ag_drop_stock(ag_pump *pump);
/* Last of all that goes into an order. */
void ag_order_release_of_lists(ag_pump *pump, ag_upkeep_order *order);

/* needs.c */
/* Of a request that has found no place. The first is for one that will wait. */
void ag_note_waiting(ag_pump *pump, ag_request *request);
void ag_note_refusal(ag_pump *pump, const ag_request *request);
/* False for an evictable sprite that has not been used since it was added. */
bool ag_is_still_asked_for(const ag_pump *pump, const ag_request *request);
/* Tells the planner of the holes that waiting requests need. */
void ag_ask_for_holes(ag_pump *pump);
/* Whether eviction is making holes ahead and no add has missed, so moves would only take them. */
bool ag_eviction_makes_holes(const ag_pump *pump);
void ag_order_search(ag_pump *pump, ag_upkeep_order *order);
void ag_receive_search(ag_pump *pump);

/* choosing.c */
void ag_init_choosing(ag_pump *pump);
/* Of victims for area and for place. */
void ag_order_choice(ag_pump *pump, ag_upkeep_order *order);
void ag_receive_choice(ag_pump *pump);
/* Once a frame. Does nothing while the choice is upkeep's. */
void ag_choose_as_owner(ag_pump *pump);

/* expiry.c */
void ag_begin_trim(ag_pump *pump);
/* Whether a trim has sprites to evict, which needs no tick. */
bool ag_trim_sweeps(const ag_pump *pump);
/* The lists in which tickets and plans are put together. */
void ag_free_scratch(ag_pump *pump);
/* One slice. Returns whether all that the trim can give back has been. */
bool ag_empty_pools(ag_pump *pump);
void ag_order_sweep(ag_pump *pump, ag_upkeep_order *order);
void ag_receive_sweep(ag_pump *pump);

/* hopeless.c */
/* Why the request would not fit even if every other sprite was gone, or NULL. */
const char *ag_why_it_never_fits(const ag_pump *pump, const ag_request *request);

/* growing.c */
/* Whether a request that finds no place has a new page, or a change of the bar, to wait for. */
bool ag_page_will_change(const ag_pump *pump);
void ag_note_growth(ag_pump *pump);
void ag_tend_growing_page(ag_pump *pump, bool new_frame);
/* The planner has cleared all that lies outside this size. Returns whether a change has begun. */
bool ag_shrink_page(ag_pump *pump, ag_rect size);

/* placing.c */
void ag_place_requests(ag_pump *pump, ag_serial flushed);

/* compacting.c */
void ag_begin_compaction(ag_pump *pump, ag_request *request);
void ag_advance_compaction(ag_pump *pump);
bool ag_compaction_can_plan(const ag_pump *pump);
bool ag_compaction_empties_pools(const ag_pump *pump);
void ag_order_plan(ag_pump *pump, bool new_frame, ag_upkeep_order *order);
bool ag_would_refuse_plan(const ag_pump *pump);
void ag_receive_plan(ag_pump *pump, ag_status status, const ag_layout_plan *plan);

/* intake.c */
/* Returns whether there has been a tick. */
bool ag_take_requests(ag_pump *pump);
void ag_dispatch_ready(ag_pump *pump);

/* recovery.c */
void ag_face_device_loss(ag_pump *pump);

static inline const ag_settings *ag_pump_settings(const ag_pump *pump)
{
    return &pump->shared->settings;
}

/* What a frame is expected to add. */
static inline uint64_t ag_area_a_frame(const ag_pump *pump)
{
    const ag_headroom *headroom = &pump->eviction.headroom;
    return headroom->area_ahead / ag_forecast_horizon(&headroom->forecast);
}

static inline ag_upkeep *ag_chooser(ag_pump *pump)
{
    return pump->eviction.owner_chooses ? &pump->eviction.owners_upkeep : &pump->upkeep;
}

static inline bool ag_item_needs_own_page(const ag_pump *pump, const ag_item *item)
{
    return ag_needs_own_page(ag_pump_settings(pump), item->width, item->height,
                             item->flags & AG_SPRITE_MAY_ROTATE);
}

static inline bool ag_is_observed(const ag_pump *pump)
{
    return ag_pump_settings(pump)->desc.observe != NULL;
}

static inline bool ag_pump_is_lost(const ag_pump *pump)
{
    return ag_device_is_lost(&pump->shared->outbox);
}

/* Whether evicting the oldest sprites, wherever they lie, is unlikely to leave a hole for it. */
static inline bool ag_is_large(const ag_pump *pump, const ag_item *item)
{
    uint64_t side = AG_MAX(item->width, item->height);
    return side * side > pump->eviction.headroom.large_area;
}

/* Then it takes no search to tell that evicting the oldest sprites will help it. */
static inline bool ag_needs_only_area(const ag_pump *pump, const ag_request *request)
{
    return request->count == 1 && !ag_is_large(pump, request->items);
}

/* How many sprites a frame changes. */
static inline size_t ag_pump_pace(const ag_pump *pump)
{
    return (size_t)AG_MIN(AG_MAX(pump->pace.this_frame, pump->pace.lately), AG_MAX_SPRITES);
}

#endif
