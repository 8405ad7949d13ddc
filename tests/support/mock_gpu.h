/* A strict GPU, whose back end the host drains. It keeps texels, runs a batch only when the test
 * says, and counts as a hazard all that could go wrong on a GPU:
 *  - a write to a texel that an unfinished batch reads or writes, or a read of one that it writes
 *    (but batches run in order, so each may use the whole scratch page, or replace it);
 *  - the same within a batch, without a barrier between;
 *  - a write to a texel that a frame in flight draws, or the destruction of its page;
 *  - a frame that draws what is unfinished, unless that is an ordered upload;
 *  - a copy that the copy mode forbids, or a page that does not exist;
 *  - a batch that breaks the rules of backend.h: bounds, alignment, sizes, page ops not alone.
 * With `in_order`, a later batch may read what one writes, and a frame may if it is ordered.
 * Any thread may make any call. It aborts if there is no memory. */
#ifndef AG_TESTS_SUPPORT_MOCK_GPU_H
#define AG_TESTS_SUPPORT_MOCK_GPU_H

#include "atlasgate/backend.h"
#include "atlasgate/snapshot.h"
#include "support/page_view.h"

typedef struct mock_gpu mock_gpu;
typedef struct mock_frame mock_frame;

/* What becomes of a batch. One that uses a page whose creation failed fails, unless cancelled. */
typedef enum mock_action {
    MOCK_FINISH = 0, /* run it, and report it finished */
    MOCK_ORDER,      /* report it ordered; it runs when a frame begins, or when it is finished */
    MOCK_HOLD,       /* nothing yet */
    MOCK_FAIL,       /* write junk to its destinations, and report it failed */
    MOCK_CANCEL,     /* report it and all later ones cancelled; refused once one of them has run */
    MOCK_CLAIM,      /* report it finished without running it: a fault for checkers to catch */
} mock_action;

typedef struct mock_desc {
    ag_copy_mode copy_mode;
    uint32_t batch_bytes;
    mock_action on_drain; /* what a flush does with each batch that it takes; not MOCK_CANCEL */
    bool no_drain;        /* ag_backend.drain is NULL */
    bool quiet;           /* hazards are expected, so do not print them */
    /* A batch that would finish on a drain is only ordered, until so many frames have begun. */
    uint32_t frames_late;
    /* It keeps no pages and checks nothing, so a batch costs next to nothing, in any atlas. */
    bool no_texels;
    /* May be NULL. Hears of each op as its batch is taken, and must not call the mock. */
    void (*on_op)(void *user, const ag_op *op);
    /* Drains in the mock's place, by the calls at the end of this file. */
    void (*own_drain)(void *user);
    void *user;      /* for both */
    bool concurrent; /* AG_BACKEND_CONCURRENT */
    /* AG_BACKEND_IN_ORDER: before a batch runs, so do the earlier ones. */
    bool in_order;
    bool expects_bands; /* only a single row of cells may pass `batch_bytes`; poison is not cut */
    bool no_imports;    /* else AG_BACKEND_IMPORTS, with the CPU back end's kind of texture */
} mock_desc;

static inline mock_action mock_usual_action(const mock_desc *desc)
{
    return desc->frames_late && desc->on_drain == MOCK_FINISH ? MOCK_ORDER : desc->on_drain;
}

/* A batch that was taken, and is unreported or only ordered. */
typedef struct mock_batch {
    uint64_t id;
    const ag_op *ops;
    uint32_t creates, destroys, uploads, copies, barriers; /* its ops; imports are uploads */
    bool ordered;
    bool can_run; /* as it was taken: none of its pages had failed */
} mock_batch;

typedef struct mock_stats {
    uint64_t hazards;
    uint64_t batches, uploads, copies; /* taken; one that is issued again counts again */
    uint64_t scratch_copies;           /* those of the copies that go to the scratch page */
    uint64_t same_page_copies;
    uint64_t pages_created, pages_destroyed;
    uint32_t pages, peak_pages; /* without the scratch page */
} mock_stats;

/* `desc` may be NULL. The mock serves one atlas at a time, and must outlive it. */
mock_gpu *mock_create(const mock_desc *desc);
void mock_destroy(mock_gpu *mock);
/* For ag_atlas_desc.backend. */
const ag_backend *mock_seam(mock_gpu *mock);

void mock_set_on_drain(mock_gpu *mock, mock_action action);
/* The next `count` creations of a page fail. */
void mock_fail_page_creations(mock_gpu *mock, uint32_t count);
/* Turns every page to junk, and reports the device lost. It settles no batch. */
void mock_lose_device(mock_gpu *mock);
/* From that call, or the failure of an ordered batch, until the atlas recovers. */
bool mock_is_lost(mock_gpu *mock);
/* Finishes the batches that are `frames_late`, unless that is 0. */
void mock_next_frame(mock_gpu *mock);

/* Takes every batch that the atlas has, and does `action` (not MOCK_CANCEL) to each of those.
 * Returns how many. */
size_t mock_take(mock_gpu *mock, mock_action action);
/* Writes up to `capacity` unfinished batches, oldest first, and returns how many there are. */
size_t mock_unfinished(mock_gpu *mock, mock_batch *batches, size_t capacity);
/* Does `action` to one unfinished batch. False if there is no such batch, or it was refused. */
bool mock_settle(mock_gpu *mock, uint64_t batch_id, mock_action action);
/* Does `action` to every unfinished batch, oldest first, and returns to how many. */
size_t mock_settle_all(mock_gpu *mock, mock_action action);

/* Runs the ordered batches, then draws all that `snapshot` shows until mock_frame_end(). The mock
 * does not hold the snapshot: a correct host releases it after the frame has ended. */
mock_frame *mock_frame_begin(mock_gpu *mock, const ag_snapshot *snapshot);
void mock_frame_end(mock_gpu *mock, mock_frame *frame);

/* The page with that id, after the ordered batches have run. Read only what a snapshot shows. */
page_view mock_page(mock_gpu *mock, uint32_t page_id);

mock_stats mock_get_stats(mock_gpu *mock);
/* What the first hazard was, or "" if there was none. */
const char *mock_first_hazard(mock_gpu *mock);

/* ---- For threads of the caller's that stand for workers or a GPU ----
 * The lock covers only its records. Texels are written and read, and reports made, without it, so
 * that ThreadSanitizer still sees a reader race with a copy. */

bool mock_take_one(mock_gpu *mock, mock_batch *batch);
/* Runs a batch, or only writes junk to its destinations. False if it lacks a page. */
bool mock_run_unlocked(mock_gpu *mock, uint64_t batch_id, bool spoil);
/* Reports that one batch, whatever has become of it, and returns what the atlas says. */
ag_status mock_report_unlocked(mock_gpu *mock, uint64_t batch_id, ag_report report);
/* Only for a page that a snapshot of the caller's shows. An `id` of 0 is any. It runs nothing. */
page_view mock_page_unlocked(const mock_gpu *mock, uint32_t index, uint32_t id);

#endif
