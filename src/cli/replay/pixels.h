/* The pixels of a trace's sprites, and checking them where a snapshot shows them.
 *
 * Every sprite is a stretch of one long run of noise in which no texel repeats. So making one
 * costs nothing, and a copy that is missing, shifted or from another sprite does not match. */
#ifndef AG_CLI_REPLAY_PIXELS_H
#define AG_CLI_REPLAY_PIXELS_H

#include "atlasgate/snapshot.h"
#include "cli/common/pixel_check.h"
#include "trace/reader.h"

#define CHECKS_PER_READ 256

typedef struct replay_pixels {
    const ag_trace *trace;
    cli_backend *backend;
    uint32_t *noise;
    pixel_tally tally;
    /* Checks that wait for one read of the back end: */
    readback reads[CHECKS_PER_READ];
    uint32_t sprites[CHECKS_PER_READ];
    size_t count, bytes;
} replay_pixels;

/* Only sprites that fit a page of this size get pixels. */
bool create_replay_pixels(replay_pixels *self, const ag_trace *trace, cli_backend *backend,
                          uint32_t page_width, uint32_t page_height);
void destroy_replay_pixels(replay_pixels *self);

image sprite_pixels(const replay_pixels *self, uint32_t sprite);

/* The snapshot that gave `location` must be held until finish_checks(). */
bool check_location(replay_pixels *self, uint32_t sprite, const ag_location *location,
                    failure *why);
bool finish_checks(replay_pixels *self, failure *why);

#endif
