/* Changes that wait for room: each wait ends, and holds up nothing that could end it. */
#include "support/testing.h"
#include <unistd.h>

enum { SIDE = 6 };

HOST_TEST(space_that_only_a_holder_keeps_is_refused_or_awaited_as_asked, .cpu = true,
          .threads = true)
{
    HOST_START(h, .page_width = SIDE + 2, .max_pages = 1);
    ag_sprite occupant = host_show_square(h, SIDE, 1), next = {0};
    const ag_snapshot *held = ag_snapshot_acquire(h->mapping);
    REQUIRE_OK(ag_atlas_remove(h->atlas, occupant, NULL));
    REQUIRE_OK(host_flush(h));

    ag_serial serial;
    REQUIRE_OK(host_lend(h, (host_square){.side = SIDE}, NULL, &serial));
    REQUIRE_STATUS(host_flush(h), AG_SPACE_HELD);
    host_square waits = {.side = SIDE, .name = 2, .flags = AG_SPRITE_WAIT_FOR_ROOM};
    REQUIRE_OK(host_lend(h, waits, &next, &serial));
    REQUIRE_OK(ag_atlas_reclaim(h->atlas));
    REQUIRE_STATUS(host_flush(h), AG_PENDING);
    uint32_t both = AG_WAITING_FOR_HOLDERS | AG_WAITING_FOR_ROOM;
    REQUIRE_EQUAL(host_stats(h).waiting_for & both, both);
    REQUIRE(host_draws(h, held, occupant, 1));

    usleep(1200000);           /* only so that an owner that would give up looking has done so */
    ag_snapshot_release(held); /* which wakes nobody */
    REQUIRE_OK(host_wait(h, serial));
    REQUIRE(host_draws(h, NULL, next, 2));
}

/* Room for two sprites, both taken, and an update of the first that waits for a third place. */
static void start_with_a_waiting_update(host *h, ag_sprite *sprites, ag_serial *waiting)
{
    h->options.cpu = true;
    HOST_START(h, .page_width = SIDE + 2, .max_pages = 2);
    for (uint64_t i = 0; i < 2; i++)
        sprites[i] = host_show_square(h, SIDE, i);
    host_square waits = {.side = SIDE, .flags = AG_SPRITE_WAIT_FOR_ROOM};
    REQUIRE_OK(host_lend(h, waits, &sprites[0], waiting));
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, *waiting, AG_FOREVER), AG_PENDING);
}

static const ag_sprite_desc blank = {.struct_size = sizeof blank};
static const uint8_t texels[10 * 10 * 4];
static const ag_sprite_desc waiter = {sizeof waiter, AG_SPRITE_WAIT_FOR_ROOM, SIDE, SIDE,
                                      .pixels = texels};

HOST_TEST(remove_never_waits_behind_a_wait_for_room)
{
    for (int in_group = 0; in_group < 2; in_group++) {
        ag_sprite sprites[2];
        ag_serial waiting, removal;
        start_with_a_waiting_update(h, sprites, &waiting);
        ag_change group[] = {{sprites[0], &blank}, {sprites[1], in_group ? NULL : &blank}};
        REQUIRE_OK(ag_atlas_apply(h->atlas, group, COUNT_OF(group), &removal));
        if (!in_group)
            REQUIRE_OK(ag_atlas_remove(h->atlas, sprites[1], &removal));
        REQUIRE_OK(ag_atlas_wait(h->atlas, removal, AG_FOREVER));
        REQUIRE_STATUS(ag_atlas_wait(h->atlas, waiting, 0), AG_FULL);
    }
}

HOST_TEST(growing_page_does_not_shrink_while_a_change_waits_for_room, .cpu = true)
{
    HOST_START(h, .flags = AG_ATLAS_ONE_GROWING_PAGE, .page_width = 64, .min_side = 8);
    host_show_square(h, SIDE, 0);
    host_square whole_page = {.side = 62, .flags = AG_SPRITE_WAIT_FOR_ROOM};
    REQUIRE_OK(host_lend(h, whole_page, NULL, NULL));
    ag_serial compaction;
    REQUIRE_OK(ag_atlas_compact(h->atlas, &compaction));
    REQUIRE_OK(ag_atlas_wait(h->atlas, compaction, AG_FOREVER));
    for (int number = 0; number < 100; number++) {
        ag_atlas_tick(h->atlas);
        REQUIRE(ag_atlas_reclaim(h->atlas) == AG_OK && ag_atlas_step(h->atlas) == AG_OK);
    }
    REQUIRE_EQUAL(host_stats(h).sprites_moved, 1);
}

HOST_TEST(group_that_does_not_fit_waits_without_churn_and_fails_once_alone)
{
    HOST_START(h, .page_width = 14, .max_pages = 2);
    ag_sprite occupant = host_show_square(h, SIDE, 0);
    /* Their area fits the cap, but each needs a page, which no quick test proves. */
    ag_sprite_desc wide = waiter, tall = waiter, largest = waiter;
    wide.width = tall.height = 12;
    wide.height = tall.width = 1;
    largest.width = largest.height = 10;
    ag_change group[] = {{{0}, &wide}, {{0}, &tall}, {{0}, &largest}};
    ag_serial serial;
    REQUIRE_OK(ag_atlas_apply(h->atlas, group, COUNT_OF(group), &serial));
    for (int number = 0; number < 10; number++) {
        ag_atlas_tick(h->atlas);
        REQUIRE_STATUS(host_flush(h), AG_PENDING);
    }
    REQUIRE_EQUAL(mock_get_stats(h->mock).pages_created, 2);

    REQUIRE_OK(ag_atlas_remove(h->atlas, occupant, NULL));
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, serial, AG_FOREVER), AG_FULL);
    REQUIRE_EQUAL(host_stats(h).pages, 0);
}

HOST_TEST(flush_names_a_waiting_group_that_a_remove_cut_short)
{
    ag_sprite sprites[2];
    ag_serial serial;
    start_with_a_waiting_update(h, sprites, &serial);

    ag_change group[] = {{sprites[1], &blank}, {{0}, &waiter}};
    REQUIRE_OK(ag_atlas_apply(h->atlas, group, COUNT_OF(group), &serial));
    REQUIRE_OK(ag_atlas_remove(h->atlas, group[1].sprite, NULL));
    ag_miss miss;
    REQUIRE_STATUS(ag_atlas_flush(h->atlas, &miss, &(size_t){1}), AG_SUPERSEDED);
    REQUIRE(miss.serial == serial && host_draws(h, NULL, sprites[1], 1));
}

HOST_TEST(add_does_not_wait_behind_the_last_sprite_of_its_slot)
{
    ag_sprite sprites[2], refused = {0}, successor;
    ag_serial serial;
    start_with_a_waiting_update(h, sprites, &serial);
    REQUIRE_OK(host_lend(h, (host_square){.side = SIDE}, &refused, &serial));
    ag_change group[] = {{sprites[0], &blank}, {refused, &blank}};
    REQUIRE_OK(ag_atlas_apply(h->atlas, group, COUNT_OF(group), NULL));
    REQUIRE_STATUS(ag_atlas_wait(h->atlas, serial, AG_FOREVER), AG_FULL);

    REQUIRE_OK(ag_atlas_add(h->atlas, &blank, &successor, &serial));
    REQUIRE_EQUAL(AG_SPRITE_SLOT(successor), AG_SPRITE_SLOT(refused));
    REQUIRE_OK(ag_atlas_wait(h->atlas, serial, AG_FOREVER));
}

HOST_TEST(wait_for_room_ends_when_held_pages_let_the_page_grow_again, .cpu = true)
{
    HOST_START(h, .flags = AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION,
               .format = AG_FORMAT_R8, .page_width = 512, .min_side = 1);
    const ag_snapshot *held[8];
    size_t count = 0;
    while (host_stats(h).pages < COUNT_OF(held)) {
        host_add(h, 1U << count, 1, 0);
        REQUIRE_OK(host_wait(h, h->serial));
        held[count++] = ag_snapshot_acquire(h->mapping);
    }
    host_add(h, 512, 1, AG_SPRITE_WAIT_FOR_ROOM);
    REQUIRE_STATUS(host_wait(h, h->serial), AG_PENDING);
    while (count)
        ag_snapshot_release(held[--count]);
    REQUIRE_OK(host_wait(h, h->serial));
}

HOST_TEST(large_group_is_tried_again_although_no_more_space_comes_free)
{
    enum { SMALL = 1024 };
    host_start_tiny(h, AG_ATLAS_NO_COMPACTION);
    host_show(h, 32, 64);
    ag_sprite strip = host_show(h, 8, 64);
    static ag_change group[1 + SMALL];
    ag_sprite_desc *first = host_image(h, 26, 8, AG_SPRITE_WAIT_FOR_ROOM);
    ag_sprite_desc *dot = host_image(h, 1, 1, 0);
    for (size_t at = 0; at < COUNT_OF(group); at++)
        group[at] = (ag_change){.desc = at ? dot : first};
    ag_serial serial;
    REQUIRE_OK(ag_atlas_apply(h->atlas, group, COUNT_OF(group), &serial));
    image_free(first);
    image_free(dot);
    REQUIRE_STATUS(host_frame(h), AG_PENDING);
    host_remove(h, strip);
    host_frames_while_pending(h, 100);
    REQUIRE_OK(host_outcome(h, serial));
}
