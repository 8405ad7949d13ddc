/* Ages that must not wrap, and the words that a trim must keep. */
#include "cache_fixture.h"

static uint32_t age_of(cache_fixture *c, ag_sprite sprite)
{
    return ag_use_age(ag_uses_read(&c->uses, sprite), c->uses.frame);
}

/* As 2^24 ticks, but skips those that would look at a slot that does not exist. */
static void tick_a_lap(cache_fixture *c)
{
    for (uint64_t end = c->uses.frame + AG_MAX_SPRITES; c->uses.frame < end;) {
        uint64_t slot = (c->uses.frame + 1) % AG_MAX_SPRITES, skipped = AG_MAX_SPRITES - slot;
        if (slot < ag_uses_slot_count(&c->uses))
            ag_uses_tick(&c->uses);
        else
            c->uses.frame += skipped < end - c->uses.frame ? skipped : end - c->uses.frame;
    }
}

CACHE_TEST(an_unused_sprite_never_looks_fresh_again_nor_a_used_one_old)
{
    c->uses.frame = AG_USE_FRAME - 3;
    ag_sprite used = cache_add(c, 1, SHORT), unused = cache_add(c, 2, SHORT);
    for (uint64_t age = AG_MAX_SPRITES; age < 3 * AG_USE_FRAME; age += AG_MAX_SPRITES) {
        tick_a_lap(c);
        if (age <= AG_USE_OLDEST)
            assert_int_equal(age_of(c, unused), age);
        else
            assert_in_range(age_of(c, unused), AG_USE_OLDEST, AG_USE_OLDEST + AG_MAX_SPRITES);
        assert_int_equal(age_of(c, used), AG_MAX_SPRITES);
        assert_int_equal(cache_find(c, 1, SHORT), used.bits);
        assert_int_equal(age_of(c, used), 0);
        cache_validate(c);
    }
    assert_status(ag_use_standing(ag_uses_touch(&c->uses, unused)), AG_PENDING);
    assert_int_equal(age_of(c, unused), 0);
}

CACHE_TEST(a_use_that_is_newer_than_the_frame_has_no_age_across_the_wrap)
{
    c->uses.frame = AG_USE_FRAME;
    ag_sprite sprite = cache_add(c, 0, 0);
    ag_use before = ag_uses_read(&c->uses, sprite);
    ag_uses_tick(&c->uses);
    assert_int_equal(age_of(c, sprite), 1);
    ag_uses_touch(&c->uses, sprite);
    assert_int_equal(ag_use_age(ag_uses_read(&c->uses, sprite), AG_USE_FRAME), 0);
    assert_false(ag_uses_claim(&c->uses, sprite, before));
}

CACHE_TEST(a_trim_keeps_why_an_add_failed_and_a_sprite_that_may_come_back)
{
    enum { SLOTS = AG_USES_KEPT + 4 * AG_SPARSE_WIDTH };
    ag_sprite sprites[SLOTS];
    for (size_t at = 0; at < SLOTS; at++)
        sprites[at] = cache_add(c, 0, 0);
    ag_sprite failed = sprites[AG_USES_KEPT + 5], gone = sprites[SLOTS - 1];
    ag_sprite leaving = sprites[AG_USES_KEPT + 2 * AG_SPARSE_WIDTH];
    ag_use seen = ag_uses_read(&c->uses, gone);
    ag_uses_set_standing(&c->uses, failed, AG_FULL);
    ag_uses_set_flag(&c->uses, leaving, AG_USE_LEAVING, true);
    for (size_t at = 0; at < SLOTS; at++)
        if (sprites[at].bits != leaving.bits)
            cache_remove(c, sprites[at]);
    ag_uses_set_flag(&c->uses, failed, AG_USE_LEAVING, false);
    while (cache_trim(c))
        cache_pass_grace(c);

    assert_int_equal(ag_uses_slot_count(&c->uses), SLOTS - AG_SPARSE_WIDTH);
    assert_status(ag_use_standing(ag_uses_read(&c->uses, failed)), AG_FULL);
    ag_uses_set_flag(&c->uses, leaving, AG_USE_LEAVING, false);
    assert_true(ag_use_is_alive(ag_uses_read(&c->uses, leaving)));
    ag_uses_set_standing(&c->uses, gone, AG_OK);
    assert_false(ag_uses_claim(&c->uses, gone, seen));
    assert_status(ag_use_standing(ag_uses_touch(&c->uses, gone)), AG_STALE_HANDLE);
}

CACHE_TEST(validating_uses_notices_a_word_that_ticks_have_missed)
{
    cache_add(c, 0, 0);
    c->uses.frame = AG_USE_FRAME;
    assert_non_null(ag_uses_validate(&c->uses));
    c->uses.frame = 0;
}
