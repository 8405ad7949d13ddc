/* The walk's adds, updates, removes, groups and pins. */
#include "atlas_walk.h"

enum { TRIES = 40 };

/* One change of a call that is being put together. */
typedef struct planned_change {
    change_part part;
    ag_sprite_desc desc; /* all zeros for a remove */
    unsigned key;

} planned_change;

/* Key k is the first k of these bytes, so each is a prefix of the next. */
static const char key_bytes[WALK_KEYS] = "\0\0key\0with any\xff bytes..";

static known_sprite *pick_sprite(atlas_walk *walk)
{
    atlas_model *model = &walk->model;
    known_sprite *sprite = NULL;
    /* The newest are the likeliest to have a change in flight. */
    size_t among =
        model->sprite_count > 4 && rng_chance(&walk->random, 35) ? 4 : model->sprite_count;
    int tries = rng_chance(&walk->random, 95) ? TRIES : 1;
    for (int i = 0; among && i < tries && (!sprite || !sprite_is_usable(sprite)); i++)
        sprite = &model->sprites[model->sprite_count - 1 - rng_below(&walk->random, among)];
    return sprite;
}

static uint32_t draw_side(atlas_walk *walk)
{
    uint32_t luck = rng_below(&walk->random, 100);
    return luck < 2 ? 0
           : luck < 6
               ? rng_between(&walk->random, 1,
                             AG_MAX(walk->model.desc.page_width, walk->model.desc.own_page_width) +
                                 1)
               : rng_between(&walk->random, 1, walk->longest_side);
}

static bool has_only_patches_pending(const atlas_model *model, const known_sprite *sprite)
{
    for (const known_change *c = model->changes; c < model->changes + model->change_count; c++)
        for (const change_part *part = c->parts; part < c->parts + c->count; part++)
            if (c->outcome == AG_PENDING && part->sprite == sprite && part->kind == PART_UPDATE &&
                !(part->flags & AG_SPRITE_PATCH))
                return false;
    return true;
}

/* To the model a patch is an update that leaves the image as it is, so it has that image's pixels.
 * False if there is no image that it is sure to meet. */
static bool plan_patch(atlas_walk *walk, planned_change *change)
{
    atlas_model *model = &walk->model;
    change_part *part = &change->part;
    const ag_sprite_info *shown = scene_find(&model->shown, part->sprite->sprite);
    uint32_t flags = part->sprite->shown_flags & ~(AG_SPRITE_MAY_BE_LATE | AG_SPRITE_PINNED);
    if (!shown || !shown->location.page_id || flags & AG_SPRITE_SPREAD_COLOUR ||
        !has_only_patches_pending(model, part->sprite))
        return false;
    ag_rect rect = shown->location.rect;
    if (flags & AG_SPRITE_WRAP_GUTTER &&
        (rect.width % model_cell(model) || rect.height % model_cell(model) ||
         rect.width < model_padding(model, flags) || rect.height < model_padding(model, flags)))
        return false;
    bool turned = shown->location.flags & AG_LOCATION_ROTATED;
    part->width = turned ? rect.height : rect.width;
    part->height = turned ? rect.width : rect.height;
    part->flags = flags | AG_SPRITE_PATCH;
    part->name = shown->location.user_data;
    change->desc = host_lend_image(walk->host, part->width, part->height, part->name, flags);
    rect = image_random_patch(&walk->random, model->desc.format, model->desc.levels, &change->desc);
    image_use_as_patch(&change->desc, model->desc.format, model->desc.levels, rect);
    narrate("  patch %ux%u at %u,%u", rect.width, rect.height, rect.x, rect.y);
    return true;
}

static void plan_change(atlas_walk *walk, planned_change *change, part_kind kind,
                        known_sprite *sprite)
{
    *change = (planned_change){.part = {.kind = kind, .sprite = sprite}};
    if (sprite)
        narrate("  %s %" PRIx64, kind == PART_REMOVE ? "remove" : "update", sprite->sprite.bits);
    if (kind == PART_REMOVE ||
        (sprite && features_chance(&walk->features, "patches", &walk->random) &&
         plan_patch(walk, change)))
        return;
    change_part *part = &change->part;
    part->width = draw_side(walk);
    part->height = draw_side(walk);
    part->flags = features_usable_flags(&walk->model.desc,
                                        features_sprite_flags(&walk->features, &walk->random));
    bool imports = features_chance(&walk->features, "imports", &walk->random);
    if (imports)
        part->flags &= ~(NOT_FOR_IMPORTS | AG_SPRITE_MAY_ROTATE);
    part->name = image_name_with_flags((uint32_t)rng_next(&walk->random), part->flags,
                                       walk->model.desc.flags);
    if (kind == PART_ADD && rng_chance(&walk->random, walk->keyed_percent))
        change->key = rng_between(&walk->random, 1, walk->keys);
    narrate("  %ux%u, flags %#x, key %u", part->width, part->height, part->flags, change->key);

    change->desc = host_lend_image(walk->host, part->width, part->height, part->name, part->flags);
    if (imports)
        image_use_as_texture(&change->desc);
    change->desc.tag = features_sprite_tag(&walk->features, &walk->random);
    change->desc.key = key_bytes;
    change->desc.key_size = change->key;
}

/* The sprite that an add will find by its key. */
static known_sprite *holder_of_key(atlas_walk *walk, const planned_change *change)
{
    return model_sprite_with_key(&walk->model, change->key);
}

static status_set problems_of(atlas_walk *walk, const planned_change *planned,
                              const planned_change *change)
{
    const known_sprite *sprite = change->part.sprite;
    status_set problems = sprite && !sprite_is_usable(sprite) ? ONLY(AG_STALE_HANDLE) : 0;
    for (const planned_change *other = planned; other < change; other++)
        if (sprite && other->part.sprite == sprite)
            problems |= ONLY(AG_DUPLICATE);
    if (change->desc.flags & AG_SPRITE_PATCH)
        problems |= walk->host->options.gpu.copy_mode == AG_COPY_BETWEEN_PAGES &&
                            (walk->model.desc.max_pages <= 1 || model_grows(&walk->model))
                        ? ONLY(AG_UNSUPPORTED)
                        : 0;
    else if (change->desc.release && model_too_large(&walk->model, &change->desc))
        problems |= ONLY(AG_TOO_LARGE);
    if (change->desc.release && walk->model.device_lost)
        problems |= ONLY(AG_DEVICE_LOST);
    return problems;
}

/* The limits in bytes depend on how the atlas stores things, so only that in changes is exact. */
static status_set push_back(const atlas_walk *walk, size_t uploads, status_set *allowed)
{
    const ag_atlas_desc *desc = &walk->model.desc;
    if (!uploads)
        return 0;
    *allowed |= desc->max_retired_bytes ? ONLY(AG_BACKLOG) : 0;
    *allowed |= desc->max_queued_bytes && walk->queued ? ONLY(AG_QUEUE_FULL) : 0;
    if (!desc->max_queued_changes || !walk->queued)
        return 0;
    if (walk->queued == UINT64_MAX) {
        *allowed |= ONLY(AG_QUEUE_FULL);
        return 0;
    }
    return walk->queued + uploads > desc->max_queued_changes ? ONLY(AG_QUEUE_FULL) : 0;
}

static ag_status make_call(atlas_walk *walk, unsigned call, ag_change *changes, size_t count,
                           ag_serial *serial)
{
    switch (call) {
    case ATLAS_ADD:
        return ag_atlas_add(walk->atlas, changes->desc, &changes->sprite, serial);
    case ATLAS_UPDATE:
        return ag_atlas_update(walk->atlas, changes->sprite, changes->desc, serial);
    case ATLAS_REMOVE:
        return ag_atlas_remove(walk->atlas, changes->sprite, serial);
    default:
        return ag_atlas_apply(walk->atlas, changes, count, serial);
    }
}

static void accept_serial(atlas_walk *walk, ag_serial serial, const change_part *parts,
                          size_t count)
{
    narrate("  serial %" PRIu64, serial);
    model_accept(&walk->model, serial, parts, count);
    walk->last_serial = serial;
}

static void accept_remove(change_part *part, bool may_fail)
{
    known_sprite *sprite = part->sprite;
    REQUIRE(sprite);
    part->others_stay = sprite->owners - sprite->leaving > 1;
    sprite->removing = !part->others_stay;
    if (part->others_stay && !may_fail) {
        part->kind = PART_FOUND;
        sprite->owners--;
    } else {
        sprite->leaving++;
    }
}

static void accept(atlas_walk *walk, planned_change *planned, const ag_change *changes,
                   size_t count, ag_serial serial)
{
    bool may_fail = false;
    for (size_t i = 0; i < count; i++)
        may_fail |= planned[i].part.kind != PART_REMOVE;
    /* A group may hand the key of a sprite that it removes to one that it adds. */
    for (size_t i = 0; i < count; i++)
        if (planned[i].part.kind == PART_REMOVE)
            accept_remove(&planned[i].part, may_fail);
    change_part parts[ATLAS_GROUP] = {0};
    for (size_t i = 0; i < count; i++) {
        known_sprite *holder = holder_of_key(walk, &planned[i]);
        parts[i] = planned[i].part;
        if (holder) {
            REQUIRE_EQUAL(changes[i].sprite.bits, holder->sprite.bits);
            holder->touched = walk->model.frame;
            holder->owners += (walk->model.desc.flags & AG_ATLAS_COUNTED_KEYS) != 0;
            parts[i].kind = count == 1 && holder->lost ? PART_UPDATE : PART_FOUND;
            parts[i].sprite = holder;
        } else if (parts[i].kind == PART_ADD) {
            narrate("  added %" PRIx64, changes[i].sprite.bits);
            parts[i].sprite =
                model_new_sprite(&walk->model, changes[i].sprite, planned[i].key, parts[i].flags);
        }
    }
    if (count == 1 && may_fail && parts[0].kind == PART_FOUND)
        REQUIRE(parts[0].sprite && serial == parts[0].sprite->added);
    else
        accept_serial(walk, serial, parts, count);
}

static void submit(atlas_walk *walk, unsigned call, planned_change *planned, size_t count)
{
    ag_change changes[ATLAS_GROUP] = {0};
    status_set refusals = count ? 0 : ONLY(AG_EMPTY_PLAN), allowed = 0;
    size_t uploads = 0;
    for (size_t i = 0; i < count; i++) {
        if (planned[i].part.sprite)
            changes[i].sprite = planned[i].part.sprite->sprite;
        changes[i].desc = planned[i].desc.release ? &planned[i].desc : NULL;
        refusals |= problems_of(walk, planned, &planned[i]);
        const known_sprite *holder = holder_of_key(walk, &planned[i]);
        uploads += planned[i].desc.release && (count > 1 || !holder || holder->lost);
    }
    refusals |= push_back(walk, uploads, &allowed);

    ag_serial serial = 0;
    ag_status status = make_call(walk, call, changes, count, &serial);
    if (walk_succeeded(walk, call, status, refusals, allowed)) {
        accept(walk, planned, changes, count, serial);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const known_sprite *sprite = planned[i].part.sprite;
        REQUIRE_EQUAL(changes[i].sprite.bits, sprite ? sprite->sprite.bits : 0);
        if (planned[i].desc.release)
            planned[i].desc.release(planned[i].desc.release_user);
    }
}

static void submit_one(atlas_walk *walk, unsigned call, part_kind kind, known_sprite *sprite)
{
    planned_change change;
    if (!sprite && kind != PART_ADD)
        return;
    plan_change(walk, &change, kind, sprite);
    submit(walk, call, &change, 1);
}

static bool has_enough_sprites(const atlas_walk *walk)
{
    return walk->model.shown.count + model_unfinished(&walk->model) >= walk->most_sprites;
}

void walk_add(atlas_walk *walk)
{
    if (!has_enough_sprites(walk))
        submit_one(walk, ATLAS_ADD, PART_ADD, NULL);
}

void walk_update(atlas_walk *walk)
{
    submit_one(walk, ATLAS_UPDATE, PART_UPDATE, pick_sprite(walk));
}

void walk_remove_sprite(atlas_walk *walk, known_sprite *sprite)
{
    submit_one(walk, ATLAS_REMOVE, PART_REMOVE, sprite);
}

void walk_remove(atlas_walk *walk)
{
    walk_remove_sprite(walk, pick_sprite(walk));
}

void walk_apply(atlas_walk *walk)
{
    planned_change planned[ATLAS_GROUP];
    size_t count = 0;
    for (uint32_t left = rng_below(&walk->random, ATLAS_GROUP + 1); left; left--) {
        part_kind kind = (part_kind)rng_between(&walk->random, PART_ADD, PART_REMOVE);
        known_sprite *sprite = kind == PART_ADD ? NULL : pick_sprite(walk);
        if (kind == PART_ADD ? has_enough_sprites(walk) : !sprite)
            continue;
        plan_change(walk, &planned[count++], kind, sprite);
    }
    submit(walk, ATLAS_APPLY, planned, count);
}

void walk_pin(atlas_walk *walk)
{
    change_part part = {.kind = PART_PIN, .sprite = pick_sprite(walk)};
    if (!part.sprite)
        return;
    bool pinned = rng_chance(&walk->random, 50);
    part.flags = pinned ? AG_SPRITE_PINNED : 0;
    narrate("  %s %" PRIx64, pinned ? "pin" : "unpin", part.sprite->sprite.bits);
    ag_serial serial;
    ag_status status = ag_atlas_pin(walk->atlas, part.sprite->sprite, pinned, &serial);
    status_set refusals = sprite_is_usable(part.sprite) ? 0 : ONLY(AG_STALE_HANDLE);
    if (walk_succeeded(walk, ATLAS_PIN, status, refusals, 0))
        accept_serial(walk, serial, &part, 1);
}

void walk_compact(atlas_walk *walk)
{
    ag_serial serial;
    ag_status status = rng_chance(&walk->random, 25) ? ag_atlas_trim(walk->atlas, &serial)
                                                     : ag_atlas_compact(walk->atlas, &serial);
    if (walk_succeeded(walk, ATLAS_COMPACT, status, 0, 0)) {
        walk->model.may_move = true;
        accept_serial(walk, serial, NULL, 0);
    }
}

void walk_use(atlas_walk *walk)
{
    unsigned key = rng_between(&walk->random, 1, walk->keys);
    known_sprite *holder = model_sprite_with_key(&walk->model, key);
    ag_sprite found;
    narrate("  key %u", key);
    expect(walk->series, "find", ag_atlas_find(walk->atlas, key_bytes, key, &found),
           ONLY(holder ? AG_OK : AG_NOT_FOUND));
    if (holder) {
        REQUIRE_EQUAL(found.bits, holder->sprite.bits);
        holder->touched = walk->model.frame;
    }
    known_sprite *sprite = pick_sprite(walk);
    if (sprite) {
        narrate("  sprite %" PRIx64, sprite->sprite.bits);
        expect(walk->series, "touch", ag_atlas_touch(walk->atlas, sprite->sprite),
               model_sprite_status(&walk->model, sprite));
        if (sprite_is_usable(sprite))
            sprite->touched = walk->model.frame;
    }
}

/* Other events of the same commit may be unheard yet, so it names no sprite but the event's. */
void walk_change_from_observer(atlas_walk *walk, const ag_event *event)
{
    expect(walk->series, "flush", ag_atlas_flush(walk->atlas, NULL, NULL), ONLY(AG_WOULD_DEADLOCK));
    if (event->kind != AG_EVENT_PLACED && event->kind != AG_EVENT_MOVED)
        return;
    known_sprite *sprite = model_known_sprite(&walk->model, event->sprite);
    walk_check_status(walk, sprite);
    if (rng_chance(&walk->random, 50))
        walk_remove_sprite(walk, sprite);
    else
        submit_one(walk, ATLAS_UPDATE, PART_UPDATE, sprite);
}
