#include "atlas_walk.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STEPS_AFTER_FAMINE = 40, QUIET_FRAMES = 20 };
/* For a change that waits for room the layout may move eight times the cap, a sprite a frame. */
enum { MOST_FRAMES_TO_REST = 4000 };

void walk_expect(atlas_walk *walk, const char *call, ag_status status, status_set allowed)
{
    narrate("%s: %s", call, ag_status_text(status));
    walk->met->statuses[status]++;
    REQUIRE_ONE_OF(status, allowed);
}

bool walk_succeeded(atlas_walk *walk, unsigned call, ag_status status, status_set refusals,
                    status_set excuses)
{
    static const char *const names[] = {"create", "add",     "update", "remove", "apply",
                                        "pin",    "compact", "owner",  "recover"};
    if (walk->allocator.failures > walk->failures_before)
        excuses |= ONLY(AG_OUT_OF_MEMORY);
    walk_expect(walk, names[call], status, (refusals ? refusals : ONLY(AG_OK)) | excuses);
    walk->met->starved[call] += status == AG_OUT_OF_MEMORY;
    return status == AG_OK;
}

ag_atlas_stats walk_stats(atlas_walk *walk)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    REQUIRE_OK(ag_atlas_get_stats(walk->atlas, &stats));
    return stats;
}

/* No one else can replace it, and a failed check must not stay inside a section. */
const ag_snapshot *walk_newest_snapshot(const atlas_walk *walk)
{
    const ag_snapshot *snapshot = ag_read_begin(ag_atlas_mapping(walk->atlas));
    ag_read_end(snapshot);
    return snapshot;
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
    walk->model.starved = walk->allocator.failures > walk->failures_before;
    walk->queued = UINT64_MAX;
    walk_notice_hiding(walk);
    model_hear(&walk->model, event, ag_snapshot_epoch(walk_newest_snapshot(walk)));

    walk->met->events[event->kind]++;
    if (event->kind == AG_EVENT_DONE) {
        walk->met->statuses[event->status]++;
        walk->met->starved[ATLAS_OWNER] += event->status == AG_OUT_OF_MEMORY;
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
    walk_expect(walk, "step", ag_atlas_step(walk->atlas), ONLY(AG_OK));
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
    walk_expect(walk, "reclaim", ag_atlas_reclaim(walk->atlas), ONLY(AG_OK));
}

static void set_budget(atlas_walk *walk)
{
    uint64_t texels =
        rng_chance(&walk->random, 20) ? 0 : UINT64_MAX >> rng_between(&walk->random, 50, 63);
    texels = rng_chance(&walk->random, 10) ? UINT64_MAX : texels;
    narrate("move budget %" PRIu64, texels);
    ag_atlas_set_move_budget(walk->atlas, texels);
    walk->model.may_move |= texels != 0;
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
    walk_expect(walk, "wait", status, ONLY(change->outcome));
}

void walk_check_standing(atlas_walk *walk, known_sprite *sprite)
{
    ag_status status = ag_atlas_sprite_status(walk->atlas, sprite->sprite);
    if (status == AG_STALE_HANDLE && walk->allocator.failures > walk->failures_before &&
        sprite_is_usable(sprite))
        sprite->condemned = sprite->evictable && sprite->touched < walk->model.frame;
    REQUIRE_ONE_OF(status, model_sprite_status(&walk->model, sprite));
}

static void check_everything(atlas_walk *walk)
{
    atlas_model *model = &walk->model;
    REQUIRE_EQUAL(mock_get_stats(walk->mock).hazards, 0);
    ag_atlas_stats stats = walk_stats(walk);
    const ag_snapshot *snapshot = walk_newest_snapshot(walk);
    scene listed;
    scene_read(&listed, snapshot);
    model_check_regions(model, &listed);
    require_snapshot_shows(snapshot, &model->shown);
    model_check_atlas_stats(model, &stats);
    REQUIRE_EQUAL(stats.memory_bytes, walk->allocator.live_bytes);
    REQUIRE(walk->images_returned <= walk->images_lent);
    walk->queued = stats.queued_changes;
    for (known_sprite *s = model->sprites; s < model->sprites + model->sprite_count; s++)
        walk_check_standing(walk, s);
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
                 {6, reclaim},           {1, set_budget},
                 {2, wait_for_outcome},  {8, walk_take_batches},
                 {7, walk_settle_batch}, {3, walk_pass_fence},
                 {6, walk_turn_frame},   {2, walk_upset_device}};
    walk->failures_before = walk->allocator.failures;
    CALL_ONE_OF(calls, walk);
    /* Nothing can say when there is memory again. */
    walk->step_wanted |= walk->allocator.failures > walk->failures_before;
    check_everything(walk);
}

/* Plays frames as a kind host would, stepping only when woken, until nothing happens any more. */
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
 * only once there is nothing left to evict. */
static void require_only_room_is_awaited(atlas_walk *walk)
{
    atlas_model *model = &walk->model;
    bool waiting = false;
    for (const known_change *c = model->changes; c < model->changes + model->change_count; c++) {
        waiting |= c->outcome == AG_PENDING && change_waits_for_room(c);
        REQUIRE(c->outcome != AG_PENDING || (waiting && c->count));
    }
    for (size_t i = 0; waiting && i < model->sprite_count; i++)
        REQUIRE(!model_could_evict(model, &model->sprites[i]));
    ag_atlas_stats stats = walk_stats(walk);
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
    walk->failures_before = walk->allocator.failures;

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
    ag_atlas_stats stats = walk_stats(walk);
    REQUIRE_EQUAL(stats.waiting_for, 0);
    REQUIRE_EQUAL(stats.sprites, 0);
    REQUIRE_EQUAL(stats.free_area, stats.total_area);
    REQUIRE(stats.queued_changes == 0 && stats.queued_bytes == 0 && stats.retired_bytes == 0);
    REQUIRE(stats.pages <= 1 && mock_get_stats(walk->mock).pages == stats.pages);
    REQUIRE_EQUAL(walk->images_returned, walk->images_lent);
    require_only_room_is_awaited(walk);
}

static void use_atlas(atlas_walk *walk, unsigned steps, famine hunger)
{
    for (unsigned i = 0; i < steps; i++) {
        famine_maybe_renew(hunger, &walk->allocator, &walk->random);
        take_step(walk);
    }
    counting_allocator_stop_failing(&walk->allocator);
    for (unsigned i = 0; i < STEPS_AFTER_FAMINE; i++)
        take_step(walk);
    walk->observer_calls = false;
    walk_end_frames(walk);
    if (rng_chance(&walk->random, 80)) /* the others are destroyed with all they have */
        require_everything_ends(walk);
    if (mock_unfinished(walk->mock, NULL, 0))
        walk_expect(walk, "destroy", ag_atlas_destroy(walk->atlas), ONLY(AG_BUSY));
    mock_settle_all(walk->mock, MOCK_FINISH);
}

bool walk_atlas(uint64_t seed, unsigned steps, famine hunger, tally *met)
{
    atlas_walk *walk = must_allocate(1, sizeof *walk);
    walk->random = (rng){rng_mix(seed)};
    walk->met = met;
    counting_allocator_init(&walk->allocator);
    famine_begin(hunger, &walk->allocator);

    ag_atlas_desc *desc = &walk->model.desc;
    *desc = (ag_atlas_desc){.struct_size = sizeof *desc,
                            .allocator = &walk->allocator.hooks,
                            .user = walk,
                            .observe = observe,
                            .wake = wake,
                            .record = seed % 2 ? record : NULL};
    walk_configure(walk, desc);
    walk->mock = mock_create(&walk->backend);
    desc->backend = mock_seam(walk->mock);
    if (walk_succeeded(walk, ATLAS_CREATE, ag_atlas_create(desc, &walk->atlas), 0, 0)) {
        use_atlas(walk, steps, hunger);
        uint64_t events = walk->model.events;
        counting_allocator_fail_from(&walk->allocator, 1);
        REQUIRE_OK(ag_atlas_destroy(walk->atlas));
        REQUIRE_EQUAL(walk->model.events, events);
    }
    REQUIRE_EQUAL(walk->images_returned, walk->images_lent);
    REQUIRE_EQUAL(mock_get_stats(walk->mock).hazards, 0);
    REQUIRE(counting_allocator_is_clean(&walk->allocator));

    met->scratch_copies += mock_get_stats(walk->mock).scratch_copies;
    bool starved = walk->allocator.failures > 0;
    mock_destroy(walk->mock);
    follower_release(&walk->follower);
    free(walk);
    return starved;
}
