/* Running out of memory where the walks' atlases are too small to: as tables outgrow their first
 * size, in a sweep of many sprites, and in the commit that hides every sprite after device loss. */
#include "groups.h"
#include "platform/sanitizer.h"
#include "rig.h"

/* More than one branch of the tree has, and than sets off a sweep of sprites without area. */
enum { BLANKS = 4200, PAGES = 12, SIDE = 6 };

/* Nearly all their allocations are leaves of the tree, so a slow build may skip some. */
enum { STRIDE = AG_SANITIZED ? 3 : SLOWDOWN };

typedef struct crowd {
    rig rig;
    ag_sprite icons[PAGES]; /* each fills a page */
    ag_change blanks[BLANKS];
} crowd;

static crowd *start_crowd(void)
{
    crowd *c = must_allocate(1, sizeof *c);
    ag_atlas_desc desc = {.flags = AG_ATLAS_NO_THREADS, .page_width = SIDE + 2};
    rig_start(&c->rig, desc, &(mock_desc){0});
    return c;
}

static void finish_crowd(crowd *c)
{
    rig_finish(&c->rig);
    free(c);
}

static ag_status add_icon(crowd *c, size_t i)
{
    c->icons[i].bits = 0;
    ag_status status = rig_put(&c->rig, (picture){.side = SIDE, .name = i}, &c->icons[i], NULL);
    return status == AG_OK ? ag_atlas_flush(c->rig.atlas, NULL, NULL) : status;
}

static ag_status add_blanks(crowd *c, size_t flags)
{
    ag_sprite_desc blank = {.struct_size = sizeof blank, .flags = (uint32_t)flags};
    for (size_t i = 0; i < BLANKS; i++)
        c->blanks[i] = (ag_change){.desc = &blank};
    ag_status status = ag_atlas_apply(c->rig.atlas, c->blanks, BLANKS, NULL);
    ag_atlas_tick(c->rig.atlas); /* they are old by the time that they set off a sweep */
    ag_atlas_tick(c->rig.atlas);
    return status == AG_OK ? ag_atlas_flush(c->rig.atlas, NULL, NULL) : status;
}

/* Returns whether it was refused at first. */
static bool add_twice_if_refused(crowd *c, ag_status (*add)(crowd *, size_t), size_t argument)
{
    ag_atlas_stats before = rig_stats(&c->rig);
    ag_status status = add(c, argument);
    if (status == AG_OK)
        return false;
    REQUIRE_STATUS(status, AG_OUT_OF_MEMORY);
    REQUIRE(counting_allocator_stop_failing(&c->rig.allocator));
    REQUIRE_EQUAL(rig_stats(&c->rig).commits, before.commits);
    REQUIRE_EQUAL(rig_stats(&c->rig).queued_changes, 0);
    REQUIRE_OK(add(c, argument));
    return true;
}

static void require_icons_drawn(crowd *c)
{
    for (size_t i = 0; i < PAGES; i++)
        REQUIRE(rig_draws_now(&c->rig, c->icons[i], i));
}

static void many_pages_and_a_huge_group_survive_whichever_allocation_fails(void **state)
{
    (void)state;
    for (size_t nth = 1, failures = 1; failures; nth += STRIDE) {
        crowd *c = start_crowd();
        counting_allocator_fail_from(&c->rig.allocator, nth);
        for (size_t i = 0; i < PAGES; i++)
            add_twice_if_refused(c, add_icon, i);
        /* The first sweep takes only those that have not been used since the first frame. */
        bool late = add_twice_if_refused(c, add_blanks, AG_SPRITE_EVICTABLE);
        counting_allocator_stop_failing(&c->rig.allocator);
        failures = c->rig.allocator.failures;

        REQUIRE_OK(ag_atlas_step(c->rig.atlas));
        ag_atlas_stats stats = rig_stats(&c->rig);
        REQUIRE_EQUAL(stats.sprites_evicted, late ? 0 : BLANKS);
        REQUIRE_EQUAL(stats.sprites, PAGES + (late ? BLANKS : 0));
        require_icons_drawn(c);
        finish_crowd(c);
    }
}

static ag_status refuse_to_attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    (void)user, (void)atlas, (void)spec;
    return AG_UNSUPPORTED;
}

static void require_all_lost(crowd *c)
{
    REQUIRE_EQUAL(ag_atlas_list_lost(c->rig.atlas, NULL, 0), PAGES + BLANKS);
    REQUIRE_STATUS(ag_atlas_sprite_status(c->rig.atlas, c->icons[0]), AG_DEVICE_LOST);
}

static crowd *lose_a_crowd(void)
{
    crowd *c = start_crowd();
    for (size_t i = 0; i < PAGES; i++)
        REQUIRE_OK(add_icon(c, i));
    REQUIRE_OK(add_blanks(c, 0));
    mock_lose_device(c->rig.mock);
    return c;
}

static void recovery_can_be_made_again_whichever_allocation_fails(void **state)
{
    (void)state;
    ag_backend unwilling = {.struct_size = sizeof unwilling, .attach = refuse_to_attach};
    size_t refusals = 0;
    for (size_t nth = 1, starved = true; starved; nth += STRIDE) {
        crowd *c = lose_a_crowd();
        rig *r = &c->rig;
        counting_allocator_fail_from(&r->allocator, nth);
        ag_status status = ag_atlas_recover(r->atlas, &unwilling);
        starved = counting_allocator_stop_failing(&r->allocator);
        REQUIRE_ONE_OF(status, ONLY(AG_UNSUPPORTED) | (starved ? ONLY(AG_OUT_OF_MEMORY) : 0));
        refusals += status == AG_OUT_OF_MEMORY;
        require_all_lost(c);
        REQUIRE_STATUS(rig_put(r, (picture){.side = SIDE}, &c->icons[0], NULL), AG_DEVICE_LOST);

        REQUIRE_OK(ag_atlas_recover(r->atlas, r->desc.backend));
        require_all_lost(c);
        for (size_t i = 0; i < PAGES; i++)
            REQUIRE_OK(rig_put(r, (picture){.side = SIDE, .name = i}, &c->icons[i], NULL));
        REQUIRE_OK(ag_atlas_flush(r->atlas, NULL, NULL));
        require_icons_drawn(c);
        finish_crowd(c);
    }
    REQUIRE(refusals > 1);
}

int test_failures_in_bulk(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_pages_and_a_huge_group_survive_whichever_allocation_fails),
        cmocka_unit_test(recovery_can_be_made_again_whichever_allocation_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
