/* Running out of memory where the walks' atlases are too small to: as tables outgrow their first
 * size, in a sweep of many sprites, and in the commit that hides every sprite after device loss. */
#include "platform/sanitizer.h"
#include "support/testing.h"

/* More than one branch of the tree has, and than sets off a sweep of sprites without area. */
enum { BLANKS = 4200, PAGES = 12, SIDE = 6 };

/* Nearly all their allocations are leaves of the tree, so a slow build may skip some. */
enum { STRIDE = AG_SANITIZED ? 3 : SLOWDOWN };

typedef struct large_atlas {
    host *host;
    ag_sprite icons[PAGES]; /* each fills a page */
    ag_change blanks[BLANKS];
} large_atlas;

static large_atlas *start(void)
{
    large_atlas *a = must_allocate(1, sizeof *a);
    a->host = host_create((host_options){0});
    HOST_START(a->host, .page_width = SIDE + 2);
    return a;
}

static void finish(large_atlas *a)
{
    host_destroy(a->host);
    free(a);
}

static ag_status add_icon(large_atlas *a, size_t i)
{
    a->icons[i].bits = 0;
    ag_status status =
        host_lend(a->host, (host_square){.side = SIDE, .name = i}, &a->icons[i], NULL);
    return status == AG_OK ? host_flush(a->host) : status;
}

static ag_status add_blanks(large_atlas *a, size_t flags)
{
    ag_sprite_desc blank = {.struct_size = sizeof blank, .flags = (uint32_t)flags};
    for (size_t i = 0; i < BLANKS; i++)
        a->blanks[i] = (ag_change){.desc = &blank};
    ag_status status = ag_atlas_apply(a->host->atlas, a->blanks, BLANKS, NULL);
    ag_atlas_tick(a->host->atlas); /* they are old by the time that they set off a sweep */
    ag_atlas_tick(a->host->atlas);
    return status == AG_OK ? host_flush(a->host) : status;
}

/* Returns whether it was refused at first. */
static bool add_twice_if_refused(large_atlas *a, ag_status (*add)(large_atlas *, size_t),
                                 size_t argument)
{
    ag_atlas_stats before = host_stats(a->host);
    ag_status status = add(a, argument);
    if (status == AG_OK)
        return false;
    REQUIRE_STATUS(status, AG_OUT_OF_MEMORY);
    REQUIRE(counting_allocator_stop_failing(&a->host->allocator));
    REQUIRE_EQUAL(host_stats(a->host).commits, before.commits);
    REQUIRE_EQUAL(host_stats(a->host).queued_changes, 0);
    REQUIRE_OK(add(a, argument));
    return true;
}

static void require_icons_drawn(large_atlas *a)
{
    for (size_t i = 0; i < PAGES; i++)
        REQUIRE(host_draws(a->host, NULL, a->icons[i], i));
}

TEST(many_pages_and_a_huge_group_survive_whichever_allocation_fails)
{
    for (size_t nth = 1, failures = 1; failures; nth += STRIDE) {
        large_atlas *a = start();
        counting_allocator_fail_from(&a->host->allocator, nth);
        for (size_t i = 0; i < PAGES; i++)
            add_twice_if_refused(a, add_icon, i);
        /* The first sweep takes only those that have not been used since the first frame. */
        bool late = add_twice_if_refused(a, add_blanks, AG_SPRITE_EVICTABLE);
        counting_allocator_stop_failing(&a->host->allocator);
        failures = a->host->allocator.failures;

        REQUIRE_OK(ag_atlas_step(a->host->atlas));
        ag_atlas_tick(a->host->atlas);
        REQUIRE_OK(ag_atlas_step(a->host->atlas));
        ag_atlas_stats stats = host_stats(a->host);
        REQUIRE_EQUAL(stats.sprites_evicted, late ? 0 : BLANKS);
        REQUIRE_EQUAL(stats.sprites, PAGES + (late ? BLANKS : 0));
        require_icons_drawn(a);
        finish(a);
    }
}

static ag_status refuse_to_attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    (void)user, (void)atlas, (void)spec;
    return AG_UNSUPPORTED;
}

static void require_all_lost(large_atlas *a)
{
    REQUIRE_EQUAL(ag_atlas_list_lost(a->host->atlas, NULL, 0), PAGES + BLANKS);
    REQUIRE_STATUS(ag_atlas_sprite_status(a->host->atlas, a->icons[0]), AG_DEVICE_LOST);
}

static large_atlas *start_and_lose_the_device(void)
{
    large_atlas *a = start();
    for (size_t i = 0; i < PAGES; i++)
        REQUIRE_OK(add_icon(a, i));
    REQUIRE_OK(add_blanks(a, 0));
    mock_lose_device(a->host->mock);
    return a;
}

TEST(recovery_can_be_made_again_whichever_allocation_fails)
{
    ag_backend unwilling = {.struct_size = sizeof unwilling, .attach = refuse_to_attach};
    size_t refusals = 0;
    for (size_t nth = 1, ran_out = true; ran_out; nth += STRIDE) {
        large_atlas *a = start_and_lose_the_device();
        host *h = a->host;
        counting_allocator_fail_from(&h->allocator, nth);
        ag_status status = ag_atlas_recover(h->atlas, &unwilling);
        ran_out = counting_allocator_stop_failing(&h->allocator);
        REQUIRE_ONE_OF(status, ONLY(AG_UNSUPPORTED) | (ran_out ? ONLY(AG_OUT_OF_MEMORY) : 0));
        refusals += status == AG_OUT_OF_MEMORY;
        require_all_lost(a);
        REQUIRE_STATUS(host_lend(h, (host_square){.side = SIDE}, &a->icons[0], NULL),
                       AG_DEVICE_LOST);

        REQUIRE_OK(ag_atlas_recover(h->atlas, h->desc.backend));
        require_all_lost(a);
        for (size_t i = 0; i < PAGES; i++)
            REQUIRE_OK(host_lend(h, (host_square){.side = SIDE, .name = i}, &a->icons[i], NULL));
        REQUIRE_OK(host_flush(h));
        require_icons_drawn(a);
        finish(a);
    }
    REQUIRE(refusals > 1);
}
