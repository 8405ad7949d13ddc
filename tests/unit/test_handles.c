/* Which slot and generation a handle gets. */
#include "cache_fixture.h"
#include "support/rng.h"

static ag_sprite make(ag_handles *handles)
{
    ag_sprite sprite;
    REQUIRE_OK(ag_handles_make(handles, &sprite));
    return sprite;
}

CACHE_TEST(the_lowest_free_slot_is_used_with_its_next_generation)
{
    enum { SLOTS = 5000 };
    ag_sprite last[SLOTS] = {0};
    rng random = {2};
    for (int round = 0; round < 40; round++) {
        for (uint32_t slot = 0, end = rng_below(&random, SLOTS); slot < end; slot++) {
            if (ag_handles_is_alive(&c->handles, last[slot]))
                continue;
            uint32_t generation = ag_sprite_generation(last[slot]) + 1;
            last[slot] = make(&c->handles);
            assert_int_equal(last[slot].bits,
                             ag_sprite_from(c->handles.tag_bits, generation, slot).bits);
        }
        ag_sprite ended[SLOTS];
        size_t count = 0;
        for (uint32_t slot = SLOTS; slot-- > 0;) {
            if (ag_handles_is_alive(&c->handles, last[slot]) && rng_chance(&random, round)) {
                ag_handles_kill(&c->handles, last[slot]);
                ended[count++] = last[slot];
            }
        }
        ag_handles_recycle_many(&c->handles, ended, count);
        cache_validate(c);
    }
}

CACHE_TEST(a_slot_at_its_last_generation_serves_once_more_and_never_again)
{
    make(&c->handles);
    cache_end(c, ag_sprite_from(c->handles.tag_bits, AG_LAST_GENERATION - 1, 0));
    ag_sprite last = cache_add(c, 1, SHORT);
    assert_int_equal(last.bits, ag_sprite_from(c->handles.tag_bits, AG_LAST_GENERATION, 0).bits);
    assert_int_equal(cache_find(c, 1, SHORT), last.bits);
    cache_remove(c, last);
    assert_int_equal(c->keys.count, 0);
    assert_int_equal(AG_SPRITE_SLOT(make(&c->handles)), 1);
}

#if SLOWDOWN == 1
CACHE_TEST(the_last_slot_works_and_one_more_is_refused)
{
    for (uint32_t count = 1; count < AG_MAX_SPRITES; count++)
        make(&c->handles);
    ag_sprite last = cache_add(c, 1, SHORT);
    assert_int_equal(cache_find(c, 1, SHORT), last.bits);
    assert_status(ag_handles_make(&c->handles, &(ag_sprite){0}), AG_LIMIT);
    cache_remove(c, last);
    assert_int_equal(AG_SPRITE_SLOT(make(&c->handles)), AG_MAX_SPRITES - 1);
    while (cache_trim(c))
        cache_pass_grace(c);
}
#endif

enum { MAKERS = 3, HELD = 50, ROUNDS = 2000 / SLOWDOWN };

typedef struct makers {
    ag_handles *handles;
    uint32_t generations[MAKERS * HELD + 64]; /* plain, so that two holders of a slot race */
} makers;

static void *make_and_recycle(void *argument)
{
    makers *shared = argument;
    for (int round = 0; round < ROUNDS; round++) {
        ag_sprite held[HELD];
        for (size_t at = 0; at < HELD; at++) {
            held[at] = make(shared->handles);
            uint32_t slot = AG_SPRITE_SLOT(held[at]);
            REQUIRE(slot < COUNT_OF(shared->generations));
            REQUIRE_EQUAL(ag_sprite_generation(held[at]), ++shared->generations[slot]);
        }
        for (size_t at = 0; at < HELD; at++)
            ag_handles_kill(shared->handles, held[at]);
        ag_handles_recycle_many(shared->handles, held, HELD);
    }
    return NULL;
}

CACHE_TEST(threads_that_make_at_once_never_get_the_same_handle)
{
    makers shared = {.handles = &c->handles};
    pthread_t threads[MAKERS];
    for (size_t at = 0; at < MAKERS; at++)
        threads[at] = start_thread(make_and_recycle, &shared);
    for (size_t at = 0; at < MAKERS; at++)
        pthread_join(threads[at], NULL);
}

CACHE_TEST(validating_handles_notices_a_lost_slot)
{
    ag_sprite sprite = make(&c->handles);
    ag_handles_kill(&c->handles, sprite);
    assert_non_null(ag_handles_validate(&c->handles));
    ag_handles_recycle(&c->handles, sprite);
}
