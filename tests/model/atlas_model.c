/* The model's side of calls: what was asked for, and what the atlas must answer. */
#include "atlas_model.h"

uint32_t model_cell(const atlas_model *model)
{
    return ag_format_block(model->desc.format).width << (model->desc.levels - 1);
}

static uint32_t whole_cells(const atlas_model *model, uint32_t texels)
{
    uint32_t cell = model_cell(model);
    return (texels + cell - 1) / cell * cell;
}

uint32_t model_padding(const atlas_model *model, uint32_t flags)
{
    if (flags & AG_SPRITE_NO_GUTTER)
        return 0;
    return whole_cells(model, model->desc.gutter << (model->desc.levels - 1));
}

static uint32_t region_side(const atlas_model *model, uint32_t side, uint32_t flags)
{
    return whole_cells(model, side) + 2 * model_padding(model, flags);
}

static bool is_larger(const atlas_model *model, const change_part *part, uint32_t room_width,
                      uint32_t room_height)
{
    uint32_t width = region_side(model, part->width, part->flags),
             height = region_side(model, part->height, part->flags);
    bool fits = width <= room_width && height <= room_height;
    if ((part->flags & AG_SPRITE_MAY_ROTATE) && ag_format_block(model->desc.format).width == 1)
        fits |= height <= room_width && width <= room_height;
    return part->width && part->height && !fits;
}

bool model_grows(const atlas_model *model)
{
    return model->desc.flags & (AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_FITTED_PAGES);
}

uint64_t model_pages_counted(const atlas_model *model)
{
    uint64_t count = 0, whole = (uint64_t)model->desc.page_width * model->desc.page_height;
    for (const ag_page *page = model->pages; page < model->pages + model->page_count; page++)
        count += ((uint64_t)page->width * page->height + whole - 1) / whole;
    return count;
}

/* A patch keeps its sprite's turn, so only one that may not turn is sure to need none. */
bool model_needs_own_page(const atlas_model *model, const known_change *change)
{
    for (size_t i = 0; i < change->count; i++) {
        change_part part = change->parts[i];
        part.flags &= part.flags & AG_SPRITE_PATCH ? ~AG_SPRITE_MAY_ROTATE : ~0u;
        if (model->desc.flags & AG_ATLAS_FITTED_PAGES &&
            is_larger(model, &part, model->desc.page_width, model->desc.page_height))
            return true;
    }
    return false;
}

bool model_too_large(const atlas_model *model, const ag_sprite_desc *desc)
{
    const ag_atlas_desc *atlas = &model->desc;
    change_part part = {.width = desc->width, .height = desc->height, .flags = desc->flags};
    return is_larger(model, &part, AG_MAX(atlas->own_page_width, atlas->page_width),
                     AG_MAX(atlas->own_page_height, atlas->page_height));
}

bool model_exceeds(const atlas_model *model, const known_change *change, uint64_t pages)
{
    const ag_atlas_desc *desc = &model->desc;
    uint64_t area = 0;
    for (const change_part *part = change->parts; part < change->parts + change->count; part++)
        if (part->kind != PART_FOUND && part->width && part->height)
            area += (uint64_t)region_side(model, part->width, part->flags) *
                    region_side(model, part->height, part->flags);
    return area > pages * desc->page_width * desc->page_height;
}

bool model_exceeds_cap(const atlas_model *model, const known_change *change)
{
    return model_exceeds(model, change, model->desc.max_pages ? model->desc.max_pages : 1);
}

bool sprite_is_usable(const known_sprite *sprite)
{
    return sprite->end == AG_OK && !sprite->removing && !sprite->eviction_decided;
}

known_sprite *model_sprite_with_key(atlas_model *model, unsigned key)
{
    for (size_t i = model->sprite_count; key && i-- > 0;)
        if (model->sprites[i].key == key && sprite_is_usable(&model->sprites[i]))
            return &model->sprites[i];
    return NULL;
}

static bool slot_was_reused(const atlas_model *model, const known_sprite *sprite)
{
    for (const known_sprite *later = sprite + 1; later < model->sprites + model->sprite_count;
         later++)
        if (AG_SPRITE_SLOT(later->sprite) == AG_SPRITE_SLOT(sprite->sprite))
            return true;
    return false;
}

status_set model_sprite_status(atlas_model *model, const known_sprite *sprite)
{
    if (sprite->end != AG_OK && slot_was_reused(model, sprite))
        return ONLY(AG_STALE_HANDLE);
    if (!sprite_is_usable(sprite))
        return (sprite->end != AG_OK ? ONLY(sprite->end) : 0) |
               (sprite->removing || sprite->eviction_decided ? ONLY(AG_STALE_HANDLE) : 0);
    if (sprite->lost || model->device_lost)
        return ONLY(AG_DEVICE_LOST);
    return ONLY(scene_find(&model->shown, sprite->sprite) ? AG_OK : AG_PENDING);
}

bool change_has_flag(const known_change *change, uint32_t flags)
{
    for (size_t i = 0; i < change->count; i++)
        if (change->parts[i].flags & flags)
            return true;
    return false;
}

bool change_waits_for_room(const known_change *change)
{
    return change_has_flag(change, AG_SPRITE_WAIT_FOR_ROOM);
}

bool sprite_is_idle(const atlas_model *model, const known_sprite *sprite)
{
    return sprite->evictable && sprite->touched + 2 <= model->frame;
}

/* Each of its regions, old or new, gets a cell of one grid. */
bool model_fits_alone(atlas_model *model, const known_change *change)
{
    const ag_atlas_desc *desc = &model->desc;
    uint32_t side = 1, regions = 0, pages = desc->max_pages ? desc->max_pages : 1;
    for (const change_part *part = change->parts; part < change->parts + change->count; part++) {
        const ag_sprite_info *old = scene_find(&model->shown, part->sprite->sprite);
        if (part->kind == PART_FOUND)
            continue;
        if (part->width && part->height) {
            side = AG_MAX(side, region_side(model, AG_MAX(part->width, part->height), part->flags));
            regions++;
        }
        if (old && old->location.page_id) {
            ag_rect rect = old->location.rect;
            side = AG_MAX(side, region_side(model, AG_MAX(rect.width, rect.height),
                                            part->sprite->shown_flags));
            regions++;
        }
    }
    uint32_t across = desc->page_width / side, down = desc->page_height / side;
    /* On a lone page, an old region may be stuck in the middle. */
    return regions <= 1 ||
           (regions <= across * down * pages && (pages > 1 || AG_MAX(across, down) > 2));
}

/* Whether nothing but its age keeps it from being evicted, and that would free some area. */
static bool could_evict(atlas_model *model, const known_sprite *sprite)
{
    const ag_sprite_info *shown = scene_find(&model->shown, sprite->sprite);
    if (!sprite->evictable || sprite->eviction_decided || !shown || !shown->location.page_id)
        return false;
    for (const known_change *c = model->changes; c < model->changes + model->change_count; c++)
        for (size_t i = 0; c->outcome == AG_PENDING && i < c->count; i++)
            if (c->parts[i].sprite == sprite)
                return false;
    return true;
}

bool model_eviction_would_help(atlas_model *model, const known_change *change)
{
    const change_part *part = change->parts;
    bool all_can_go = true;
    for (size_t i = 0; change->count == 1 && i < model->sprite_count; i++) {
        const ag_sprite_info *shown = scene_find(&model->shown, model->sprites[i].sprite);
        if (!shown || !shown->location.page_id)
            continue;
        if (!could_evict(model, &model->sprites[i]))
            all_can_go = false;
        else if (shown->region.width >= region_side(model, part->width, part->flags) &&
                 shown->region.height >= region_side(model, part->height, part->flags))
            return true;
    }
    return change->count == 1 && all_can_go;
}

size_t model_unfinished(const atlas_model *model)
{
    size_t count = 0;
    for (const known_change *c = model->changes; c < model->changes + model->change_count; c++)
        for (size_t i = 0; c->outcome == AG_PENDING && i < c->count; i++)
            count += c->parts[i].kind == PART_ADD || c->parts[i].kind == PART_UPDATE;
    return count;
}

known_sprite *model_new_sprite(atlas_model *model, ag_sprite sprite, unsigned key, uint32_t flags)
{
    REQUIRE(sprite.bits != 0 && model->sprite_count < ATLAS_ITEMS);
    for (size_t i = 0; i < model->sprite_count; i++)
        REQUIRE(model->sprites[i].sprite.bits != sprite.bits);
    known_sprite *made = &model->sprites[model->sprite_count++];
    *made = (known_sprite){.sprite = sprite,
                           .key = key,
                           .owners = 1,
                           .evictable = flags & AG_SPRITE_EVICTABLE,
                           .pin_wanted = flags & AG_SPRITE_PINNED,
                           .pinned = flags & AG_SPRITE_PINNED};
    return made;
}

static void accept_part(atlas_model *model, ag_serial serial, const change_part *part)
{
    known_sprite *sprite = part->sprite;
    if (part->kind == PART_PIN) {
        sprite->pin_wanted = part->flags & AG_SPRITE_PINNED;
        sprite->pinned &= sprite->pin_wanted;
        sprite->newest_pin = serial;
        return;
    }
    if (part->kind == PART_FOUND)
        return;
    sprite->newest = serial;
    if (part->kind == PART_ADD)
        sprite->added = serial;
    if (part->kind != PART_REMOVE)
        sprite->touched = model->frame;
}

static bool share_a_sprite(const known_change *a, const known_change *b)
{
    for (const change_part *x = a->parts; x < a->parts + a->count; x++)
        for (const change_part *y = b->parts; y < b->parts + b->count; y++)
            if (x->sprite == y->sprite && x->kind != PART_FOUND && y->kind != PART_FOUND)
                return true;
    return false;
}

/* The newest change has a remove. */
static void mark_what_delays_it(atlas_model *model)
{
    const known_change *behind[ATLAS_ITEMS] = {&model->changes[model->change_count - 1]};
    size_t count = 1;
    for (size_t i = model->change_count - 1; i-- > 0;) {
        known_change *change = &model->changes[i];
        bool delays = false;
        for (size_t j = 0; change->outcome == AG_PENDING && j < count; j++)
            delays |= share_a_sprite(change, behind[j]);
        if (delays)
            behind[count++] = change;
        change->delays_remove |= delays;
    }
}

void model_accept(atlas_model *model, ag_serial serial, const change_part *parts, size_t count)
{
    REQUIRE(model->change_count < ATLAS_ITEMS);
    REQUIRE(serial > (model->change_count ? model->changes[model->change_count - 1].serial : 0));
    known_change *change = &model->changes[model->change_count++];
    *change = (known_change){.serial = serial, .count = count, .outcome = AG_PENDING};
    for (size_t i = 0; i < count; i++) {
        change->parts[i] = parts[i];
        accept_part(model, serial, &parts[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (parts[i].kind == PART_REMOVE && !parts[i].others_stay)
            mark_what_delays_it(model);
}

void model_hide_lost(atlas_model *model)
{
    for (size_t i = 0; i < model->shown.count; i++)
        model_known_sprite(model, model->shown.sprites[i].sprite)->lost = true;
    model->shown.count = 0;
}

/* The observer may make a change during a flush. That is due only if it replaced one that was. */
static bool stands_in(const known_change *change, ag_serial last)
{
    return change->replaces && change->replaces <= last;
}

static bool is_miss(const known_change *change, ag_serial last)
{
    if (!change->count || change->outcome == AG_OK || change->named ||
        (change->outcome == AG_SUPERSEDED && change->count == 1))
        return false;
    return change->outcome != AG_PENDING || change->serial <= last || stands_in(change, last);
}

static void name_miss(known_change *change, const ag_miss *miss)
{
    REQUIRE_STATUS(miss->status, change->outcome);
    REQUIRE_EQUAL(miss->sprite.bits, change->parts[0].sprite->sprite.bits);
}

void model_check_flush(atlas_model *model, ag_serial last, ag_status status, const ag_miss *misses,
                       size_t count, size_t capacity)
{
    status_set failures = 0;
    size_t due = 0, listed = 0;
    for (known_change *c = model->changes; c < model->changes + model->change_count; c++) {
        if (!is_miss(c, last))
            continue;
        due++;
        bool found = !misses;
        for (size_t i = 0; !found && i < count; i++) {
            found = misses[i].serial == c->serial;
            if (found)
                name_miss(c, &misses[i]);
            listed += found;
        }
        if (c->outcome != AG_PENDING) {
            failures |= ONLY(c->outcome);
            c->named = found;
        }
    }
    REQUIRE_ONE_OF(status, failures ? failures : ONLY(due ? AG_PENDING : AG_OK));
    if (!misses)
        return;
    REQUIRE_EQUAL(listed, count);
    REQUIRE_EQUAL(count, due < capacity ? due : capacity);
    if (count)
        REQUIRE_STATUS(misses[0].status, status);
}

static void check_region(const atlas_model *model, const ag_sprite_info *info, uint32_t flags)
{
    ag_rect region = info->region, rect = info->location.rect;
    uint32_t cell = model_cell(model), padding = model_padding(model, flags);
    REQUIRE(region.x % cell == 0 && region.y % cell == 0);
    REQUIRE_EQUAL(region.width, region_side(model, rect.width, flags));
    REQUIRE_EQUAL(region.height, region_side(model, rect.height, flags));
    REQUIRE(rect_inside(rect, (ag_rect){region.x + padding, region.y + padding,
                                        region.width - 2 * padding, region.height - 2 * padding}));
}

void model_check_regions(atlas_model *model, scene *listed)
{
    for (size_t i = 0; i < model->shown.count; i++) {
        ag_sprite_info *info = &model->shown.sprites[i];
        const ag_sprite_info *found = scene_find(listed, info->sprite);
        REQUIRE(found);
        info->region = found->region;
        if (!info->location.page_id)
            continue;
        check_region(model, info, model_known_sprite(model, info->sprite)->shown_flags);
        for (const ag_sprite_info *other = model->shown.sprites; other < info; other++) {
            if (other->location.page_id == info->location.page_id)
                REQUIRE(!rects_overlap(other->region, info->region));
            else if (other->location.page_id)
                REQUIRE(!(model->desc.flags & AG_ATLAS_ONE_GROWING_PAGE));
        }
    }
}

void model_check_atlas_stats(const atlas_model *model, const ag_atlas_stats *stats)
{
    uint64_t total_area = 0;
    for (size_t i = 0; i < model->page_count; i++)
        total_area += (uint64_t)model->pages[i].width * model->pages[i].height;
    REQUIRE_EQUAL(stats->pages, model->page_count);
    REQUIRE_EQUAL(stats->total_area, total_area);
    REQUIRE_EQUAL(stats->live_area, scene_area(&model->shown));
    REQUIRE(stats->reserved_area <= total_area && stats->waiting_area <= total_area &&
            stats->free_area <= total_area);
    REQUIRE_EQUAL(stats->live_area + stats->reserved_area + stats->waiting_area + stats->free_area,
                  total_area);
    REQUIRE_EQUAL(stats->sprites, model->shown.count);
    /* It counts uploads that were published when ordered, until they have finished. */
    REQUIRE(stats->queued_changes >= model_unfinished(model));
    REQUIRE_EQUAL(stats->sprites_added, model->counts.sprites_added);
    REQUIRE_EQUAL(stats->sprites_updated, model->counts.sprites_updated);
    REQUIRE_EQUAL(stats->sprites_removed, model->counts.sprites_removed);
    REQUIRE_EQUAL(stats->sprites_evicted, model->counts.sprites_evicted);
    REQUIRE_EQUAL(stats->sprites_refused, model->counts.sprites_refused);
    /* A fitted page that grows counts its regions, live or not. */
    if (model->desc.flags & AG_ATLAS_FITTED_PAGES)
        REQUIRE(stats->sprites_moved >= model->counts.sprites_moved);
    else
        REQUIRE_EQUAL(stats->sprites_moved, model->counts.sprites_moved);
}
