/* Consumers that keep UVs: changes since an epoch, and the table for shaders. */
#include "host.h"

#include <string.h>

enum { LIVE = 150, FRAMES = 120 };

/* Sprites that come, go, change and move. */
typedef struct scene {
    ag_sprite sprites[LIVE]; /* 0 where there is none */
    ag_sprite removed[LIVE]; /* the last one that was there */
} scene;

static void start(host *h)
{
    host_start(h, (ag_atlas_desc){.format = AG_FORMAT_R8, .page_width = 64});
}

static void play_frame(host *h, scene *s)
{
    bool emptying = h->frame_count / 30 % 2;
    for (int change = 0; change < 12; change++) {
        uint32_t i = rng_below(&h->random, LIVE), side = rng_between(&h->random, 0, 20);
        if (!s->sprites[i].bits) {
            if (!emptying)
                s->sprites[i] = host_add(h, side, 12, AG_SPRITE_MAY_ROTATE);
        } else if (rng_chance(&h->random, 20)) {
            host_update(h, s->sprites[i], 12, side, image_name(i, h->frame_count));
        } else {
            host_remove(h, s->removed[i] = s->sprites[i]);
            s->sprites[i].bits = 0;
        }
    }
    host_frame(h);
}

typedef struct consumer {
    uint64_t epoch;
    ag_sprite_info slots[HOST_SPRITES];
} consumer;

static size_t catch_up(consumer *c, const ag_snapshot *snapshot)
{
    ag_sprite_info changes[7];
    uint32_t cursor = 0;
    size_t total = 0;
    for (size_t count; (count = ag_snapshot_changes(snapshot, c->epoch, &cursor, changes, 7));) {
        for (size_t i = 0; i < count; i++)
            c->slots[AG_SPRITE_SLOT(changes[i].sprite)] = changes[i];
        total += count;
    }
    c->epoch = ag_snapshot_epoch(snapshot);
    return total;
}

static void assert_knows_the_scene(const host *h, const consumer *c, const scene *s)
{
    size_t live = 0, known = 0;
    for (size_t i = 0; i < LIVE; i++) {
        if (!s->sprites[i].bits)
            continue;
        const ag_sprite_info *cached = &c->slots[AG_SPRITE_SLOT(s->sprites[i])];
        ag_location actual = host_locate(h, s->sprites[i]);
        assert_int_equal(cached->sprite.bits, s->sprites[i].bits);
        assert_memory_equal(&cached->location, &actual, sizeof actual);
        live++;
    }
    for (size_t slot = 0; slot < HOST_SPRITES; slot++)
        known += c->slots[slot].location.flags & AG_LOCATION_VISIBLE;
    assert_int_equal(known, live);
}

static void each_consumer_catches_up_however_long_it_slept(void **state)
{
    host *h = *state;
    start(h);
    static const uint32_t periods[] = {1, 7, 59};
    consumer *consumers = test_calloc(COUNT_OF(periods), sizeof *consumers);
    scene s = {0};
    while (h->frame_count < FRAMES) {
        play_frame(h, &s);
        for (size_t i = 0; i < COUNT_OF(periods); i++) {
            if (h->frame_count % periods[i] == 0) {
                catch_up(&consumers[i], host_drawn(h));
                assert_knows_the_scene(h, &consumers[i], &s);
            }
        }
    }
    assert_true(host_stats(h).sprites_moved > 0);
    test_free(consumers);
}

static void only_what_changed_is_listed(void **state)
{
    host *h = *state;
    host_start(h, (ag_atlas_desc){.flags = AG_ATLAS_NO_COMPACTION, .page_width = 128});
    ag_sprite sprites[LIVE];
    for (size_t i = 0; i < LIVE; i++)
        sprites[i] = host_add(h, 4, 4, 0);
    host_frames(h, 1);
    consumer *c = test_calloc(1, sizeof *c);
    assert_int_equal(catch_up(c, host_drawn(h)), LIVE);
    host_frames(h, 1);
    assert_int_equal(catch_up(c, host_drawn(h)), 0);
    host_update(h, sprites[3], 5, 5, 0);
    host_remove(h, sprites[100]);
    host_frames(h, 1);
    assert_int_equal(catch_up(c, host_drawn(h)), 2);
    assert_int_equal(c->slots[AG_SPRITE_SLOT(sprites[100])].location.flags, AG_LOCATION_GONE);
    test_free(c);
}

/* One for each frame in flight. Only the dirty ranges reach the GPU's copy. */
typedef struct table {
    uint64_t epoch;
    ag_table_row rows[HOST_SPRITES], on_gpu[HOST_SPRITES];
} table;

static uint32_t upload_table(table *t, const ag_snapshot *snapshot)
{
    ag_row_range dirty[16];
    size_t count = COUNT_OF(dirty);
    assert_ok(ag_snapshot_update_table(snapshot, t->rows, ag_snapshot_table_rows(snapshot),
                                       &t->epoch, dirty, &count));
    uint32_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&t->on_gpu[dirty[i].first], &t->rows[dirty[i].first],
               dirty[i].count * sizeof *t->rows);
        rows += dirty[i].count;
    }
    return rows;
}

/* What a vertex shader does with a handle. NULL draws nothing. */
static const ag_table_row *shade(const table *t, ag_sprite handle)
{
    const ag_table_row *row = &t->on_gpu[AG_SPRITE_SLOT(handle)];
    return ((uint64_t)row->sprite_high << 32 | row->sprite_low) == handle.bits ? row : NULL;
}

static void vertices_that_hold_handles_follow_their_sprites_or_draw_nothing(void **state)
{
    host *h = *state;
    start(h);
    table *tables = test_calloc(FRAMES_IN_FLIGHT, sizeof *tables);
    scene s = {0};
    size_t slots_taken_over = 0;
    while (h->frame_count < FRAMES) {
        play_frame(h, &s);
        table *t = &tables[h->frame_count % FRAMES_IN_FLIGHT];
        upload_table(t, host_drawn(h));
        for (size_t i = 0; i < LIVE; i++) {
            if (s.removed[i].bits) {
                assert_null(shade(t, s.removed[i]));
                slots_taken_over += t->on_gpu[AG_SPRITE_SLOT(s.removed[i])].sprite_high != 0;
            }
            if (!s.sprites[i].bits)
                continue;
            ag_location at = host_locate(h, s.sprites[i]);
            const ag_table_row *row = shade(t, s.sprites[i]);
            assert_true(row && row->page_index == at.page_index && row->flags == at.flags &&
                        row->u0 == at.u0 && row->v0 == at.v0 && row->u1 == at.u1 &&
                        row->v1 == at.v1);
        }
    }
    assert_true(slots_taken_over > 0);

    host_frames(h, 30);
    upload_table(tables, host_drawn(h));
    host_frames(h, 1);
    assert_int_equal(upload_table(tables, host_drawn(h)), 0);
    host_add(h, 0, 0, 0);
    host_frames(h, 1);
    assert_int_equal(upload_table(tables, host_drawn(h)), 1);
    test_free(tables);
}

int run_cached_uv_tests(void)
{
    const struct CMUnitTest tests[] = {
        feature_test(each_consumer_catches_up_however_long_it_slept),
        feature_test(only_what_changed_is_listed),
        feature_test(vertices_that_hold_handles_follow_their_sprites_or_draw_nothing),
    };
    return cmocka_run_group_tests_name("cached_uvs", tests, NULL, NULL);
}
