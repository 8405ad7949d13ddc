/* The tags by which mappings refuse each other's handles. */
#include "mapping/handles.h"
#include "mapping/tags.h"
#include "support/testing.h"

#define TAGS_TEST(name)                                                                            \
    FIXTURE_TEST(name, ag_tag_pool *tags, must_allocate(1, sizeof(ag_tag_pool)), free)

static void take_first(ag_tag_pool *tags, uint32_t count)
{
    for (uint32_t tag = 1; tag <= count; tag++)
        REQUIRE_EQUAL(ag_tags_take(tags), tag);
}

TEST(no_later_gate_gets_the_tag_of_one_that_lives)
{
    ag_gate *oldest, *later;
    ag_sprite own, foreign;
    assert_ok(ag_gate_create(NULL, &oldest));
    assert_ok(ag_gate_make_sprite(oldest, &own));
    for (uint32_t round = 0; round < AG_LAST_TAG + 10; round++) {
        assert_ok(ag_gate_create(NULL, &later));
        assert_ok(ag_gate_make_sprite(later, &foreign));
        assert_int_not_equal(foreign.bits >> AG_TAG_SHIFT, own.bits >> AG_TAG_SHIFT);
        assert_ok(ag_gate_destroy(later));
    }
    assert_ok(ag_gate_destroy(oldest));
}

TAGS_TEST(a_tag_comes_back_after_all_others_also_when_the_queues_laps_wrap)
{
    /* Two places before each cell's count of writes goes from 65,535 to 0. */
    tags->queued = tags->dequeued = (uint64_t)UINT16_MAX * AG_TAG_QUEUE - 2;
    for (uint32_t at = 0; at < AG_TAG_QUEUE; at++)
        tags->queue[at] = (uint32_t)(UINT16_MAX - (at >= AG_TAG_QUEUE - 2)) << 16;
    for (uint32_t round = 0; round < 3 * AG_LAST_TAG; round++) {
        uint16_t tag = ag_tags_take(tags);
        assert_int_equal(tag, round % AG_LAST_TAG + 1);
        ag_tags_give_back(tags, tag);
    }
}

TAGS_TEST(tags_come_back_in_the_order_in_which_they_were_given_up)
{
    take_first(tags, AG_LAST_TAG - 1);
    ag_tags_give_back(tags, 9);
    ag_tags_give_back(tags, 1);
    assert_int_equal(ag_tags_take(tags), AG_LAST_TAG);
    assert_int_equal(ag_tags_take(tags), 9);
    assert_int_equal(ag_tags_take(tags), 1);
}

TAGS_TEST(past_the_last_tag_they_are_shared_in_turn_and_free_only_when_all_users_are_gone)
{
    tags->shared_turns = UINT32_MAX - UINT16_MAX;
    for (int lap = 0; lap < 3; lap++)
        take_first(tags, AG_LAST_TAG);
    for (int user = 0; user < 3; user++) {
        ag_tags_give_back(tags, 500);
        assert_int_equal(ag_tags_take(tags), user < 2 ? user + 1 : 500);
    }
}

enum { TAKERS = 3 };

static void *take_and_give_back(void *tags)
{
    static atomic_bool taken[TAKERS + 1];
    for (int round = 0; round < 100000 / SLOWDOWN; round++) {
        uint16_t tag = ag_tags_take(tags);
        REQUIRE(tag >= 1 && tag <= TAKERS && !atomic_exchange(&taken[tag], true));
        taken[tag] = false;
        ag_tags_give_back(tags, tag);
    }
    return NULL;
}

TAGS_TEST(threads_never_share_or_lose_the_few_tags_that_are_free)
{
    take_first(tags, AG_LAST_TAG);
    pthread_t threads[TAKERS];
    for (uint32_t tag = 1; tag <= TAKERS; tag++)
        ag_tags_give_back(tags, (uint16_t)tag);
    for (size_t at = 0; at < TAKERS; at++)
        threads[at] = start_thread(take_and_give_back, tags);
    for (size_t at = 0; at < TAKERS; at++)
        pthread_join(threads[at], NULL);
    assert_int_equal(tags->queued - tags->dequeued, TAKERS);
}
