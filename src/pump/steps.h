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

/* evicting.c */
void ag_evict(ag_pump *pump);
/* So much area has found no place. */
void ag_evict_for(ag_pump *pump, uint64_t demand);
void ag_order_victims(ag_pump *pump, ag_upkeep_order *order);
void ag_receive_victims(ag_pump *pump);

/* growing.c */
/* Whether a request that finds no place has a new page, or a change of the bar, to wait for. */
bool ag_page_will_change(const ag_pump *pump);
void ag_note_growth(ag_pump *pump);
void ag_tend_growing_page(ag_pump *pump, bool new_frame);
/* The planner has cleared all that lies outside this size. Returns whether a change has begun. */
bool ag_shrink_page(ag_pump *pump, ag_rect size);

/* placing.c */
void ag_place_requests(ag_pump *pump, ag_serial flushed);
/* Tells the planner of the holes that waiting requests need. */
void ag_ask_for_holes(ag_pump *pump);

/* compacting.c */
void ag_begin_compaction(ag_pump *pump, ag_request *request);
void ag_advance_compaction(ag_pump *pump);
bool ag_compaction_can_plan(const ag_pump *pump);
void ag_order_plan(ag_pump *pump, bool new_frame, ag_upkeep_order *order);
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

static inline bool ag_is_observed(const ag_pump *pump)
{
    return ag_pump_settings(pump)->desc.observe != NULL;
}

static inline bool ag_pump_is_lost(const ag_pump *pump)
{
    return ag_device_is_lost(&pump->shared->outbox);
}

/* How many sprites a frame changes. */
static inline size_t ag_pump_pace(const ag_pump *pump)
{
    return (size_t)AG_MIN(AG_MAX(pump->pace.this_frame, pump->pace.lately), AG_MAX_SPRITES);
}

#endif
