/* Keys whose sprites live until their last owner removes them. */
#include "api/api.h"
#include "support/testing.h"

#include <pthread.h>
#include <sched.h>

static ag_sprite own(host *h, const char *key, uint32_t owners, uint32_t flags)
{
    ag_sprite sprite = host_add_keyed(h, key, 8, 8, flags);
    while (--owners)
        assert_int_equal(host_add_keyed(h, key, 8, 8, flags).bits, sprite.bits);
    return sprite;
}

static bool is_found(const host *h, const char *key)
{
    ag_sprite sprite;
    return ag_atlas_find(h->atlas, key, strlen(key), &sprite) == AG_OK;
}

/* Removes the sprite until it is gone, and checks its pixels for as long as it is not. */
static uint32_t count_owners(host *h, ag_sprite sprite)
{
    for (uint32_t owners = 0;; owners++) {
        host_frame(h);
        bool shown = host_shows(h, sprite);
        ag_status status = ag_atlas_remove(h->atlas, sprite, NULL);
        assert_status(status, shown ? AG_OK : AG_STALE_HANDLE);
        if (!shown)
            return owners;
    }
}

/* Removes `sprite` along with an add of `side` squared. */
static ag_serial remove_in_group(host *h, ag_sprite sprite, uint32_t side)
{
    ag_sprite_desc *desc = host_image(h, side, side, 0);
    ag_serial serial;
    assert_ok(ag_atlas_apply(h->atlas, (ag_change[]){{sprite, NULL}, {{0}, desc}}, 2, &serial));
    image_free(desc);
    return serial;
}

HOST_TEST(a_sprite_lives_through_moves_until_its_last_owner_removes_it)
{
    HOST_START(h, .flags = AG_ATLAS_COUNTED_KEYS, .page_width = 40);
    ag_sprite others[32];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i] = host_show(h, 8, 8);
    ag_sprite shared = own(h, "a", 3, 0);
    host_remove(h, shared);
    host_frames(h, 1);
    assert_ok(host_outcome(h, h->serial));
    assert_true(is_found(h, "a"));
    assert_int_equal(host_stats(h).sprites_removed, 0);

    uint32_t first_page = host_locate(h, shared).page_id;
    host_thin_out(h, others, COUNT_OF(others));
    host_compact(h);
    assert_int_not_equal(host_locate(h, shared).page_id, first_page);
    assert_int_equal(count_owners(h, shared), 2);
    assert_false(is_found(h, "a"));
    assert_int_equal(count_owners(h, own(h, "a", 1, 0)), 1);
}

HOST_TEST(keys_are_counted_only_on_request)
{
    host_start_tiny(h, 0);
    assert_int_equal(count_owners(h, own(h, "a", 2, 0)), 1);
}

HOST_TEST(the_last_remove_frees_the_key_at_once)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    ag_sprite shared = own(h, "a", 2, 0);
    host_remove(h, shared);
    host_remove(h, shared);
    assert_false(is_found(h, "a"));
    assert_status(ag_atlas_remove(h->atlas, shared, NULL), AG_STALE_HANDLE);
}

HOST_TEST(a_remove_that_fails_with_its_group_keeps_the_sprite_even_if_all_others_have_left)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    for (uint32_t side = 64; side >= 8; side /= 8) {
        ag_sprite shared = own(h, "a", 2, 0);
        host_frames(h, 1);
        ag_serial group = remove_in_group(h, shared, side);
        host_remove(h, shared);
        assert_false(is_found(h, "a"));
        host_frame(h);
        bool fits = side == 8;
        assert_int_equal(host_outcome(h, group) == AG_OK, fits);
        assert_ok(host_outcome(h, h->serial));
        assert_int_equal(is_found(h, "a"), !fits);
        assert_int_equal(count_owners(h, shared), !fits);
    }
}

HOST_TEST(each_add_of_a_group_that_finds_its_key_is_an_owner_even_if_the_group_fails)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    ag_sprite shared = own(h, "a", 1, 0);
    host_frames(h, 1);
    ag_sprite_desc *large = host_image(h, 64, 64, 0), keyed = *large;
    keyed.key = "a";
    keyed.key_size = 1;
    ag_change changes[] = {{{0}, &keyed}, {{0}, &keyed}, {{0}, large}};
    assert_ok(ag_atlas_apply(h->atlas, changes, COUNT_OF(changes), NULL));
    image_free(large);
    assert_int_not_equal(host_flush(h), AG_OK);
    assert_int_equal(count_owners(h, shared), 3);
}

HOST_TEST(a_failed_add_fails_for_every_owner_and_leaves_no_count_behind)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    ag_sprite full = host_show(h, 64, 64), failed = own(h, "a", 3, 0);
    assert_status(host_flush(h), AG_FULL);
    assert_int_equal(count_owners(h, failed), 0);
    host_remove(h, full);
    host_frames(h, 1);
    host_end_frames(h);
    assert_int_equal(count_owners(h, own(h, "a", 1, 0)), 1);
}

HOST_TEST(an_add_waits_for_room_until_its_last_owner_leaves)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    host_show(h, 64, 64);
    ag_sprite waiting = own(h, "a", 2, AG_SPRITE_WAIT_FOR_ROOM);
    ag_serial add = h->serial;
    host_remove(h, waiting);
    assert_status(host_frame(h), AG_PENDING);
    assert_ok(host_outcome(h, h->serial));
    host_remove(h, waiting);
    host_frame(h);
    assert_status(host_outcome(h, add), AG_SUPERSEDED);
}

HOST_TEST(eviction_takes_a_sprite_from_all_its_owners)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    ag_sprite shared = own(h, "a", 2, AG_SPRITE_EVICTABLE);
    host_frames(h, 4);
    host_add(h, 64, 64, AG_SPRITE_WAIT_FOR_ROOM);
    host_frames_while_pending(h, 100);
    assert_int_equal(host_stats(h).sprites_evicted, 1);
    assert_int_equal(count_owners(h, shared), 0);
}

HOST_TEST(owners_outlast_device_loss_and_the_add_that_heals_is_one_more)
{
    host_start_tiny(h, AG_ATLAS_COUNTED_KEYS);
    ag_sprite shared = own(h, "a", 2, 0);
    host_frames(h, 1);
    host_end_frames(h);
    ag_atlas_report_device_lost(h->atlas);
    assert_ok(ag_atlas_recover(h->atlas, h->desc.backend));
    assert_int_equal(own(h, "a", 1, 0).bits, shared.bits);
    assert_int_equal(count_owners(h, shared), 3);
}

typedef struct race {
    host *host;
    atomic_bool armed;
    pthread_t adder;
    ag_sprite first, added;
} race;

static void *add_again(void *user)
{
    race *run = user;
    run->added = own(run->host, "a", 1, 0);
    return NULL;
}

/* A remove allocates with the lock held, and before it is accepted. That is when the add is made to
 * find the key, which shows as a touch. */
static void *allocate_during_race(void *user, size_t size, size_t alignment)
{
    race *run = user;
    if (atomic_exchange(&run->armed, false)) {
        const ag_uses *uses = &run->host->atlas->shared.uses;
        REQUIRE_EQUAL(pthread_create(&run->adder, NULL, add_again, run), 0);
        while (ag_use_age(ag_uses_read(uses, run->first), uses->frame))
            sched_yield();
    }
    const ag_allocator *real = &run->host->allocator.hooks;
    return real->allocate(real->user, size, alignment);
}

static void release_during_race(void *user, void *memory, size_t size)
{
    const ag_allocator *real = &((race *)user)->host->allocator.hooks;
    real->release(real->user, memory, size);
}

HOST_TEST(an_add_that_finds_its_key_just_before_the_last_remove_gets_a_new_sprite)
{
    race run = {.host = h};
    ag_allocator allocator = {&run, allocate_during_race, release_during_race};
    HOST_START(h, .flags = AG_ATLAS_COUNTED_KEYS, .page_width = 64, .allocator = &allocator);
    run.first = own(h, "a", 1, AG_SPRITE_EVICTABLE); /* or a touch writes nothing */
    ag_atlas_tick(h->atlas);
    run.armed = true;
    assert_ok(ag_atlas_remove(h->atlas, run.first, NULL));
    assert_false(run.armed);
    pthread_join(run.adder, NULL);
    assert_int_not_equal(run.added.bits, run.first.bits);
    assert_int_equal(count_owners(h, run.added), 1);
    host_stop(h);
}

enum { RACERS = 3, ROUNDS = 3000 };

static void *own_and_leave(void *user)
{
    host *h = user;
    for (int round = 0; round < ROUNDS; round++) {
        ag_sprite sprite = {0};
        host_square image = {.side = 4, .name = 1, .keyed = true, .timeout_ns = HANG_NS};
        REQUIRE_OK(host_lend(h, image, &sprite, NULL));
        REQUIRE_ONE_OF(ag_atlas_touch(h->atlas, sprite), ONLY(AG_OK) | ONLY(AG_PENDING));
        REQUIRE_OK(ag_atlas_remove(h->atlas, sprite, NULL));
    }
    return NULL;
}

HOST_TEST(threads_that_come_and_go_always_own_a_live_sprite, .cpu = true, .threads = true)
{
    HOST_START(h, .flags = AG_ATLAS_COUNTED_KEYS, .page_width = 256);
    pthread_t racers[RACERS];
    for (size_t i = 0; i < RACERS; i++)
        assert_int_equal(pthread_create(&racers[i], NULL, own_and_leave, h), 0);
    for (size_t i = 0; i < RACERS; i++)
        pthread_join(racers[i], NULL);
    host_flush(h);
    ag_atlas_stats stats = host_stats(h);
    assert_int_equal(stats.sprites, 0);
    assert_int_equal(stats.sprites_added, stats.sprites_removed);
}
