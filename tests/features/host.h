/* A renderer in miniature, which uses only the public API: an atlas without threads on the mock
 * back end, with two frames in flight. Every frame checks every pixel, and stopping checks for
 * hazards and leaks. */
#ifndef AG_TESTS_FEATURES_HOST_H
#define AG_TESTS_FEATURES_HOST_H

#include "atlasgate/atlas.h"
#include "support/counting_allocator.h"
#include "support/image.h"
#include "support/mock_backend.h"
#include "support/rng.h"
#include "support/testing.h"

enum { FRAMES_IN_FLIGHT = 2, HOST_EVENTS = 4096, HOST_SPRITES = 1024 };

typedef struct frame {
    const ag_snapshot *snapshot;
    mock_frame *drawing;
} frame;

typedef struct host {
    mock_desc mock_desc; /* set before starting */
    bool own_pixels;     /* the test's sprites are not from image.h, so frames do not check them */
    ag_atlas_desc desc;
    ag_atlas *atlas;
    mock_backend *mock;
    counting_allocator allocator;
    rng random;
    uint32_t identities;
    ag_serial serial; /* of the last change made through the host */
    frame frames[FRAMES_IN_FLIGHT];
    uint32_t frame_count;
    ag_event events[HOST_EVENTS]; /* the first so many since the count was last zeroed */
    size_t event_count;
    char trace[4096];
    size_t trace_length;
} host;

/* A test's state is a host, which is stopped after it. */
int host_setup(void **state);
int host_teardown(void **state);
#define feature_test(test) cmocka_unit_test_setup_teardown(test, host_setup, host_teardown)

/* Stops the atlas before it, if there is one. */
void host_start(host *h, ag_atlas_desc desc);
/* One page of 64x64 without gutters, so that 64 sprites of 8x8 fill it exactly. */
void host_start_tiny(host *h, uint32_t flags);

/* These succeed, or fail the test. The key may be NULL. */
ag_sprite host_add(host *h, uint32_t width, uint32_t height, uint32_t flags);
ag_sprite host_add_keyed(host *h, const char *key, uint32_t width, uint32_t height, uint32_t flags);
void host_update(host *h, ag_sprite sprite, uint32_t width, uint32_t height, uint64_t name);
void host_remove(host *h, ag_sprite sprite);
/* A new image that suits the atlas; free it with image_free(). */
ag_sprite_desc *host_image(host *h, uint32_t width, uint32_t height, uint32_t flags);

/* Steps and finishes batches until there are none. */
void host_pump(host *h);
/* Ends the oldest frame, flushes, draws and ticks. Returns the status of the flush. */
ag_status host_frame(host *h);
void host_frames(host *h, uint32_t count);
/* The snapshot of the newest frame. */
const ag_snapshot *host_drawn(const host *h);
/* Waits for the GPU: ends every frame, and lets the atlas have its space back. */
void host_end_frames(host *h);
/* A loading screen: full compaction without a tick. */
void host_compact(host *h);

/* Adds `count` sprites with sides up to `largest`, draws them, and removes all but every fourth.
 * Returns how many are left, at the start of `sprites`. */
size_t host_fragment(host *h, ag_sprite *sprites, size_t count, uint32_t largest, uint32_t flags);
size_t host_thin_out(host *h, ag_sprite *sprites, size_t count);

/* In the newest snapshot. */
ag_location host_locate(const host *h, ag_sprite sprite);
bool host_shows(const host *h, ag_sprite sprite);
/* Writes what a snapshot shows, at most HOST_SPRITES, and returns how many. */
size_t list_sprites(const ag_snapshot *snapshot, ag_sprite_info *sprites);
bool same_place(ag_location a, ag_location b);

ag_status host_outcome(const host *h, ag_serial serial);
ag_atlas_stats host_stats(const host *h);
size_t host_count_events(const host *h, ag_event_kind kind);

int run_key_tests(void);
int run_eviction_tests(void);
int run_update_tests(void);
int run_grouping_tests(void);
int run_growing_tests(void);
int run_edge_tests(void);
int run_format_tests(void);
int run_cached_uv_tests(void);
int run_diagnosis_tests(void);
int run_compaction_tests(void);
int run_cpu_tests(void);

#endif
