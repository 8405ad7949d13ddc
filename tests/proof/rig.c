#include "rig.h"

#include "support/image.h"

typedef struct loan {
    rig *lender;
    ag_sprite_desc *image;
} loan;

void rig_prepare(rig *r, ag_atlas_desc desc, const mock_desc *backend)
{
    memset(r, 0, sizeof *r);
    counting_allocator_init(&r->allocator);
    r->desc = desc;
    r->desc.struct_size = sizeof desc;
    r->desc.format = AG_FORMAT_R8;
    r->desc.allocator = &r->allocator.hooks;
    if (backend) {
        r->mock = mock_create(backend);
        r->desc.backend = mock_seam(r->mock);
    }
}

ag_status rig_try_create(rig *r)
{
    if (!r->desc.backend) {
        ag_status status = ag_cpu_create(&r->allocator.hooks, &r->cpu);
        if (status != AG_OK)
            return status;
        r->desc.backend = ag_cpu_backend(r->cpu);
    }
    return ag_atlas_create(&r->desc, &r->atlas);
}

void rig_start(rig *r, ag_atlas_desc desc, const mock_desc *backend)
{
    rig_prepare(r, desc, backend);
    REQUIRE_OK(rig_try_create(r));
}

void rig_finish(rig *r)
{
    if (r->mock)
        mock_settle_all(r->mock, MOCK_FINISH);
    REQUIRE_OK(ag_atlas_destroy(r->atlas));
    REQUIRE_OK(ag_cpu_destroy(r->cpu));
    if (r->mock)
        REQUIRE_EQUAL(mock_get_stats(r->mock).hazards, 0);
    mock_destroy(r->mock);
    REQUIRE_EQUAL(r->images_out, 0);
    REQUIRE(counting_allocator_is_clean(&r->allocator));
}

static void end_loan(void *user)
{
    loan *ended = user;
    ended->lender->images_out--;
    image_free(ended->image);
    free(ended);
}

ag_status rig_put(rig *r, picture image, ag_sprite *sprite, ag_serial *serial)
{
    loan *lent = must_allocate(1, sizeof *lent);
    *lent = (loan){r, image_create(AG_FORMAT_R8, 1, image.side, image.side, image.name)};
    r->images_out++;
    ag_sprite_desc desc = *lent->image;
    desc.flags = image.flags | AG_SPRITE_BORROW_PIXELS;
    desc.timeout_ns = image.timeout_ns;
    desc.key = &image.name;
    desc.key_size = image.keyed ? sizeof image.name : 0;
    desc.release = end_loan;
    desc.release_user = lent;
    ag_status status = sprite->bits ? ag_atlas_update(r->atlas, *sprite, &desc, serial)
                                    : ag_atlas_add(r->atlas, &desc, sprite, serial);
    if (status != AG_OK)
        end_loan(lent);
    return status;
}

ag_sprite rig_show(rig *r, picture image)
{
    ag_sprite sprite = {0};
    REQUIRE_OK(rig_put(r, image, &sprite, NULL));
    REQUIRE_OK(ag_atlas_flush(r->atlas, NULL, NULL));
    return sprite;
}

ag_atlas_stats rig_stats(rig *r)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    REQUIRE_OK(ag_atlas_get_stats(r->atlas, &stats));
    REQUIRE_EQUAL(stats.live_area + stats.reserved_area + stats.waiting_area + stats.free_area,
                  stats.total_area);
    return stats;
}

bool rig_draws(rig *r, const ag_snapshot *snapshot, ag_sprite sprite, uint64_t name)
{
    ag_location location;
    if (ag_snapshot_lookup(snapshot, sprite, &location) != AG_OK || location.user_data != name)
        return false;
    page_view page = r->mock ? mock_page(r->mock, location.page_id)
                             : page_view_of_cpu(r->cpu, AG_FORMAT_R8, location.page_index);
    return image_count_wrong(&page, &location) == 0;
}

bool rig_draws_now(rig *r, ag_sprite sprite, uint64_t name)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(r->atlas));
    bool draws = rig_draws(r, snapshot, sprite, name);
    ag_snapshot_release(snapshot);
    return draws;
}
