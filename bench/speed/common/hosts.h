/* The two ways in which benchmarks set up the tests' host, and the chores that they share. */
#ifndef BENCH_COMMON_HOSTS_H
#define BENCH_COMMON_HOSTS_H

#include "common/measure.h"
#include "support/host.h"

/* ---- A renderer ---- */

/* The fence of frame n passes as frame n + 3 ends. */
enum { FRAMES_IN_FLIGHT = 3 };

/* On a GPU that keeps no texels, with the C library's allocator. `gpu` needs only its hook. */
host *start_renderer(bool threads, mock_desc gpu, ag_atlas_desc desc);
/* Flushes, takes the frame's snapshot, and ticks. */
void draw_frame(host *h);
/* Passes the oldest fence. Without threads it then reclaims and steps. */
void end_frame(host *h);
/* Stands for the rest of a frame, in which an atlas's threads have the machine to themselves. */
void pause_between_frames(const settings *run);

/* ---- An atlas without frames ---- */

/* On the CPU back end with one worker, or else on a GPU that keeps no texels and is never late. */
host *start_threaded(bool cpu, uint32_t thread_flags, ag_atlas_desc desc);
void stop_threaded(host *h);

/* Adds blank squares and publishes them. */
void add_squares(host *h, uint32_t side, ag_sprite *sprites, size_t count);
/* Removes `removed` random ones of `sprites[0..count)`, leaves the rest at its start, and settles.
 */
void remove_random(host *h, ag_sprite *sprites, size_t count, size_t removed);
/* Returns once all that was asked for is done, and all that was replaced is free. */
void settle(host *h);

/* ---- Sprites ---- */

/* Of up to 256x256 texels, which the atlas copies. */
ag_sprite_desc blank_sprite(uint32_t width, uint32_t height);
/* Blank, and 8 to 24 texels a side. */
ag_sprite_desc random_glyph(rng *random);
/* The same sprite, but its pixels are borrowed, and it waits when the atlas pushes back. */
ag_sprite_desc borrowed(ag_sprite_desc desc);

#endif
