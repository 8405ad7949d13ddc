#include "game.h"

enum { MOST_LEVELS = 3, MOST_COMPACTING_FRAMES = 2000 };

/* ---- Images: the user data holds the size, and seeds the blocks ---- */

static uint32_t width_of(uint64_t image)
{
    return image & 0xff;
}

static uint32_t height_of(uint64_t image)
{
    return image >> 8 & 0xff;
}

static uint32_t colour_at(uint64_t image, uint32_t level, uint32_t column, uint32_t row)
{
    return rng_mix(image + ((level * 64 + column) * 64 + row) * UINT64_C(0x10000)) %
           PALETTE_COLOURS;
}

/* Sides halve exactly, so that a quad of half the size samples the next level's texel centres. */
static uint64_t random_image(game *play)
{
    uint32_t unit = (1u << play->rules.atlas.levels) / 2;
    uint32_t width = rng_between(&play->random, 4 / unit, CELL_SIDE / unit) * unit;
    uint32_t height = rng_between(&play->random, 4 / unit, CELL_SIDE / unit) * unit;
    return rng_next(&play->random) << 16 | height << 8 | width;
}

static void encode_level(const game *play, uint64_t image, uint32_t level, uint32_t flags,
                         uint8_t *out)
{
    ag_block block = play->colours.block;
    block.bytes -= (flags & AG_SPRITE_RGB8) != 0;
    for (uint32_t row = 0; row * block.height < height_of(image) >> level; row++)
        for (uint32_t column = 0; column * block.width < width_of(image) >> level; column++) {
            memcpy(out, play->colours.blocks[colour_at(image, level, column, row)], block.bytes);
            out += block.bytes;
        }
}

static void fill(game *play, uint32_t index, bool patches, bool leaves_out)
{
    uint8_t levels[MOST_LEVELS][CELL_SIDE * CELL_SIDE * 8] = {0};
    uint64_t image = random_image(play);
    uint32_t flags = index % 2 ? play->rules.sprite_flags : 0;
    for (uint32_t level = 0; level < play->rules.atlas.levels; level++)
        encode_level(play, image, level, flags, levels[level]);
    ag_sprite_desc desc = {
        .struct_size = sizeof desc,
        .flags = flags,
        .width = width_of(image),
        .height = height_of(image),
        .pixels = levels[0],
        .mips = (ag_mip[]){{levels[1], 0}, {levels[2], 0}},
        .user_data = image,
    };
    cell *filled = &play->cells[index];
    /* Patches are of RGBA8, at two levels. */
    uint32_t top = desc.height / 4 * 2, row_bytes = 4 * desc.width;
    uint8_t whole[2][CELL_SIDE * CELL_SIDE * 8];
    memcpy(whole, levels, sizeof whole);
    for (uint32_t level = 0; leaves_out && level < 2; level++)
        memset(levels[level] + (size_t)(top * row_bytes >> 2 * level), 0,
               (desc.height - top) * row_bytes >> 2 * level);
    ag_status status = ag_atlas_update(play->atlas, filled->sprite, &desc, NULL);
    if (status == AG_STALE_HANDLE)
        status = ag_atlas_add(play->atlas, &desc, &filled->sprite, NULL);
    assert_ok(status);
    filled->image = image;
    desc.flags |= AG_SPRITE_PATCH;
    desc.patch_y = top;
    desc.height -= top;
    desc.pixels = whole[0] + (size_t)top * row_bytes;
    desc.mips = &(ag_mip){whole[1] + (size_t)top * row_bytes / 4, 0};
    if (patches)
        assert_ok(ag_atlas_update(play->atlas, filled->sprite, &desc, NULL));
}

void game_fill(game *play, uint32_t index)
{
    fill(play, index, false, false);
}

void game_fill_and_patch(game *play, uint32_t index, bool leaves_out)
{
    fill(play, index, true, leaves_out);
}

void game_fill_all(game *play)
{
    for (uint32_t index = 0; index < CELLS; index++)
        game_fill(play, index);
}

void game_clear(game *play, uint32_t index)
{
    (void)ag_atlas_remove(play->atlas, play->cells[index].sprite, NULL);
    play->cells[index].image = 0;
}

void game_churn(game *play, uint32_t count, uint32_t percent)
{
    /* Different cells, so that no change supersedes another. */
    uint32_t first = rng_below(&play->random, CELLS), step = 2 * rng_below(&play->random, 32) + 1;
    for (uint32_t i = 0; i < count; i++)
        (rng_chance(&play->random, percent) ? game_fill : game_clear)(play,
                                                                      (first + i * step) % CELLS);
}

/* ---- Frames ---- */

static void finish_oldest(game *play)
{
    frame_in_flight *oldest = &play->frames[++play->finished % FRAMES_IN_FLIGHT];
    const uint8_t *pixel = tested->finish(play->finished);
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x += CELL_SIDE, pixel += CELL_SIDE * 4) {
            const uint8_t *expected = (const uint8_t *)oldest->expected[y] + 4 * x;
            if (memcmp(pixel, expected, CELL_SIDE * 4) == 0)
                continue;
            for (uint32_t i = 0; i < CELL_SIDE * 4; i++)
                if (abs(pixel[i] - expected[i]) > PALETTE_TOLERANCE) {
                    play->wrong_pixels++;
                    i |= 3;
                }
        }
    ag_snapshot_release(oldest->snapshot);
}

void game_finish_frames(game *play)
{
    while (play->finished < play->drawn)
        finish_oldest(play);
}

ag_status game_flush(game *play)
{
    if (play->drawn - play->finished == FRAMES_IN_FLIGHT)
        finish_oldest(play);
    if (!play->rules.threads)
        assert_ok(ag_atlas_reclaim(play->atlas));
    ag_status status = tested->flush(play->atlas, play->drawn + 1);
    if (status != AG_OK || play->may_miss)
        return status;
    const ag_snapshot *newest = ag_snapshot_acquire(ag_atlas_mapping(play->atlas));
    for (const cell *each = play->cells; each < play->cells + CELLS; each++) {
        ag_location at;
        ag_snapshot_lookup(newest, each->sprite, &at);
        assert_int_equal(at.user_data, each->image);
    }
    ag_snapshot_release(newest);
    return status;
}

static float to_clip_space(uint32_t pixels)
{
    return 2 * (float)pixels / SIDE - 1;
}

/* Paints what the cell should look like, and returns its quad. */
static quad expect_cell(game *play, frame_in_flight *frame, uint32_t index)
{
    uint32_t left = index % CELLS_ACROSS * CELL_SIDE, top = index / CELLS_ACROSS * CELL_SIDE;
    uint32_t level = (uint32_t)(play->drawn + index) % play->rules.atlas.levels;
    uint32_t width = CELL_SIDE, height = CELL_SIDE;
    ag_block block = play->colours.block;
    ag_location at;
    if (ag_snapshot_lookup(frame->snapshot, play->cells[index].sprite, &at) == AG_OK) {
        width = width_of(at.user_data) >> level;
        height = height_of(at.user_data) >> level;
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++) {
                uint32_t colour = colour_at(at.user_data, level, x / block.width, y / block.height);
                memcpy(frame->expected[top + y][left + x], play->colours.sampled[colour], 4);
            }
        play->checked_pixels += width * height;
    }
    return (quad){play->cells[index].sprite, to_clip_space(left), to_clip_space(top),
                  to_clip_space(left + width), to_clip_space(top + height)};
}

void game_draw(game *play)
{
    frame_in_flight *frame = &play->frames[++play->drawn % FRAMES_IN_FLIGHT];
    frame->snapshot = ag_snapshot_acquire(ag_atlas_mapping(play->atlas));
    memset(frame->expected, 0, sizeof frame->expected);
    quad quads[CELLS];
    for (uint32_t index = 0; index < CELLS; index++)
        quads[index] = expect_cell(play, frame, index);
    tested->draw(&(scene){play->drawn, frame->snapshot, quads, CELLS, play->rules.device.layered});
    ag_atlas_tick(play->atlas);
}

void game_drop(game *play)
{
    tested->drop(play->drawn + 1);
    ag_atlas_tick(play->atlas);
}

void game_frame(game *play)
{
    assert_ok(game_flush(play));
    game_draw(play);
}

void game_compact(game *play)
{
    ag_serial serial;
    assert_ok(ag_atlas_compact(play->atlas, &serial));
    /* The time-out only leaves the atlas's threads some time on a busy machine. */
    uint64_t timeout_ns = play->rules.threads ? 5000000 : 0;
    for (int i = 0; ag_atlas_wait(play->atlas, serial, timeout_ns) == AG_PENDING; i++) {
        assert_true(i < MOST_COMPACTING_FRAMES);
        game_frame(play);
        game_finish_frames(play);
    }
    assert_ok(ag_atlas_wait(play->atlas, serial, 0));
    game_frame(play);
}

/* The atlas does not bother to move sprites while most of them die young. */
static void let_sprites_age(game *play)
{
    for (int i = 0; i < 100; i++) {
        ag_atlas_tick(play->atlas);
        if (!play->rules.threads)
            (void)ag_atlas_step(play->atlas);
    }
}

void game_battle(game *play, uint32_t frames, uint32_t drop_period)
{
    game_fill_all(play);
    for (uint32_t i = 0; i < frames; i++) {
        assert_ok(game_flush(play));
        (drop_period && i % drop_period == 0 ? game_drop : game_draw)(play);
        if (i == 0) {
            let_sprites_age(play);
            game_churn(play, 3 * CELLS / 4, 0); /* so sparse that any planner would move */
        } else {
            game_churn(play, 6, i < 2 * frames / 3 ? 25 : 90);
        }
    }
}

/* ---- Starting and ending ---- */

ag_atlas_stats game_stats(const game *play)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    assert_ok(ag_atlas_get_stats(play->atlas, &stats));
    return stats;
}

uint32_t game_visible(const game *play)
{
    return game_stats(play).sprites;
}

static void keep_message(void *user, ag_log_level level, const char *message)
{
    game *play = user;
    (void)level;
    snprintf(play->log, sizeof play->log, "%s", message);
}

static void complete_rules(game *play)
{
    ag_atlas_desc *desc = &play->rules.atlas;
    ag_block block = ag_format_block(desc->format);
    desc->struct_size = sizeof *desc;
    desc->flags |= play->rules.threads ? 0 : AG_ATLAS_NO_THREADS;
    desc->levels += desc->levels == 0;
    /* A gutter of whole blocks at the last level would dwarf the sprites. */
    desc->flags |= block.width > 1 ? AG_ATLAS_NO_GUTTER : 0;
    if (!desc->page_width)
        desc->page_width = desc->levels > 1 ? 120 : 75;
    desc->max_pages = desc->max_pages ? desc->max_pages : MOST_PAGES;
    palette_init(&play->colours, desc->format, desc->flags & AG_ATLAS_SRGB);
    play->logger = (ag_logger){play, keep_message};
    play->rules.device.logger = &play->logger;
    play->rules.device.colours = &play->colours;
    play->rules.device.format = desc->format;
    if (!play->rules.device.staging_bytes)
        play->rules.device.staging_bytes = 1 << 20;
}

ag_status game_try_start(game_rules rules, game **made)
{
    game *play = *made = must_allocate(1, sizeof *play);
    play->rules = rules;
    complete_rules(play);
    play->rules.atlas.backend = tested->open(&play->rules.device);
    return play->rules.atlas.backend ? ag_atlas_create(&play->rules.atlas, &play->atlas)
                                     : AG_OUT_OF_MEMORY;
}

game *game_start(game_rules rules)
{
    game *play;
    assert_ok(game_try_start(rules, &play));
    return play;
}

void game_end(game *play)
{
    game_finish_frames(play);
    assert_ok(ag_atlas_destroy(play->atlas));
    tested->close();
    uint64_t wrong_pixels = play->wrong_pixels;
    uint32_t complaints = tested->take_complaints();
    free(play);
    assert_int_equal(wrong_pixels, 0);
    assert_int_equal(complaints, 0);
}
