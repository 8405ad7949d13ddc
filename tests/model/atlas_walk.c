#include "atlas_walk.h"

enum { QUIET_FRAMES = 40 };
/* For a change that waits for room the layout may move eight times the cap, a sprite a frame. */
enum { MOST_FRAMES_TO_REST = 4000 };

bool walk_succeeded(atlas_walk *walk, unsigned call, ag_status status, status_set refusals,
                    status_set allowed)
{
    static const char *const names[] = {"create", "add",     "update", "remove", "apply",
                                        "pin",    "compact", "owner",  "recover"};
    return succeeded(walk->series, call, names[call], status, refusals, allowed);
}

static void observe(void *user, const ag_event *event)
{
    static const char *const kinds[] = {"",      "opened",  "closed",  "placed", "refused",
                                        "moved", "removed", "evicted", "done",   "device lost"};
    atlas_walk *walk = user;
    const ag_location *at = &event->location;
    narrate("    %s: serial %" PRIu64 ", sprite %" PRIx64 ", page %u (%u,%u %ux%u), %s",
            kinds[event->kind], event->serial, event->sprite.bits, at->page_id | event->page.id,
            at->rect.x, at->rect.y, at->rect.width | event->page.width,
            at->rect.height | event->page.height, ag_status_text(event->status));
    walk->model.lacked_memory = step_lacked_memory(walk->series);
    walk->queued = UINT64_MAX;
    walk_notice_hiding(walk);
    model_hear(&walk->model, event, ag_snapshot_epoch(newest_snapshot(walk->host->mapping)));

    walk->series->events[event->kind]++;
    if (event->kind == AG_EVENT_DONE) {
        walk->series->statuses[event->status]++;
        walk->series->out_of_memory[ATLAS_OWNER] += event->status == AG_OUT_OF_MEMORY;
    }
    if (walk->observer_calls && rng_chance(&walk->random, 10))
        walk_change_from_observer(walk, event);
}

static void wake(void *user)
{
    ((atlas_walk *)user)->step_wanted = true;
}

static void record(void *user, const char *line, size_t length)
{
    (void)user;
    REQUIRE(length && strlen(line) == length && strchr(line, '\n') == line + length - 1);
}

static void step(atlas_walk *walk)
{
    bool wanted = walk->step_wanted;
    uint64_t events = walk->model.events;
    walk->step_wanted = false;
    expect(walk->series, "step", ag_atlas_step(walk->atlas), ONLY(AG_OK));
    REQUIRE(wanted || walk->model.events == events);
}

static void tick(atlas_walk *walk)
{
    narrate("tick");
    ag_atlas_tick(walk->atlas);
    walk->model.frame++;
}

static void reclaim(atlas_walk *walk)
{
    expect(walk->series, "reclaim", ag_atlas_reclaim(walk->atlas), ONLY(AG_OK));
}

static void call_features(atlas_walk *walk)
{
    narrate("the features' own calls");
    walk->model.may_move |= features_call(&walk->features, walk->atlas, &walk->random);
}

static void wait_for_outcome(atlas_walk *walk)
{
    const atlas_model *model = &walk->model;
    if (!model->change_count)
        return;
    size_t among =
        model->change_count > 8 && rng_chance(&walk->random, 60) ? 8 : model->change_count;
    const known_change *change =
        &model->changes[model->change_count - 1 - rng_below(&walk->random, among)];
    uint64_t timeout = rng_chance(&walk->random, 30) ? AG_FOREVER : 0;
    narrate("  serial %" PRIu64 "%s", change->serial, timeout ? ", for ever" : "");
    ag_status status = ag_atlas_wait(walk->atlas, change->serial, timeout);
    expect(walk->series, "wait", status, ONLY(change->outcome));
}

void walk_check_status(atlas_walk *walk, known_sprite *sprite)
{
    ag_status status = ag_atlas_sprite_status(walk->atlas, sprite->sprite);
    if (status == AG_STALE_HANDLE && step_lacked_memory(walk->series) && sprite_is_usable(sprite))
        sprite->eviction_decided = sprite_is_idle(&walk->model, sprite);
    REQUIRE_ONE_OF(status, model_sprite_status(&walk->model, sprite));
}

static void check_everything(atlas_walk *walk)
{
    atlas_model *model = &walk->model;
    host_validate(walk->host);
    ag_atlas_stats stats = host_stats(walk->host);
    const ag_snapshot *snapshot = newest_snapshot(walk->host->mapping);
    scene listed;
    scene_read(&listed, snapshot);
    model_check_regions(model, &listed);
    require_snapshot_shows(snapshot, &model->shown);
    model_check_atlas_stats(model, &stats);
    REQUIRE_EQUAL(stats.memory_bytes, walk->host->allocator.live_bytes);
    REQUIRE((ptrdiff_t)walk->host->images_lent >= 0);
    walk->queued = stats.queued_changes;
    for (known_sprite *s = model->sprites; s < model->sprites + model->sprite_count; s++)
        walk_check_status(walk, s);
    if (walk->faults & ONLY(AG_DEVICE_LOST))
        walk_check_lost(walk);
}

static void take_step(atlas_walk *walk)
{
    static const struct {
        uint32_t percent;
        void (*call)(atlas_walk *walk);
    } calls[] = {{16, walk_add},         {5, walk_update},
                 {7, walk_remove},       {4, walk_apply},
                 {2, walk_pin},          {1, walk_compact},
                 {4, walk_use},          {13, step},
                 {6, walk_flush},        {7, tick},
                 {6, reclaim},           {1, call_features},
                 {2, wait_for_outcome},  {8, walk_take_batches},
                 {7, walk_settle_batch}, {3, walk_pass_fence},
                 {6, walk_turn_frame},   {2, walk_disturb_device}};
    CALL_ONE_OF(calls, walk);
    /* Nothing can say when there is memory again. */
    walk->step_wanted |= step_lacked_memory(walk->series);
    check_everything(walk);
}

/* Plays frames as a host should, stepping only when woken, until nothing happens any more. */
static void come_to_rest(atlas_walk *walk)
{
    for (unsigned frames = 0, quiet = 0; quiet < QUIET_FRAMES; frames++) {
        REQUIRE(frames < MOST_FRAMES_TO_REST);
        uint64_t events = walk->model.events;
        tick(walk);
        reclaim(walk);
        if (walk->step_wanted)
            step(walk);
        size_t batches = mock_settle_all(walk->mock, MOCK_FINISH);
        batches += mock_take(walk->mock, MOCK_FINISH);
        quiet = batches || walk->model.events != events ? 0 : quiet + 1;
    }
    step(walk);
    check_everything(walk);
}

/* At rest, only a change that waits for room may be pending, or one that is behind it, and
 * the first of them only if eviction cannot plainly help it. */
static void require_only_room_is_awaited(atlas_walk *walk)
{
    atlas_model *model = &walk->model;
    bool waiting = false;
    for (const known_change *c = model->changes; c < model->changes + model->change_count; c++) {
        if (!waiting && c->outcome == AG_PENDING)
            REQUIRE(!model_eviction_would_help(model, c));
        waiting |= c->outcome == AG_PENDING && change_waits_for_room(c);
        REQUIRE(c->outcome != AG_PENDING || (waiting && c->count));
    }
    ag_atlas_stats stats = host_stats(walk->host);
    REQUIRE_EQUAL(stats.waiting_for & ~AG_WAITING_FOR_TICK, waiting ? AG_WAITING_FOR_ROOM : 0);
    REQUIRE(stats.reserved_area == 0 && stats.waiting_area == 0);
    REQUIRE(!waiting || stats.live_area > 0);
}

static known_sprite *any_usable_sprite(atlas_model *model)
{
    for (size_t i = 0; i < model->sprite_count; i++)
        if (sprite_is_usable(&model->sprites[i]))
            return &model->sprites[i];
    return NULL;
}

static void require_everything_ends(atlas_walk *walk)
{
    narrate("---- winding down");
    come_to_rest(walk);
    if (walk->model.device_lost) {
        walk_recover(walk);
        come_to_rest(walk);
    }
    require_only_room_is_awaited(walk);
    walk_turn_frame(walk);
    walk_end_frames(walk);

    /* A remove that fails with its group brings its sprite back. */
    while (any_usable_sprite(&walk->model)) {
        for (known_sprite *sprite; (sprite = any_usable_sprite(&walk->model));)
            walk_remove_sprite(walk, sprite);
        come_to_rest(walk);
    }
    come_to_rest(walk);
    ag_atlas_stats stats = host_stats(walk->host);
    REQUIRE_EQUAL(stats.waiting_for, 0);
    REQUIRE_EQUAL(stats.sprites, 0);
    REQUIRE_EQUAL(stats.free_area, stats.total_area);
    REQUIRE(stats.queued_changes == 0 && stats.queued_bytes == 0 && stats.retired_bytes == 0);
    REQUIRE(stats.pages <= 1 && mock_get_stats(walk->mock).pages == stats.pages);
    REQUIRE_EQUAL(walk->host->images_lent, 0);
    require_only_room_is_awaited(walk);
}

static void use_atlas(atlas_walk *walk)
{
    for (unsigned number = 0; begin_step(walk->series, number, &walk->random); number++)
        take_step(walk);
    walk->observer_calls = false;
    walk_end_frames(walk);
    if (rng_chance(&walk->random, 80)) /* the others are destroyed with all they have */
        require_everything_ends(walk);
    if (mock_unfinished(walk->mock, NULL, 0))
        expect(walk->series, "destroy", ag_atlas_destroy(walk->atlas), ONLY(AG_BUSY));
    mock_settle_all(walk->mock, MOCK_FINISH);
}

/* Pages are a few sprites wide, so that they fill and fragment at once. */
static void choose_pages(atlas_walk *walk, ag_atlas_desc *desc)
{
    static const ag_format formats[] = {AG_FORMAT_R8,      AG_FORMAT_R8,  AG_FORMAT_RGBA8,
                                        AG_FORMAT_RGBA16F, AG_FORMAT_BC1, AG_FORMAT_ASTC_6X6};
    static const uint32_t levels[] = {1, 1, 1, 1, 1, 2, 2, 3};
    rng *random = &walk->random;
    desc->format = formats[rng_below(random, COUNT_OF(formats))];
    desc->levels = levels[rng_below(random, COUNT_OF(levels))];
    desc->gutter = rng_below(random, 3);
    desc->flags = desc->gutter ? 0 : AG_ATLAS_NO_GUTTER;

    uint32_t cell = model_cell(&walk->model), across = rng_between(random, 16, 36);
    desc->page_width = across * cell;
    desc->page_height =
        rng_chance(random, 60) ? desc->page_width : rng_between(random, 12, 36) * cell;
    desc->max_pages = rng_between(random, 1, 4);
    walk->longest_side = across * cell / (rng_chance(random, 8) ? 1 : rng_between(random, 3, 6));
}

static void choose_host(atlas_walk *walk, mock_desc *gpu)
{
    rng *random = &walk->random;
    gpu->copy_mode = (ag_copy_mode)rng_below(random, 3);
    gpu->batch_bytes = rng_chance(random, 50) ? rng_between(random, 1, 600) : 0;
    gpu->in_order = rng_chance(random, 50);
    gpu->no_drain = rng_chance(random, 10);
    walk->faults = rng_chance(random, 50) ? ONLY(AG_COPY_FAILED) : 0;
    walk->faults |= rng_chance(random, 30) ? ONLY(AG_DEVICE_LOST) : 0;
    walk->keys = rng_chance(random, 40) ? 3 : WALK_KEYS;
    walk->keyed_percent = rng_between(random, 10, 80);
    walk->most_sprites = rng_between(random, 6, 60);
    walk->observer_calls = rng_chance(random, 25);
}

void walk_atlas(walk_series *series)
{
    atlas_walk *walk = must_allocate(1, sizeof *walk);
    walk->random = (rng){rng_mix(series->seed)};
    walk->series = series;
    walk->features = features_draw(&walk->random, series->seed % feature_count);
    host *h = walk->host = host_create((host_options){0});
    ag_atlas_desc *desc = &walk->model.desc;
    *desc = (ag_atlas_desc){
        .user = walk, .observe = observe, .wake = wake, .record = series->seed % 2 ? record : NULL};
    choose_pages(walk, desc);
    choose_host(walk, &h->options.gpu);
    features_configure(&walk->features, desc, &walk->random);
    walk->model.may_move = !(desc->flags & AG_ATLAS_NO_COMPACTION);
    narrate("flags %#x, format %d, %u levels, gutter %u, %u pages of %ux%u, from %u, copy mode %d",
            desc->flags, desc->format, desc->levels, desc->gutter, desc->max_pages,
            desc->page_width, desc->page_height, desc->min_side, h->options.gpu.copy_mode);

    host_prepare(h, *desc);
    watch_allocator(series, &h->allocator);
    if (walk_succeeded(walk, ATLAS_CREATE, host_try_start(h), 0, 0)) {
        walk->atlas = h->atlas;
        walk->mock = h->mock;
        use_atlas(walk);
        series->scratch_copies += mock_get_stats(h->mock).scratch_copies;
        counting_allocator_fail_from(&h->allocator, 1);
    }
    uint64_t events = walk->model.events;
    host_stop(h);
    REQUIRE_EQUAL(walk->model.events, events);
    series->any_failed = h->allocator.failures;
    host_destroy(h);
    follower_release(&walk->follower);
    free(walk);
}
