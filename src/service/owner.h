/* The owner's state and work. Whichever thread has the atlas's role is the owner.
 *
 * A request goes through stages, each a list:
 *
 *     inbox -> (behind earlier changes of its sprites) -> ready -+-> removals
 *                                                                +-> compactions
 *                     roomless, or outgrown  <----------------> +-> placeable -> a job
 *
 * A job is a ticket of the gate and the batches that serve it. */
#ifndef AG_SERVICE_OWNER_H
#define AG_SERVICE_OWNER_H

#include "cache/victims.h"
#include "gate/owner.h"
#include "service/outbox.h"
#include "service/request.h"
#include "trace/writer.h"

enum {
    AG_BATCH_SPRITES = 256,
    /* A growing page, and its forerunners while frames in flight still draw from them. */
    AG_GROWING_PAGES = 8,
};

typedef struct ag_atlas_page {
    ag_page page;      /* its id is 0 while the index is free */
    ag_work *farewell; /* the batch that destroys it, made in advance; NULL until it is created */
    uint32_t blocks;
    bool broken; /* the back end could not create it */
} ag_atlas_page;

typedef enum ag_job_kind { AG_JOB_UPLOADS, AG_JOB_MOVES, AG_JOB_TRANSFER } ag_job_kind;

typedef struct ag_job {
    ag_link link;
    ag_job_kind kind;
    ag_ticket ticket;
    bool pending;
    size_t batches_out;
    ag_link requests; /* uploads */
    ag_serial due;    /* the earliest of theirs */
    uint64_t area;    /* of their regions */
    size_t move_count;
    uint32_t moved_slots[];
} ag_job;

/* The next ticket, while it is being put together. `ops[i]` serves `entries[i]`, or is blank. */
typedef struct ag_draft {
    ag_entry *entries;
    ag_op *ops;
    size_t count, entry_capacity, op_capacity;
} ag_draft;

typedef struct ag_growth {
    uint32_t home;          /* the page's index plus one, or 0 while there is none */
    uint32_t destination;   /* likewise, while a transfer is under way */
    uint64_t frame;         /* of the last change of size */
    uint64_t futile_area;   /* what was live when a repack last got nowhere */
    uint32_t futile_drains; /* in a row */
    bool draining;          /* uploads wait for the jobs to end, so that a repack can begin */
    bool wants_hole;
    bool for_requests; /* the transfer was begun because they did not fit */
} ag_growth;

typedef struct ag_owner {
    ag_layout *layout;
    ag_atlas_page *pages, scratch;
    size_t page_capacity;
    uint32_t page_count;

    ag_link ready, removals, placeable, roomless, outgrown, compactions, jobs;
    ag_request *concluded, *last_concluded, *spent; /* not yet entered in the ledger */
    ag_draft draft;
    ag_victims victims;
    ag_sprite condemned[AG_BATCH_SPRITES];
    size_t condemned_count;
    ag_growth growth;
    ag_upload poison;
    ag_chunks unseen_user_data; /* by slot, for sprites that were lost before they were shown */

    uint64_t frame;        /* every request of an earlier frame has been taken in */
    uint64_t grace_passed; /* as of the last collection */
    uint64_t planned_frame, thinned_frame, swept_frame;
    ag_patience before_next_round; /* of a compaction */
    uint32_t compaction_rounds, move_jobs;
    uint64_t arriving_area;
    uint64_t poisoned_area, painted_area; /* being painted now, and painted ever */
    uint64_t blanks_added;                /* evictable sprites without area, since the last sweep */
    uint64_t nap;                         /* how long until it next looks for releases */
    bool room_changed, page_emptied, has_news, has_evictables, knows_device_lost, attached;

    ag_trace_writer trace;
    uint64_t traced_frames;
    bool trace_begun;
    ag_atlas_stats totals;
} ag_owner;

/* pass.c */
ag_status ag_owner_init(ag_atlas *atlas);
void ag_owner_release(ag_atlas *atlas);
ag_status ag_make_layout(ag_atlas *atlas, ag_copy_mode mode, ag_layout **layout);
/* Does all that can be done now. Requests that are due by `urgent` wait for no grace period. */
void ag_owner_pass(ag_atlas *atlas, ag_serial urgent);

/* intake.c */
void ag_take_requests(ag_atlas *atlas);
void ag_dispatch_ready(ag_atlas *atlas);
/* Lets the changes that wait behind the request's go on. */
void ag_unblock_followers(ag_atlas *atlas, ag_request *request);

/* outcome.c */
/* `before` is the snapshot that the request's commit replaced. */
void ag_succeed(ag_atlas *atlas, ag_request *request, const ag_snapshot *before,
                uint64_t commit_ns);
void ag_succeed_all(ag_atlas *atlas, ag_link *stage, const ag_snapshot *before, uint64_t commit_ns);
void ag_fail(ag_atlas *atlas, ag_request *request, ag_status status);
void ag_fail_all(ag_atlas *atlas, ag_link *stage, ag_status status);
/* It has its outcome, and no batch refers to it. Only one that was launched needs telling. */
void ag_spend(ag_atlas *atlas, ag_request *request);
void ag_update_ledger(ag_atlas *atlas);
/* Where the snapshot shows the sprite; if nowhere, just its user data. */
ag_location ag_last_location(const ag_atlas *atlas, const ag_snapshot *snapshot, ag_sprite sprite);
void ag_emit(const ag_atlas *atlas, ag_event event);

/* recording.c */
void ag_record_frames(ag_atlas *atlas, uint64_t frame);
void ag_record_request(ag_atlas *atlas, ag_request *request);
void ag_record_remove(ag_atlas *atlas, ag_sprite sprite);
/* Its remove has failed. */
void ag_record_return(ag_atlas *atlas, ag_sprite sprite);

/* draft.c */
bool ag_draft_reserve(ag_atlas *atlas, size_t more);
/* There is room. Returns its op, which is blank. */
ag_op *ag_draft_add(ag_draft *draft, ag_entry entry);
void ag_draft_clear(ag_atlas *atlas);
void ag_draft_release(ag_atlas *atlas);
bool ag_goes_through_scratch(const ag_atlas *atlas, const ag_op *op);
/* Cuts the draft's ops into batches for `job`. After a failure the list has some of them. */
bool ag_draft_make_batches(ag_atlas *atlas, ag_job *job, ag_link *works);

/* jobs.c */
ag_job *ag_job_make(ag_atlas *atlas, ag_job_kind kind, size_t move_count);
void ag_job_free(ag_atlas *atlas, ag_job *job);
/* Begins the draft as the job's ticket and sends its batches. On failure nothing has happened. */
ag_status ag_job_launch(ag_atlas *atlas, ag_job *job);
/* Commits it if it can, and frees it once it is over. `since` is when it was last reported on. */
void ag_job_advance(ag_atlas *atlas, ag_job *job, uint64_t since);
void ag_take_reports(ag_atlas *atlas);
void ag_settle_work(ag_atlas *atlas, ag_work *work, ag_report report, uint64_t time);
/* Whether a job, or only one that has not committed, has a request that is due by `serial`. */
bool ag_uploads_are_out(const ag_atlas *atlas, ag_serial serial, bool only_pending);

/* uploads.c */
/* Makes one job of requests that have been placed, and leaves the list empty. */
void ag_launch_uploads(ag_atlas *atlas, ag_link *requests);
void ag_end_uploads(ag_atlas *atlas, ag_job *job, ag_status status, const ag_snapshot *before,
                    uint64_t commit_ns);
void ag_finish_uploads(ag_atlas *atlas, ag_job *job);
void ag_publish_removals(ag_atlas *atlas);

/* placing.c */
void ag_place_requests(ag_atlas *atlas, ag_serial urgent);
void ag_unplace(ag_atlas *atlas, ag_request *request);
/* Tells the layout of the hole that the request needs. */
void ag_ask_for_hole(ag_atlas *atlas, const ag_request *request, bool waiting);

/* evicting.c */
typedef struct ag_room {
    uint64_t free, returning;
} ag_room;

ag_room ag_measure_room(const ag_atlas *atlas);
void ag_keep_headroom(ag_atlas *atlas);
/* So much area found no place. */
void ag_evict_for(ag_atlas *atlas, uint64_t demand);

/* moving.c */
void ag_compact(ag_atlas *atlas);
void ag_take_back_plan(ag_atlas *atlas, const ag_layout_plan *plan);
/* On failure the plan has been taken back. */
ag_status ag_launch_moves(ag_atlas *atlas, const ag_layout_plan *plan, ag_job_kind kind);
void ag_end_moves(ag_atlas *atlas, const ag_job *job, ag_status status, uint64_t commit_ns);

/* growth.c */
bool ag_page_could_be_larger(const ag_atlas *atlas);
bool ag_page_can_grow(const ag_atlas *atlas);
bool ag_page_is_changing(const ag_atlas *atlas);
void ag_grow_page(ag_atlas *atlas);
/* Moves everything to a smaller page, or to a fresh one, if that is worth it. */
bool ag_repack_page(ag_atlas *atlas, bool thorough);
void ag_end_transfer(ag_atlas *atlas, ag_status status);

/* pages.c */
/* Neither the back end nor the observer hears of the page until it is announced. */
ag_status ag_open_page(ag_atlas *atlas, uint32_t width, uint32_t height, uint32_t *index);
ag_status ag_announce_page(ag_atlas *atlas, ag_atlas_page *page);
void ag_close_page(ag_atlas *atlas, ag_atlas_page *page);
/* Those that nothing can be placed on count against the cap, so they go before placing does. */
void ag_close_empty_pages(ag_atlas *atlas, bool unusable_only);
ag_status ag_provide_scratch(ag_atlas *atlas, ag_page like);
void ag_note_broken_page(ag_atlas *atlas, ag_page page);

/* blocks.c */
void ag_watch_regions(ag_atlas *atlas);
ag_rect ag_region_of(const ag_atlas *atlas, const ag_layout_spot *spot);
void ag_free_block(ag_atlas *atlas, uint32_t page_index, ag_layout_block block);
/* Tells the layout whether the slot's sprite may be moved now. */
void ag_refresh_block(ag_atlas *atlas, uint32_t slot);
void ag_collect_freed(ag_atlas *atlas);
/* Starts to wait for the space that has been vacated so far, but for what holders keep. */
ag_patience ag_await_space(const ag_atlas *atlas);
bool ag_space_is_back(const ag_atlas *atlas, ag_patience *patience);
void ag_finish_poison(ag_atlas *atlas, const ag_work *work);

/* recovery.c */
void ag_face_device_loss(ag_atlas *atlas);
/* Keeps what no snapshot has of a request's adds, so that they can live on as lost sprites. */
bool ag_remember_lost_adds(ag_atlas *atlas, ag_request *request);
uint64_t ag_lost_user_data(const ag_atlas *atlas, const ag_snapshot *snapshot, ag_sprite sprite);

#endif
