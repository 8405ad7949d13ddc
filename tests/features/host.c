#include "host.h"

#include "support/must_allocate.h"

#include <string.h>

static void observe(void *user, const ag_event *event)
{
    host *h = user;
    if (h->event_count < HOST_EVENTS)
        h->events[h->event_count++] = *event;
}

static void record(void *user, const char *line, size_t length)
{
    host *h = user;
    if (length < sizeof h->trace - h->trace_length) {
        memcpy(h->trace + h->trace_length, line, length + 1);
        h->trace_length += length;
    }
}

static void end_frame(host *h, frame *old)
{
    if (!old->snapshot)
        return;
    mock_frame_end(h->mock, old->drawing);
    ag_snapshot_release(old->snapshot);
    *old = (frame){0};
}

static void stop(host *h)
{
    if (!h->atlas)
        return;
    for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        end_frame(h, &h->frames[i]);
    mock_settle_all(h->mock, MOCK_FINISH);
    assert_ok(ag_atlas_destroy(h->atlas));
    h->atlas = NULL;
    assert_string_equal(mock_first_hazard(h->mock), "");
    mock_destroy(h->mock);
    assert_true(counting_allocator_is_clean(&h->allocator));
}

int host_setup(void **state)
{
    *state = must_allocate(1, sizeof(host));
    return 0;
}

int host_teardown(void **state)
{
    stop(*state);
    free(*state);
    return 0;
}

void host_start(host *h, ag_atlas_desc desc)
{
    stop(h);
    counting_allocator_init(&h->allocator);
    h->mock = mock_create(&h->mock_desc);
    h->event_count = h->trace_length = h->frame_count = 0;
    desc.struct_size = sizeof desc;
    desc.flags |= AG_ATLAS_NO_THREADS;
    desc.backend = mock_seam(h->mock);
    desc.allocator = &h->allocator.hooks;
    desc.user = h;
    desc.observe = observe;
    desc.record = record;
    h->desc = desc;
    assert_ok(ag_atlas_create(&desc, &h->atlas));
}

void host_start_tiny(host *h, uint32_t flags)
{
    host_start(
        h, (ag_atlas_desc){.flags = flags | AG_ATLAS_NO_GUTTER, .page_width = 64, .max_pages = 1});
}

ag_sprite_desc *host_image(host *h, uint32_t width, uint32_t height, uint32_t flags)
{
    ag_sprite_desc *desc =
        image_create(h->desc.format, h->desc.levels, width, height, image_name(++h->identities, 0));
    desc->flags = flags;
    return desc;
}

ag_sprite host_add_keyed(host *h, const char *key, uint32_t width, uint32_t height, uint32_t flags)
{
    ag_sprite_desc *desc = host_image(h, width, height, flags);
    desc->key = key;
    desc->key_size = key ? strlen(key) : 0;
    ag_sprite sprite;
    assert_ok(ag_atlas_add(h->atlas, desc, &sprite, &h->serial));
    image_free(desc);
    return sprite;
}

ag_sprite host_add(host *h, uint32_t width, uint32_t height, uint32_t flags)
{
    return host_add_keyed(h, NULL, width, height, flags);
}

void host_update(host *h, ag_sprite sprite, uint32_t width, uint32_t height, uint64_t name)
{
    ag_sprite_desc *desc = image_create(h->desc.format, h->desc.levels, width, height, name);
    assert_ok(ag_atlas_update(h->atlas, sprite, desc, &h->serial));
    image_free(desc);
}

void host_remove(host *h, ag_sprite sprite)
{
    assert_ok(ag_atlas_remove(h->atlas, sprite, &h->serial));
}

void host_pump(host *h)
{
    do
        assert_ok(ag_atlas_step(h->atlas));
    while (mock_take(h->mock, h->mock_desc.on_drain));
}

ag_status host_frame(host *h)
{
    frame *next = &h->frames[h->frame_count++ % FRAMES_IN_FLIGHT];
    end_frame(h, next);
    assert_ok(ag_atlas_reclaim(h->atlas));
    ag_status flushed = ag_atlas_flush(h->atlas, NULL, NULL);
    host_pump(h);
    next->snapshot = ag_snapshot_acquire(ag_atlas_mapping(h->atlas));
    next->drawing = mock_frame_begin(h->mock, next->snapshot);
    if (!h->own_pixels)
        assert_int_equal(mock_count_wrong(h->mock, next->snapshot), 0);
    ag_atlas_tick(h->atlas);
    return flushed;
}

void host_frames(host *h, uint32_t count)
{
    while (count--)
        assert_ok(host_frame(h));
}

const ag_snapshot *host_drawn(const host *h)
{
    return h->frames[(h->frame_count - 1) % FRAMES_IN_FLIGHT].snapshot;
}

void host_end_frames(host *h)
{
    for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        end_frame(h, &h->frames[i]);
    host_pump(h);
    assert_ok(ag_atlas_reclaim(h->atlas));
    host_pump(h);
}

void host_compact(host *h)
{
    assert_ok(ag_atlas_compact(h->atlas, &h->serial));
    for (int round = 0; round < 1000 && host_outcome(h, h->serial) == AG_PENDING; round++)
        host_end_frames(h);
    assert_ok(host_outcome(h, h->serial));
    host_end_frames(h);
}

size_t host_thin_out(host *h, ag_sprite *sprites, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % 4 == 0)
            sprites[kept++] = sprites[i];
        else
            host_remove(h, sprites[i]);
    }
    return kept;
}

size_t host_fragment(host *h, ag_sprite *sprites, size_t count, uint32_t largest, uint32_t flags)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t width = rng_between(&h->random, largest / 4, largest);
        sprites[i] = host_add(h, width, rng_between(&h->random, largest / 4, largest), flags);
    }
    host_frames(h, 1);
    return host_thin_out(h, sprites, count);
}

ag_location host_locate(const host *h, ag_sprite sprite)
{
    ag_location location;
    const ag_snapshot *snapshot = ag_read_begin(ag_atlas_mapping(h->atlas));
    ag_snapshot_lookup(snapshot, sprite, &location);
    ag_read_end(snapshot);
    return location;
}

bool host_shows(const host *h, ag_sprite sprite)
{
    return host_locate(h, sprite).flags & AG_LOCATION_VISIBLE;
}

size_t list_sprites(const ag_snapshot *snapshot, ag_sprite_info *sprites)
{
    uint32_t cursor = 0;
    size_t count = 0, written;
    while ((written =
                ag_snapshot_changes(snapshot, 0, &cursor, sprites + count, HOST_SPRITES - count))) {
        count += written;
        assert_true(count < HOST_SPRITES);
    }
    return count;
}

bool same_place(ag_location a, ag_location b)
{
    return a.page_id == b.page_id && !memcmp(&a.rect, &b.rect, sizeof a.rect);
}

ag_status host_outcome(const host *h, ag_serial serial)
{
    return ag_atlas_wait(h->atlas, serial, 0);
}

ag_atlas_stats host_stats(const host *h)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    assert_ok(ag_atlas_get_stats(h->atlas, &stats));
    assert_int_equal(stats.live_area + stats.reserved_area + stats.waiting_area + stats.free_area,
                     stats.total_area);
    return stats;
}

size_t host_count_events(const host *h, ag_event_kind kind)
{
    size_t count = 0;
    assert_true(h->event_count < HOST_EVENTS);
    for (size_t i = 0; i < h->event_count; i++)
        count += h->events[i].kind == kind;
    return count;
}
