/* The host's life, and what it sees. */
#include "support/host.h"

#include "api/validate.h"

static void keep_event(void *user, const ag_event *event)
{
    host *h = user;
    if (h->event_count < HOST_EVENTS)
        h->events[h->event_count++] = *event;
}

static void keep_line(void *user, const char *line, size_t length)
{
    host *h = user;
    size_t used = strlen(h->trace);
    if (length < sizeof h->trace - used)
        memcpy(h->trace + used, line, length + 1);
}

host *host_create(host_options options)
{
    host *h = must_allocate(1, sizeof *h);
    h->options = options;
    return h;
}

void host_destroy(host *h)
{
    host_stop(h);
    free(h->events);
    free(h);
}

void host_prepare(host *h, ag_atlas_desc desc)
{
    host_stop(h);
    counting_allocator_init(&h->allocator);
    h->event_count = h->frame_count = 0;
    h->trace[0] = '\0';
    desc.struct_size = sizeof desc;
    desc.flags |= h->options.threads ? 0 : AG_ATLAS_NO_THREADS;
    if (!desc.allocator && !h->options.plain_allocator)
        desc.allocator = &h->allocator.hooks;
    if (!desc.backend && !h->options.cpu) {
        h->mock = mock_create(&h->options.gpu);
        desc.backend = mock_seam(h->mock);
    }
    if (h->options.keeps_history) {
        h->events = must_grow(h->events, HOST_EVENTS, HOST_EVENTS, sizeof *h->events);
        desc.user = h;
        desc.observe = keep_event;
        desc.record = keep_line;
    }
    h->desc = desc;
}

ag_status host_try_start(host *h)
{
    if (!h->desc.backend) {
        ag_status status = ag_cpu_create(
            h->page_allocator ? &h->page_allocator->hooks : h->desc.allocator, &h->cpu);
        if (status != AG_OK)
            return status;
        h->desc.backend = ag_cpu_backend(h->cpu);
    }
    ag_status status = ag_atlas_create(&h->desc, &h->atlas);
    h->mapping = status == AG_OK ? ag_atlas_mapping(h->atlas) : NULL;
    return status;
}

void host_start(host *h, ag_atlas_desc desc)
{
    host_prepare(h, desc);
    REQUIRE_OK(host_try_start(h));
}

void host_start_tiny(host *h, uint32_t flags)
{
    HOST_START(h, .flags = flags | AG_ATLAS_NO_GUTTER, .page_width = 64, .max_pages = 1);
}

void host_stop(host *h)
{
    host_release_frames(h);
    if (h->mock && !h->options.gpu.own_drain)
        mock_settle_all(h->mock, MOCK_FINISH);
    if (h->atlas && h->mock && !mock_is_lost(h->mock)) {
        const ag_snapshot *last = ag_snapshot_acquire(h->mapping);
        host_check_texels(h, last);
        ag_snapshot_release(last);
    }
    REQUIRE_OK(ag_atlas_destroy(h->atlas));
    REQUIRE_OK(ag_cpu_destroy(h->cpu));
    char hazard[256];
    snprintf(hazard, sizeof hazard, "%s", h->mock ? mock_first_hazard(h->mock) : "");
    mock_destroy(h->mock);
    h->atlas = NULL;
    h->cpu = NULL;
    h->mock = NULL;
    REQUIRE_THAT(!*hazard, "%s", hazard);
    REQUIRE_THAT(!h->images_lent, "pixels were not released exactly once");
    REQUIRE(counting_allocator_is_clean(&h->allocator));
}

void host_validate(const host *h)
{
    if (h->mock)
        REQUIRE_THAT(!*mock_first_hazard(h->mock), "%s", mock_first_hazard(h->mock));
    host_stats(h);
    const char *broken = ag_atlas_validate(h->atlas);
    REQUIRE_THAT(!broken, "%s", broken);
}

ag_location host_locate(const host *h, ag_sprite sprite)
{
    return locate(h->mapping, sprite);
}

bool host_shows(const host *h, ag_sprite sprite)
{
    return host_locate(h, sprite).flags & AG_LOCATION_VISIBLE;
}

page_view host_page(const host *h, const ag_location *location)
{
    return h->mock ? mock_page(h->mock, location->page_id)
                   : page_view_of_cpu(h->cpu, h->desc.format, location->page_index);
}

static size_t count_wrong(const host *h, const ag_location *location)
{
    page_view page = host_page(h, location);
    return image_count_wrong(&page, location);
}

bool host_draws(const host *h, const ag_snapshot *snapshot, ag_sprite sprite, uint64_t name)
{
    const ag_snapshot *newest = snapshot ? NULL : ag_snapshot_acquire(h->mapping);
    ag_location at;
    bool draws = ag_snapshot_lookup(snapshot ? snapshot : newest, sprite, &at) == AG_OK &&
                 at.user_data == name && !count_wrong(h, &at);
    ag_snapshot_release(newest);
    return draws;
}

void host_check_texels(const host *h, const ag_snapshot *snapshot)
{
    if (h->options.own_pixels || h->options.gpu.no_texels)
        return;
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each);)
        REQUIRE_EQUAL(count_wrong(h, &each.info->location), 0);
}

size_t host_check_regions(const host *h, const ag_snapshot *snapshot)
{
    const ag_snapshot *newest = snapshot ? NULL : ag_snapshot_acquire(h->mapping);
    size_t count = 0;
    for (slot_list each = {.snapshot = snapshot ? snapshot : newest}; next_slot(&each); count++) {
        if (!each.info->location.page_id)
            continue;
        page_view page = host_page(h, &each.info->location);
        REQUIRE_EQUAL(each.info->location.levels, page.levels);
        REQUIRE_EQUAL(image_count_wrong_in_region(&page, each.info), 0);
    }
    ag_snapshot_release(newest);
    return count;
}

ag_status host_outcome(const host *h, ag_serial serial)
{
    return ag_atlas_wait(h->atlas, serial, 0);
}

ag_status host_wait(const host *h, ag_serial serial)
{
    return ag_atlas_wait(h->atlas, serial, HANG_NS);
}

ag_atlas_stats host_stats(const host *h)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    REQUIRE_OK(ag_atlas_get_stats(h->atlas, &stats));
    REQUIRE(stats.free_area <= stats.total_area);
    REQUIRE_EQUAL(stats.live_area + stats.reserved_area + stats.waiting_area + stats.free_area,
                  stats.total_area);
    return stats;
}
