/* A page that grows before it is full, while adds go on. */
#include "support/testing.h"

static ag_page only_page(const host *h)
{
    ag_page page;
    assert_int_equal(ag_snapshot_pages(host_drawn(h), &page, 1), 1);
    return page;
}

static void start(host *h, uint32_t flags)
{
    HOST_START(h, .flags = AG_ATLAS_ONE_GROWING_PAGE | flags, .format = AG_FORMAT_R8,
               .page_width = 2048, .min_side = 64);
}

static ag_sprite add_glyph(host *h)
{
    uint32_t width = rng_between(&h->random, 4, 14);
    return host_add(h, width, rng_between(&h->random, 8, 14), 0);
}

/* Returns how many flushes were late after the first few frames. */
static uint32_t grow_steadily(host *h, uint32_t removes_in_ten)
{
    enum { FRAMES = 150, ADDS = 10, WARM_UP = 12 };
    ag_sprite sprites[FRAMES * ADDS];
    uint32_t count = 0, late = 0, before = host_stats(h).sprites;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        for (uint32_t i = 0; i < ADDS; i++)
            sprites[count++] = add_glyph(h);
        for (uint32_t i = 0; frame > WARM_UP && i < removes_in_ten; i++) {
            ag_sprite *chosen = &sprites[rng_below(&h->random, count)];
            host_remove(h, *chosen);
            *chosen = sprites[--count];
        }
        late += host_frame(h) != AG_OK && frame > WARM_UP;
    }
    assert_int_equal(host_stats(h).sprites, before + count);
    return late;
}

HOST_TEST(under_steady_demand_no_add_waits_for_the_page_to_grow)
{
    for (uint32_t lag = 1; lag <= 3; lag++) {
        h->options = (host_options){.frames_in_flight = lag + 1,
                                    .gpu = {.frames_late = lag, .copy_mode = lag - 1}};
        for (uint32_t removes = 0; removes <= 6; removes += 6) {
            start(h, 0);
            assert_int_equal(grow_steadily(h, removes), 0);
            assert_true(mock_get_stats(h->mock).pages_created >= 3);
        }
    }
}

HOST_TEST(a_growing_page_keeps_its_texels_and_is_copied_in_a_few_rectangles, .gpu.frames_late = 2)
{
    start(h, AG_ATLAS_NO_COMPACTION);
    ag_sprite first = add_glyph(h);
    host_frames(h, 1);
    ag_location before = host_locate(h, first);
    grow_steadily(h, 0);
    ag_location after = host_locate(h, first);
    assert_int_not_equal(after.page_id, before.page_id);
    assert_memory_equal(&after.rect, &before.rect, sizeof after.rect);
    assert_true(after.u1 == (float)(after.rect.x + after.rect.width) / (float)only_page(h).width);
    mock_stats gpu = mock_get_stats(h->mock);
    assert_true(gpu.copies > 0 && gpu.copies <= 5 * gpu.pages_created);
}

HOST_TEST(a_thin_sprite_gets_a_thin_page)
{
    const ag_rect sizes[] = {{0, 0, 2000, 4}, {0, 0, 4, 1000}};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        start(h, 0);
        if (i % 2)
            host_show(h, 8, 8);
        ag_rect size = sizes[i / 2];
        host_add(h, size.width, size.height, 0);
        host_frames(h, 5);
        assert_int_equal(only_page(h).width, i / 2 ? 64 : 2048);
        assert_int_equal(only_page(h).height, i / 2 ? 1024 : 64);
    }
}

HOST_TEST(one_burst_does_not_make_the_page_grow_further, .gpu.frames_late = 2)
{
    start(h, AG_ATLAS_NO_GUTTER);
    host_frames(h, 3);
    for (int i = 0; i < 60; i++)
        host_add(h, 32, 32, 0);
    host_frames(h, 40);
    assert_int_equal(only_page(h).width * only_page(h).height, 256 * 256);
    assert_int_equal(mock_get_stats(h->mock).pages_created, 1);
}

static void count_bytes(void *user, const ag_op *op)
{
    if (op->kind == AG_OP_COPY)
        *(uint64_t *)user += UINT64_C(4) * op->region.width * op->region.height;
}

HOST_TEST(without_threads_a_page_in_memory_is_copied_a_slice_in_each_frame)
{
    uint64_t bytes = 0, all = 0;
    h->options.gpu =
        (mock_desc){.concurrent = true, .no_texels = true, .on_op = count_bytes, .user = &bytes};
    HOST_START(h, .flags = AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_NO_COMPACTION, .page_width = 4096);
    for (int frame = 0; frame < 400; frame++, all += bytes) {
        bytes = 0;
        for (int i = 0; i < 20; i++)
            host_add(h, 30, 30, 0);
        host_frames(h, 1);
        assert_true(bytes <= 1 << 20);
    }
    assert_true(all > 16 << 20);
    host_stop(h);
}
