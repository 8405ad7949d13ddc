/* The model's side of events: each must have a cause, and come once. */
#include "atlas_model.h"

known_sprite *model_known_sprite(atlas_model *model, ag_sprite handle)
{
    known_sprite *sprite = model->sprites;
    for (; sprite->sprite.bits != handle.bits; sprite++)
        REQUIRE(sprite < model->sprites + model->sprite_count);
    return sprite;
}

static known_change *pending_change_of(atlas_model *model, const ag_event *event)
{
    known_change *change = model->changes;
    for (; change->serial != event->serial; change++)
        REQUIRE(change < model->changes + model->change_count);
    REQUIRE_STATUS(change->outcome, AG_PENDING);
    return change;
}

static change_part *unheard_part_of(known_change *change, const ag_event *event)
{
    for (change_part *part = change->parts; part < change->parts + change->count; part++)
        if (part->sprite->sprite.bits == event->sprite.bits && part->kind != PART_FOUND &&
            !part->published && !part->refused)
            return part;
    FAIL_BECAUSE("the event names a part of its change, once");
}

static ag_page *open_page_of(atlas_model *model, uint32_t id)
{
    ag_page *page = model->pages;
    for (; page->id != id; page++)
        REQUIRE(page < model->pages + model->page_count);
    return page;
}

static void page_opened(atlas_model *model, ag_page page)
{
    const ag_atlas_desc *desc = &model->desc;
    REQUIRE(page.id > model->last_page_id && model->page_count < desc->max_pages + 8);
    REQUIRE(page.width <= AG_MAX(desc->page_width, desc->own_page_width) &&
            page.height <= AG_MAX(desc->page_height, desc->own_page_height));
    REQUIRE(page.index < desc->max_pages + (model_grows(model) ? 8 : 0));
    for (size_t i = 0; i < model->page_count; i++)
        REQUIRE(model->pages[i].index != page.index);
    model->last_page_id = page.id;
    model->pages[model->page_count++] = page;
}

static void page_closed(atlas_model *model, ag_page page)
{
    for (size_t i = 0; i < model->shown.count; i++)
        REQUIRE(model->shown.sprites[i].location.page_id != page.id);
    ag_page *closed = open_page_of(model, page.id);
    *closed = model->pages[--model->page_count];
    model->pages[model->page_count] = (ag_page){0};
}

/* Only the position is taken from the event. */
static void show(atlas_model *model, const ag_event *event, ag_location wanted)
{
    if (rect_area(wanted.rect)) {
        ag_page page = *open_page_of(model, event->location.page_id);
        wanted.rect.x = event->location.rect.x;
        wanted.rect.y = event->location.rect.y;
        REQUIRE(rect_inside(wanted.rect, (ag_rect){0, 0, page.width, page.height}));
        locate_on_page(&wanted, page);
    }
    require_same_location(&event->location, &wanted);
    scene_put(&model->shown, &(ag_sprite_info){.sprite = event->sprite, .location = wanted});
}

static change_part *publish_part(atlas_model *model, const ag_event *event, uint64_t epoch)
{
    known_change *change = pending_change_of(model, event);
    change_part *part = unheard_part_of(change, event);
    if (change->epoch)
        REQUIRE_EQUAL(epoch, change->epoch);
    change->epoch = epoch;
    REQUIRE(part->sprite->end == AG_OK && part->sprite->shown < event->serial);
    part->sprite->shown = event->serial;
    part->published = true;
    return part;
}

static void placed(atlas_model *model, const ag_event *event, uint64_t epoch)
{
    const change_part *part = publish_part(model, event, epoch);
    REQUIRE(part->kind == PART_ADD || part->kind == PART_UPDATE);
    ag_location wanted = {.user_data = part->name,
                          .levels = (uint8_t)model->desc.levels,
                          .flags = AG_LOCATION_VISIBLE};
    if (part->width && part->height)
        wanted.rect = (ag_rect){0, 0, part->width, part->height};
    if ((part->flags & AG_SPRITE_MAY_ROTATE) && (event->location.flags & AG_LOCATION_ROTATED)) {
        wanted.flags |= AG_LOCATION_ROTATED;
        wanted.rect = (ag_rect){0, 0, part->height, part->width};
    }
    show(model, event, wanted);
    part->sprite->lost = false;
    part->sprite->shown_flags = part->flags;
    ++*(part->kind == PART_ADD ? &model->counts.sprites_added : &model->counts.sprites_updated);
}

static void refused(atlas_model *model, const ag_event *event)
{
    change_part *part = unheard_part_of(pending_change_of(model, event), event);
    REQUIRE(part->kind == PART_ADD || part->kind == PART_UPDATE);
    REQUIRE(event->status != AG_OK && event->location.user_data == part->name);
    part->refused = true;
    model->counts.sprites_refused++;
}

static void moved(atlas_model *model, const ag_event *event)
{
    const ag_sprite_info *before = scene_find(&model->shown, event->sprite);
    REQUIRE(before && before->location.page_id);
    bool grew = model_grows(model) && before->location.page_id != event->location.page_id;
    REQUIRE(grew || (model->may_move && !model_known_sprite(model, event->sprite)->pinned));
    show(model, event, before->location);
    model->counts.sprites_moved++;
}

static void vanish(atlas_model *model, known_sprite *sprite, const ag_event *event)
{
    const ag_sprite_info *last = scene_find(&model->shown, sprite->sprite);
    if (last)
        require_same_location(&event->location, &last->location);
    scene_remove(&model->shown, sprite->sprite);
    sprite->end = AG_STALE_HANDLE;
    sprite->lost = false;
}

static void removed(atlas_model *model, const ag_event *event, uint64_t epoch)
{
    const change_part *part = publish_part(model, event, epoch);
    REQUIRE(part->kind == PART_REMOVE && part->sprite->owners == 1);
    vanish(model, part->sprite, event);
    model->counts.sprites_removed++;
}

static void evicted(atlas_model *model, const ag_event *event)
{
    known_sprite *sprite = model_known_sprite(model, event->sprite);
    REQUIRE(sprite->end == AG_OK && sprite_is_idle(model, sprite));
    vanish(model, sprite, event);
    model->counts.sprites_evicted++;
}

/* Even one that waits for room fails if it can never fit, or has a remove behind it. */
static bool may_give_up(atlas_model *model, const known_change *change)
{
    uint64_t counted = model_pages_counted(model);
    bool at_cap = counted >= model->desc.max_pages ||
                  model_exceeds(model, change, model->desc.max_pages - counted);
    return model_exceeds_cap(model, change) || model_needs_own_page(model, change) ||
           (at_cap && (!change_waits_for_room(change) || change->delays_remove ||
                       !model_fits_alone(model, change)));
}

static status_set faults_for(const atlas_model *model, const known_change *change)
{
    /* These depend on moves, which may have been sent to a page that failed before they came. */
    bool needs_moves = !change->count || model_grows(model);
    size_t position = needs_moves ? 0 : (size_t)(change - model->changes);
    return (position < model->changes_at_last_fault ? ONLY(AG_COPY_FAILED) : 0) |
           (model->lacked_memory ? ONLY(AG_OUT_OF_MEMORY) : 0) |
           (model->device_lost ? ONLY(AG_DEVICE_LOST) : 0);
}

static status_set possible_outcomes(atlas_model *model, const known_change *change)
{
    status_set possible = ONLY(AG_OK) | (change->count ? 0 : faults_for(model, change));
    for (const change_part *part = change->parts; part < change->parts + change->count; part++) {
        if ((part->kind == PART_UPDATE || part->kind == PART_PIN) && part->sprite->end != AG_OK)
            possible |= ONLY(AG_STALE_HANDLE);
        if (part->kind == PART_REMOVE || part->kind == PART_PIN)
            continue;
        possible |= faults_for(model, change);
        if (part->kind == PART_FOUND)
            continue;
        if (part->sprite->newest > change->serial)
            possible |= ONLY(AG_SUPERSEDED);
        if (part->width && part->height && may_give_up(model, change))
            possible |= ONLY(AG_FULL) | ONLY(AG_FRAGMENTED) | ONLY(AG_SPACE_HELD);
    }
    return possible;
}

static void conclude_part(const known_change *change, const change_part *part)
{
    known_sprite *sprite = part->sprite;
    bool succeeded = change->outcome == AG_OK;
    if (part->kind == PART_PIN) {
        if (sprite->newest_pin == change->serial)
            sprite->pinned = sprite->pin_wanted;
    } else if (part->kind == PART_REMOVE) {
        sprite->owners -= succeeded;
        sprite->leaving--;
        REQUIRE(succeeded ? sprite->owners || sprite->end != AG_OK : !part->published);
        sprite->removing = sprite->leaving == sprite->owners || sprite->end != AG_OK;
    } else if (part->kind != PART_FOUND) {
        bool replaced = part->kind == PART_UPDATE && change->outcome == AG_SUPERSEDED;
        REQUIRE(part->published == succeeded && part->refused == (!succeeded && !replaced));
        if (part->kind == PART_ADD && change->outcome == AG_DEVICE_LOST)
            sprite->lost = true;
        else if (part->kind == PART_ADD && !succeeded)
            sprite->end = change->outcome;
    }
}

static void pass_on_to_successor(atlas_model *model, const known_change *update)
{
    for (known_change *c = model->changes; c < model->changes + model->change_count; c++) {
        for (const change_part *part = c->parts; c > update && part < c->parts + c->count; part++) {
            if (part->sprite != update->parts[0].sprite ||
                (part->kind != PART_UPDATE && part->kind != PART_REMOVE))
                continue;
            c->replaces = update->replaces ? update->replaces : update->serial;
            return;
        }
    }
}

static void done(atlas_model *model, const ag_event *event)
{
    known_change *change = pending_change_of(model, event);
    REQUIRE_ONE_OF(event->status, possible_outcomes(model, change));
    change->outcome = event->status;
    if (event->status == AG_SUPERSEDED && change->count == 1 &&
        change->parts[0].kind == PART_UPDATE)
        pass_on_to_successor(model, change);
    for (size_t i = 0; i < change->count; i++)
        conclude_part(change, &change->parts[i]);
}

static void device_lost(atlas_model *model)
{
    REQUIRE(model->device_lost && !model->loss_announced);
    model->loss_announced = true;
}

void model_hear(atlas_model *model, const ag_event *event, uint64_t epoch)
{
    model->events++;
    REQUIRE(!model->device_lost ||
            (event->kind != AG_EVENT_PLACED && event->kind != AG_EVENT_MOVED));
    switch (event->kind) {
    case AG_EVENT_PAGE_OPENED:
        page_opened(model, event->page);
        break;
    case AG_EVENT_PAGE_CLOSED:
        page_closed(model, event->page);
        break;
    case AG_EVENT_PLACED:
        placed(model, event, epoch);
        break;
    case AG_EVENT_REFUSED:
        refused(model, event);
        break;
    case AG_EVENT_MOVED:
        moved(model, event);
        break;
    case AG_EVENT_REMOVED:
        removed(model, event, epoch);
        break;
    case AG_EVENT_EVICTED:
        evicted(model, event);
        break;
    case AG_EVENT_DONE:
        done(model, event);
        break;
    default:
        REQUIRE_EQUAL(event->kind, AG_EVENT_DEVICE_LOST);
        device_lost(model);
    }
}
