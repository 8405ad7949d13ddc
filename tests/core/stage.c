#include "stage.h"

int stage_set_up(void **state)
{
    atlas_stage *made = test_calloc(1, sizeof *made);
    counting_allocator_init(&made->allocator);
    made->mock = mock_create(NULL);
    made->desc = (ag_atlas_desc){.struct_size = sizeof made->desc,
                                 .flags = AG_ATLAS_NO_THREADS | AG_ATLAS_NO_GUTTER,
                                 .backend = mock_seam(made->mock),
                                 .page_width = 64,
                                 .allocator = &made->allocator.hooks};
    *state = made;
    return 0;
}

int stage_tear_down(void **state)
{
    atlas_stage *done = *state;
    size_t faults = 0;
    if (done->atlas) {
        mock_settle_all(done->mock, MOCK_FINISH);
        const ag_snapshot *last = ag_snapshot_acquire(ag_atlas_mapping(done->atlas));
        faults = mock_count_wrong(done->mock, last);
        ag_snapshot_release(last);
    }
    faults += ag_atlas_destroy(done->atlas) != AG_OK;
    faults += mock_get_stats(done->mock).hazards + !counting_allocator_is_clean(&done->allocator);
    mock_destroy(done->mock);
    test_free(done);
    return faults != 0;
}

ag_atlas *stage_open(atlas_stage *stage)
{
    assert_ok(ag_atlas_create(&stage->desc, &stage->atlas));
    return stage->atlas;
}

static change submit(atlas_stage *stage, ag_sprite sprite, uint32_t width, uint32_t height,
                     uint32_t flags)
{
    change made = {.image = image_name(++stage->images, 0)};
    ag_sprite_desc *desc = image_create(AG_FORMAT_RGBA8, 1, width, height, made.image);
    desc->flags = flags;
    ag_change asked = {sprite, desc};
    made.status = ag_atlas_apply(stage->atlas, &asked, 1, &made.serial);
    made.sprite = asked.sprite;
    image_free(desc);
    return made;
}

change stage_add(atlas_stage *stage, uint32_t width, uint32_t height, uint32_t flags)
{
    return submit(stage, (ag_sprite){0}, width, height, flags);
}

change stage_update(atlas_stage *stage, ag_sprite sprite, uint32_t width, uint32_t height)
{
    return submit(stage, sprite, width, height, 0);
}

ag_sprite stage_show(atlas_stage *stage, uint32_t width, uint32_t height)
{
    change added = stage_add(stage, width, height, 0);
    assert_ok(added.status);
    assert_ok(ag_atlas_flush(stage->atlas, NULL, NULL));
    return added.sprite;
}

ag_status stage_outcome(const atlas_stage *stage, change made)
{
    return made.status == AG_OK ? ag_atlas_wait(stage->atlas, made.serial, 0) : made.status;
}

ag_location stage_locate(const atlas_stage *stage, ag_sprite sprite)
{
    ag_location location;
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(stage->atlas));
    ag_snapshot_lookup(snapshot, sprite, &location);
    ag_snapshot_release(snapshot);
    return location;
}

ag_atlas_stats stage_stats(const atlas_stage *stage)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    assert_ok(ag_atlas_get_stats(stage->atlas, &stats));
    return stats;
}
