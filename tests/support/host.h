/* A renderer in miniature, for tests, the stress and benchmarks: an atlas, its back end, and frames
 * in flight. Each frame checks every texel, and stopping checks for hazards and leaks. A call that
 * returns no status succeeds, or breaks a requirement. Calls are for one thread unless they say. */
#ifndef AG_TESTS_SUPPORT_HOST_H
#define AG_TESTS_SUPPORT_HOST_H

#include "atlasgate/atlas.h"
#include "support/counting_allocator.h"
#include "support/image.h"
#include "support/mock_gpu.h"
#include "support/snapshots.h"

enum { HOST_MOST_FRAMES = 8, HOST_EVENTS = 4096 };

/* For a wait that must succeed: long enough that only a hang runs into it. */
#define HANG_NS UINT64_C(60000000000)

/* Zeros give an atlas without threads on the mock GPU, with two frames in flight. */
typedef struct host_options {
    mock_desc gpu; /* with `no_texels`, images are blank and a frame checks nothing */
    bool cpu;      /* the CPU back end instead */
    bool threads;
    uint32_t frames_in_flight;
    bool only_flushes;    /* a frame never steps, and takes no batch outside its flush */
    bool own_pixels;      /* the sprites are not from image.h, so texels are not checked */
    bool plain_allocator; /* the C library's, which neither counts nor fills with junk */
    bool keeps_history;   /* in `events` and `trace`, by taking over the desc's callbacks */
} host_options;

typedef struct host_frame_in_flight {
    const ag_snapshot *snapshot;
    mock_frame *drawing;
} host_frame_in_flight;

typedef struct host {
    host_options options; /* may be changed before each start */
    ag_atlas_desc desc;   /* as the atlas got it */
    ag_atlas *atlas;
    const ag_mapping *mapping;
    mock_gpu *mock; /* this, or the next, or neither if the desc brought its own back end */
    ag_cpu *cpu;
    counting_allocator allocator;       /* of the atlas, unless the desc brought its own */
    counting_allocator *page_allocator; /* of the CPU back end; NULL means the atlas's */
    rng random;
    uint32_t identities;       /* of images so far */
    atomic_size_t images_lent; /* and not yet released */
    ag_serial serial;          /* of the last change made through the host */
    host_frame_in_flight frames[HOST_MOST_FRAMES];
    uint32_t frame_count;
    ag_event *events; /* the first HOST_EVENTS */
    size_t event_count;
    char trace[4096];
} host;

/* ---- Starting and stopping ---- */

host *host_create(host_options options);
void host_destroy(host *h);

/* Stops the atlas before it, if there is one. The desc needs only the members that matter. */
void host_start(host *h, ag_atlas_desc desc);
#define HOST_START(h, ...) host_start(h, (ag_atlas_desc){__VA_ARGS__})
/* One page of 64x64 without gutters, so that 64 sprites of 8x8 fill it exactly. */
void host_start_tiny(host *h, uint32_t flags);
/* A start in two halves, between which faults can be set up. The second may be tried again. */
void host_prepare(host *h, ag_atlas_desc desc);
ag_status host_try_start(host *h);
/* Ends its frames, finishes its batches, and destroys the atlas and the back end. */
void host_stop(host *h);

/* What must hold between any two calls. Any thread, but not in a callback. */
void host_validate(const host *h);

/* ---- Changes ---- */

typedef struct host_change {
    ag_status status;
    ag_sprite sprite;
    ag_serial serial;
    uint64_t name; /* of its image */
} host_change;

/* Each of these makes a new image, which the atlas copies. The key may be NULL. */
ag_sprite host_add(host *h, uint32_t width, uint32_t height, uint32_t flags);
ag_sprite host_add_keyed(host *h, const char *key, uint32_t width, uint32_t height, uint32_t flags);
void host_update(host *h, ag_sprite sprite, uint32_t width, uint32_t height, uint64_t name);
/* These two go through ag_atlas_apply(), and may be refused. */
host_change host_try_add(host *h, uint32_t width, uint32_t height, uint32_t flags);
host_change host_try_update(host *h, ag_sprite sprite, uint32_t width, uint32_t height);
/* Adds and flushes. */
ag_sprite host_show(host *h, uint32_t width, uint32_t height);
void host_remove(host *h, ag_sprite sprite);
/* For a call that the test makes itself. Free it with image_free(). */
ag_sprite_desc *host_image(host *h, uint32_t width, uint32_t height, uint32_t flags);

/* One that its `release` frees, and which must be released once. Any thread. */
ag_sprite_desc host_lend_image(host *h, uint32_t width, uint32_t height, uint64_t name,
                               uint32_t flags);

/* An image that the atlas borrows, and must release once. */
typedef struct host_square {
    uint32_t side;
    uint64_t name;
    uint32_t flags;
    uint64_t timeout_ns;
    bool keyed; /* by its name */
} host_square;

/* Adds it if `sprite` is NULL or none, and otherwise updates. Any thread. */
ag_status host_lend(host *h, host_square image, ag_sprite *sprite, ag_serial *serial);
/* Adds it and flushes. */
ag_sprite host_show_square(host *h, uint32_t side, uint64_t name);

/* Adds `count` sprites with sides up to `largest`, draws them, and thins them out. */
size_t host_fragment(host *h, ag_sprite *sprites, size_t count, uint32_t largest, uint32_t flags);
/* Removes all but every fourth. Returns how many are left, at the start of `sprites`. */
size_t host_thin_out(host *h, ag_sprite *sprites, size_t count);

/* ---- Frames ---- */

/* Waits for the oldest frame, flushes, pumps, draws and ticks. Returns the status of the flush. */
ag_status host_frame(host *h);
/* Each of whose flushes must succeed. */
void host_frames(host *h, uint32_t count);
/* Makes frames until a flush is no longer pending, but at most so many. */
void host_frames_while_pending(host *h, uint32_t most);
/* The parts of a frame before and after its flush. */
void host_begin_frame(host *h);
void host_draw(host *h);
/* The snapshot of the newest frame. */
const ag_snapshot *host_drawn(const host *h);

/* Any thread. */
ag_status host_flush(const host *h);
/* Steps, if there are no threads, and takes batches, until there are none. */
void host_pump(host *h);
/* Ends every frame in flight. */
void host_release_frames(host *h);
/* Waits for the GPU: ends every frame, and lets the atlas have its space back. */
void host_end_frames(host *h);
/* A loading screen: full compaction without a tick. */
void host_compact(host *h);

/* Draws the atlas's `count` sprites, thins them out, compacts and draws again. Something must move,
 * and every region must be right both times. */
void host_check_regions_across_moves(host *h, ag_sprite *sprites, size_t count);

/* ---- Looking: any thread ---- */

ag_location host_locate(const host *h, ag_sprite sprite);
bool host_shows(const host *h, ag_sprite sprite);
/* Whether the snapshot shows the image of that name, without a wrong texel. NULL is the newest. */
bool host_draws(const host *h, const ag_snapshot *snapshot, ag_sprite sprite, uint64_t name);
page_view host_page(const host *h, const ag_location *location);
/* Requires every image to be right, unless the options say that it cannot be known. */
void host_check_texels(const host *h, const ag_snapshot *snapshot);
/* The same with the gutters, and NULL is the newest. Returns how many sprites there are. */
size_t host_check_regions(const host *h, const ag_snapshot *snapshot);

/* Only polls. */
ag_status host_outcome(const host *h, ag_serial serial);
ag_status host_wait(const host *h, ag_serial serial);
/* Also checks that the areas add up. */
ag_atlas_stats host_stats(const host *h);

#endif
