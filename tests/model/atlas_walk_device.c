/* The walk's GPU: batches that finish late, fail or are dropped; frames in flight; device loss. */
#include "atlas_walk.h"

static bool injects(atlas_walk *walk, ag_status fault, uint32_t percent)
{
    return (walk->faults & ONLY(fault)) && rng_chance(&walk->random, percent);
}

static mock_action draw_action(atlas_walk *walk)
{
    static const mock_action actions[] = {MOCK_FINISH, MOCK_FINISH, MOCK_ORDER, MOCK_HOLD};
    return actions[rng_below(&walk->random, COUNT_OF(actions))];
}

void walk_take_batches(atlas_walk *walk)
{
    mock_action action = draw_action(walk);
    narrate("take batches, with action %d", action);
    mock_take(walk->mock, action);
}

/* From here until it has recovered, the pages may hold anything. */
static void lose_device(atlas_walk *walk)
{
    narrate("lose the device");
    walk->model.device_lost = true;
    for (walk_frame *frame = walk->frames; frame < walk->frames + WALK_FRAMES; frame++) {
        if (frame->drawing)
            mock_frame_end(walk->mock, frame->drawing);
        frame->drawing = NULL;
    }
}

void walk_settle_batch(atlas_walk *walk)
{
    mock_batch batches[64];
    size_t count = mock_unfinished(walk->mock, batches, COUNT_OF(batches));
    if (!count)
        return;
    bool any_ordered = count > COUNT_OF(batches);
    count = any_ordered ? COUNT_OF(batches) : count;
    for (size_t i = 0; i < count; i++)
        any_ordered |= batches[i].ordered;

    const mock_batch *batch =
        &batches[rng_chance(&walk->random, 50) ? 0 : rng_below(&walk->random, count)];
    mock_action action = rng_chance(&walk->random, 12) ? MOCK_CANCEL : draw_action(walk);
    if (batch->ordered ? injects(walk, AG_DEVICE_LOST, 3) : injects(walk, AG_COPY_FAILED, 20))
        action = MOCK_FAIL;
    narrate("batch %" PRIu64 " (%u creates, %u destroys, %u uploads, %u copies): action %d",
            batch->id, batch->creates, batch->destroys, batch->uploads, batch->copies, action);
    /* Or the mock would fail the earlier ones that use the page, which may be ordered. */
    for (const mock_batch *earlier = batches;
         action == MOCK_FAIL && batch->destroys && earlier < batch; earlier++)
        mock_settle(walk->mock, earlier->id, MOCK_FINISH);
    if (action == MOCK_FAIL && batch->ordered)
        lose_device(walk);
    else if (action == MOCK_FAIL)
        walk->model.changes_at_last_fault = walk->model.change_count;
    /* A host that cancels an ordered batch must run it again before it draws. */
    if (mock_settle(walk->mock, batch->id, action) && action == MOCK_CANCEL && any_ordered)
        mock_take(walk->mock, MOCK_ORDER);
}

void walk_pass_fence(atlas_walk *walk)
{
    narrate("finish every batch");
    mock_settle_all(walk->mock, MOCK_FINISH);
}

static bool anything_holds_changes_up(const atlas_walk *walk)
{
    const atlas_model *model = &walk->model;
    for (const known_change *c = model->changes; c < model->changes + model->change_count; c++)
        if (c->outcome == AG_PENDING &&
            change_has_flag(c, AG_SPRITE_WAIT_FOR_ROOM | AG_SPRITE_MAY_BE_LATE))
            return true;
    return model_grows(model) || walk->host->options.gpu.no_drain ||
           step_lacked_memory(walk->series) || mock_unfinished(walk->mock, NULL, 0);
}

static void flush_with(atlas_walk *walk, mock_action action)
{
    mock_set_on_drain(walk->mock, action);
    ag_miss misses[6];
    ag_miss *list = rng_chance(&walk->random, 70) ? misses : NULL;
    size_t capacity = rng_below(&walk->random, COUNT_OF(misses) + 1), count = capacity;
    ag_serial last = walk->last_serial;
    narrate("flush, with action %d and room for %d", action, list ? (int)capacity : -1);
    ag_status status = ag_atlas_flush(walk->atlas, list, &count);
    narrate("flush: %s", ag_status_text(status));
    model_check_flush(&walk->model, last, status, list, count, capacity);
    REQUIRE(status != AG_PENDING || anything_holds_changes_up(walk));
}

void walk_flush(atlas_walk *walk)
{
    flush_with(walk, draw_action(walk));
}

static void begin_frame(atlas_walk *walk, walk_frame *frame)
{
    frame->snapshot = ag_snapshot_acquire(ag_atlas_mapping(walk->atlas));
    narrate("draw epoch %" PRIu64, ag_snapshot_epoch(frame->snapshot));
    frame->shown = walk->model.shown;
    if (walk->model.device_lost)
        return;
    frame->drawing = mock_frame_begin(walk->mock, frame->snapshot);
    host_check_regions(walk->host, frame->snapshot);
}

static void end_frame(atlas_walk *walk, walk_frame *frame)
{
    narrate("release epoch %" PRIu64, ag_snapshot_epoch(frame->snapshot));
    expect(walk->series, "destroy", ag_atlas_destroy(walk->atlas), ONLY(AG_BUSY));
    check_held_snapshot(frame->snapshot, &frame->shown, &walk->follower);
    if (frame->drawing) {
        host_check_regions(walk->host, frame->snapshot);
        mock_frame_end(walk->mock, frame->drawing);
    }
    ag_snapshot_release(frame->snapshot);
    frame->snapshot = NULL;
    frame->drawing = NULL;
    walk->step_wanted = true;
}

void walk_turn_frame(atlas_walk *walk)
{
    walk_frame *frame = &walk->frames[rng_below(&walk->random, WALK_FRAMES)];
    (frame->snapshot ? end_frame : begin_frame)(walk, frame);
}

void walk_end_frames(atlas_walk *walk)
{
    for (walk_frame *frame = walk->frames; frame < walk->frames + WALK_FRAMES; frame++)
        if (frame->snapshot)
            end_frame(walk, frame);
}

void walk_check_lost(atlas_walk *walk)
{
    ag_sprite listed[SCENE_SPRITES];
    size_t count = ag_atlas_list_lost(walk->atlas, listed, COUNT_OF(listed)), found = 0;
    REQUIRE(count <= COUNT_OF(listed));
    for (size_t i = 0; i < walk->model.sprite_count; i++) {
        const known_sprite *sprite = &walk->model.sprites[i];
        size_t times = 0;
        for (size_t at = 0; at < count; at++)
            times += listed[at].bits == sprite->sprite.bits;
        REQUIRE_EQUAL(times, model_sprite_status(&walk->model, sprite) == ONLY(AG_DEVICE_LOST));
        found += times;
    }
    REQUIRE_EQUAL(found, count);
}

void walk_notice_hiding(atlas_walk *walk)
{
    ag_sprite_info any;
    if (walk->model.device_lost &&
        !ag_snapshot_changes(newest_snapshot(walk->host->mapping), 0, &(uint32_t){0}, &any, 1))
        model_hide_lost(&walk->model);
}

void walk_recover(atlas_walk *walk)
{
    status_set refusals = walk->model.device_lost ? 0 : ONLY(AG_BAD_ARGUMENT);
    bool busy = mock_unfinished(walk->mock, NULL, 0);
    for (size_t i = 0; i < WALK_FRAMES; i++)
        busy |= walk->frames[i].snapshot != NULL;
    refusals |= busy ? ONLY(AG_BUSY) : 0;
    ag_status status = ag_atlas_recover(walk->atlas, mock_seam(walk->mock));
    walk_notice_hiding(walk);
    if (walk_succeeded(walk, ATLAS_RECOVER, status, refusals, 0)) {
        REQUIRE(walk->model.loss_announced && !walk->model.shown.count && !walk->model.page_count);
        walk->model.device_lost = walk->model.loss_announced = false;
    }
}

void walk_disturb_device(atlas_walk *walk)
{
    if (walk->model.device_lost) {
        if (rng_chance(&walk->random, 80))
            walk_end_frames(walk);
        if (rng_chance(&walk->random, 80))
            mock_settle_all(walk->mock, rng_chance(&walk->random, 50) ? MOCK_FAIL : MOCK_FINISH);
        walk_recover(walk);
    } else if (injects(walk, AG_DEVICE_LOST, 10)) {
        lose_device(walk);
        mock_lose_device(walk->mock);
    } else if (injects(walk, AG_COPY_FAILED, 50)) {
        narrate("the next page fails");
        mock_fail_page_creations(walk->mock, 1);
        walk->model.changes_at_last_fault = SIZE_MAX;
        /* The mock fails a creation only as it settles it, so this one must not be held. */
        flush_with(walk, rng_chance(&walk->random, 50) ? MOCK_FINISH : MOCK_ORDER);
        walk->model.changes_at_last_fault = walk->model.change_count;
        mock_fail_page_creations(walk->mock, 0);
    } else if (rng_chance(&walk->random, 10)) {
        walk_recover(walk);
    }
}
