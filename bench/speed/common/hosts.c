#include "common/hosts.h"

enum { BLANK_SIDE = 256, FLUSH_EVERY = 1024, POLL_NS = 100000, PAUSE_NS = 250000 };

host *start_renderer(bool threads, mock_desc gpu, ag_atlas_desc desc)
{
    /* The host counts the frame that is being made among those in flight. */
    gpu.frames_late = FRAMES_IN_FLIGHT + 1;
    gpu.no_texels = true;
    host *h = host_create((host_options){.gpu = gpu,
                                         .threads = threads,
                                         .frames_in_flight = FRAMES_IN_FLIGHT + 1,
                                         .plain_allocator = true});
    host_start(h, desc);
    return h;
}

void draw_frame(host *h)
{
    REQUIRE_ONE_OF(host_flush(h), ONLY(AG_OK) | ONLY(AG_PENDING));
    host_draw(h);
}

void end_frame(host *h)
{
    host_begin_frame(h);
    if (!h->options.threads)
        REQUIRE_OK(ag_atlas_step(h->atlas));
}

void pause_between_frames(const settings *run)
{
    if (!run->quick)
        sleep_until(now_ns() + PAUSE_NS);
}

host *start_threaded(bool cpu, uint32_t thread_flags, ag_atlas_desc desc)
{
    ag_threads_desc threads = {.struct_size = sizeof threads,
                               .flags = thread_flags | (cpu ? 0 : AG_THREADS_NO_WORKERS),
                               .workers = cpu,
                               .allocator = desc.allocator};
    REQUIRE_OK(ag_threads_create(&threads, &desc.threads));
    host *h = host_create((host_options){
        .gpu.no_texels = true, .cpu = cpu, .threads = true, .plain_allocator = true});
    host_start(h, desc);
    return h;
}

void stop_threaded(host *h)
{
    ag_threads *threads = h->desc.threads;
    host_destroy(h);
    REQUIRE_OK(ag_threads_destroy(threads));
}

void add_squares(host *h, uint32_t side, ag_sprite *sprites, size_t count)
{
    ag_sprite_desc desc = borrowed(blank_sprite(side, side));
    for (size_t i = 1; i <= count; i++) {
        REQUIRE_OK(ag_atlas_add(h->atlas, &desc, &sprites[i - 1], NULL));
        if (i % FLUSH_EVERY == 0 || i == count)
            REQUIRE_OK(host_flush(h));
    }
}

void remove_random(host *h, ag_sprite *sprites, size_t count, size_t removed)
{
    for (size_t left = count; left > count - removed; left--) {
        ag_sprite *chosen = &sprites[rng_below(&h->random, (uint32_t)left)];
        host_remove(h, *chosen);
        *chosen = sprites[left - 1];
    }
    settle(h);
}

void settle(host *h)
{
    for (uint64_t start = now_ns();; sleep_until(now_ns() + POLL_NS)) {
        REQUIRE_OK(host_flush(h));
        ag_atlas_stats stats = host_stats(h);
        if (!stats.waiting_for && !stats.waiting_area && !stats.reserved_area)
            return;
        REQUIRE_THAT(now_ns() - start < HANG_NS, "the atlas does not settle");
    }
}

ag_sprite_desc blank_sprite(uint32_t width, uint32_t height)
{
    static const uint32_t blank[BLANK_SIDE * BLANK_SIDE];
    return (ag_sprite_desc){
        .struct_size = sizeof(ag_sprite_desc), .width = width, .height = height, .pixels = blank};
}

ag_sprite_desc random_glyph(rng *random)
{
    uint32_t width = rng_between(random, 8, 24);
    return blank_sprite(width, rng_between(random, 8, 24));
}

ag_sprite_desc borrowed(ag_sprite_desc desc)
{
    desc.flags |= AG_SPRITE_BORROW_PIXELS;
    desc.timeout_ns = AG_FOREVER;
    return desc;
}
