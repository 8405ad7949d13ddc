/* Consumers that keep UVs: changes since an epoch, and the table for shaders. */
#include "support/testing.h"

enum { LIVE = 150, FRAMES = 120 };

/* Sprites that come, go, change and move. */
typedef struct population {
    ag_sprite sprites[LIVE]; /* 0 where there is none */
    ag_sprite removed[LIVE]; /* the last one that was there */
} population;

static void start(host *h)
{
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 64);
}

static void play_frame(host *h, population *s)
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

static void assert_knows_every_sprite(const host *h, const follower *c, const population *s)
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
    for (size_t slot = 0; slot < c->slot_count; slot++)
        known += c->slots[slot].location.flags & AG_LOCATION_VISIBLE;
    assert_int_equal(known, live);
}

HOST_TEST(each_consumer_catches_up_however_long_it_slept)
{
    start(h);
    static const uint32_t periods[] = {1, 7, 59};
    follower consumers[COUNT_OF(periods)] = {0};
    population s = {0};
    while (h->frame_count < FRAMES) {
        play_frame(h, &s);
        for (size_t i = 0; i < COUNT_OF(periods); i++) {
            if (h->frame_count % periods[i] == 0) {
                follower_catch_up(&consumers[i], host_drawn(h));
                assert_knows_every_sprite(h, &consumers[i], &s);
            }
        }
    }
    assert_true(host_stats(h).sprites_moved > 0);
    for (size_t i = 0; i < COUNT_OF(periods); i++)
        follower_release(&consumers[i]);
}

static const follower *follow_frame(host *h, follower *c)
{
    host_frames(h, 1);
    follower_catch_up(c, host_drawn(h));
    return c;
}

HOST_TEST(only_what_changed_is_listed)
{
    HOST_START(h, .flags = AG_ATLAS_NO_COMPACTION, .page_width = 128);
    ag_sprite sprites[LIVE];
    for (size_t i = 0; i < LIVE; i++)
        sprites[i] = host_add(h, 4, 4, 0);
    follower c = {0};
    assert_int_equal(follow_frame(h, &c)->changes, LIVE);
    assert_int_equal(follow_frame(h, &c)->changes, 0);
    host_update(h, sprites[3], 5, 5, 0);
    host_remove(h, sprites[100]);
    assert_int_equal(follow_frame(h, &c)->changes, 2);
    assert_int_equal(c.slots[AG_SPRITE_SLOT(sprites[100])].location.flags, AG_LOCATION_GONE);
    follower_release(&c);
}

/* What a vertex shader does with a handle. NULL draws nothing. */
static const ag_table_row *shade(const follower *t, ag_sprite handle)
{
    if (AG_SPRITE_SLOT(handle) >= t->slot_count)
        return NULL;
    const ag_table_row *row = &t->uploaded[AG_SPRITE_SLOT(handle)];
    return ((uint64_t)row->sprite_high << 32 | row->sprite_low) == handle.bits ? row : NULL;
}

HOST_TEST(vertices_that_hold_handles_follow_their_sprites_or_draw_nothing)
{
    start(h);
    follower tables[2] = {0}; /* one for each frame in flight */
    population s = {0};
    size_t slots_taken_over = 0;
    while (h->frame_count < FRAMES) {
        play_frame(h, &s);
        follower *t = &tables[h->frame_count % 2];
        follower_catch_up(t, host_drawn(h));
        for (size_t i = 0; i < LIVE; i++) {
            if (s.removed[i].bits) {
                assert_null(shade(t, s.removed[i]));
                uint32_t slot = AG_SPRITE_SLOT(s.removed[i]);
                slots_taken_over += slot < t->slot_count && t->uploaded[slot].sprite_high != 0;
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
    follower_catch_up(tables, host_drawn(h));
    assert_int_equal(follow_frame(h, tables)->rows_uploaded, 0);
    host_add(h, 0, 0, 0);
    assert_int_equal(follow_frame(h, tables)->rows_uploaded, 1);
    follower_release(&tables[0]);
    follower_release(&tables[1]);
}
