/* A game on any device: a grid of cells with a sprite each, three frames in flight, and every frame
 * that is read back compared with what its snapshot should look like. */
#ifndef AG_TESTS_GPU_GAME_H
#define AG_TESTS_GPU_GAME_H

#include "device.h"
#include "support/testing.h"

enum { CELL_SIDE = 32, CELLS_ACROSS = SIDE / CELL_SIDE, CELLS = CELLS_ACROSS * CELLS_ACROSS };

/* Zeros give RGBA8 with one level, no threads, and pages that hold about ten sprites. */
typedef struct game_rules {
    device_options device;
    ag_atlas_desc atlas;
    bool threads;
    uint32_t sprite_flags; /* of every other cell */
} game_rules;

typedef struct cell {
    ag_sprite sprite; /* it is still drawn once it is stale */
    uint64_t image;   /* the newest that was given, or 0 once it is removed */
} cell;

typedef struct frame_in_flight {
    const ag_snapshot *snapshot;
    uint8_t expected[SIDE][SIDE][4];
} frame_in_flight;

typedef struct game {
    game_rules rules;
    palette colours;
    ag_logger logger;
    char log[512]; /* the back end's last message */
    ag_atlas *atlas;
    rng random;
    cell cells[CELLS];
    uint64_t drawn, finished; /* frames */
    frame_in_flight frames[FRAMES_IN_FLIGHT];
    bool may_miss; /* a change need not be visible after a flush that succeeds */
    uint64_t checked_pixels, wrong_pixels;
} game;

/* The device that the program was asked for, and how the conformance tests are to set it up. */
extern const test_device *tested;
extern device_options setup;

/* The body has `play`. After the name come members of game_rules, if any. */
#define GAME_TEST(name, ...)                                                                       \
    FIXTURE_TEST(name, game *play, game_start((game_rules){__VA_ARGS__}), game_end)

/* Returns why the atlas could not be made; `*made` then has only the log. Call game_end(). */
ag_status game_try_start(game_rules rules, game **made);
game *game_start(game_rules rules);
/* Finishes every frame, and frees the game. No pixel may be wrong, and validation is silent. */
void game_end(game *play);

/* Adds a random image, or updates the cell's sprite to one. */
void game_fill(game *play, uint32_t index);
/* Then patches its second half with the same pixels, which the fill may have left out. */
void game_fill_and_patch(game *play, uint32_t index, bool leaves_out);
void game_fill_all(game *play);
void game_clear(game *play, uint32_t index);
/* Changes `count` random cells, of which about `percent` end up with a sprite. */
void game_churn(game *play, uint32_t count, uint32_t percent);

/* Starts the next frame, finishing the oldest if it must, and returns the flush's status. */
ag_status game_flush(game *play);
void game_draw(game *play);
void game_drop(game *play);
/* A flush, which must succeed, and a draw. */
void game_frame(game *play);
void game_finish_frames(game *play);
/* Makes frames until a compaction has its outcome. */
void game_compact(game *play);
/* Fills the cells, then removes and churns until much has moved, dropping every `drop_period`th
 * frame if that is not 0. */
void game_battle(game *play, uint32_t frames, uint32_t drop_period);

ag_atlas_stats game_stats(const game *play);
/* How many cells the newest snapshot shows. */
uint32_t game_visible(const game *play);

#define assert_logged(play, text)                                                                  \
    REQUIRE_THAT(strstr((play)->log, text), "the log says \"%s\", without \"%s\"", (play)->log,    \
                 text)

#endif
