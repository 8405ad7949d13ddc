/* Random plans for a gate. Pages are tiny, so that regions touch and space is reused. */
#include "gate_walk.h"

enum { TRIES = 12, LONGEST_SIDE = 9 };

model_page *pick_page(gate_model *model, rng *random)
{
    model_page *page = NULL;
    for (int i = 0; model->page_count && i < TRIES && (!page || page->closed); i++)
        page = &model->pages[rng_below(random, model->page_count)];
    return page;
}

model_ticket *pick_ticket(gate_model *model, rng *random)
{
    model_ticket *picked = NULL;
    bool any = rng_chance(random, 10);
    uint32_t candidates = 0;
    for (size_t i = 0; i < model->ticket_count; i++)
        if ((any || !model_ticket_is_over(&model->tickets[i])) &&
            rng_below(random, ++candidates) == 0)
            picked = &model->tickets[i];
    return picked;
}

ag_sprite pick_sprite(gate_model *model, rng *random)
{
    const model_sprite *sprite = NULL;
    for (int i = 0; model->sprite_count && i < TRIES && (!sprite || sprite->removed); i++)
        sprite = &model->sprites[rng_below(random, model->sprite_count)];
    return sprite ? sprite->sprite : (ag_sprite){0};
}

static void draw_destination(gate_model *model, rng *random, ag_entry *entry)
{
    const model_page *page = pick_page(model, random);
    if (!page)
        return;
    entry->to_page = page->page.id;
    entry->to.x = rng_below(random, page->page.width);
    entry->to.y = rng_below(random, page->page.height);
}

static void draw_upload(gate_model *model, rng *random, ag_entry *entry)
{
    entry->kind = AG_ENTRY_UPLOAD;
    entry->user_data = rng_next(random);
    entry->levels = rng_below(random, 4);
    if (rng_chance(random, 8))
        return; /* without area */
    entry->flags = rng_chance(random, 25) ? AG_LOCATION_ROTATED : 0;
    uint32_t longest = rng_chance(random, 10) ? 8 * LONGEST_SIDE : LONGEST_SIDE;
    entry->to.width = rng_between(random, 1, longest);
    entry->to.height = rng_between(random, 1, longest);
    draw_destination(model, random, entry);
    if (entry->to.width > 2 && rng_chance(random, 50))
        entry->rect =
            (ag_rect){entry->to.x + 1, entry->to.y, entry->to.width - 2, entry->to.height};
}

static ag_entry draw_entry(gate_model *model, rng *random, uint32_t move_percent)
{
    ag_entry entry = {.sprite = pick_sprite(model, random)};
    const ag_sprite_info *now = scene_find(&model->shown, entry.sprite);
    if (now && now->location.page_id && rng_chance(random, move_percent)) {
        entry.kind = AG_ENTRY_MOVE;
        entry.from_page = now->location.page_id;
        entry.from = entry.to = now->region;
        draw_destination(model, random, &entry);
    } else if (rng_chance(random, 25)) {
        entry.kind = AG_ENTRY_REMOVE;
    } else {
        draw_upload(model, random, &entry);
    }
    return entry;
}

/* Changes one thing, which may or may not make the plan invalid. */
static void disturb(gate_model *model, rng *random, ag_entry *entry)
{
    uint32_t *numbers[] = {&entry->to.x,        &entry->to.y,    &entry->to.width,
                           &entry->to.height,   &entry->to_page, &entry->rect.x,
                           &entry->rect.height, &entry->from.x,  &entry->from.y,
                           &entry->from_page};
    size_t in_use = entry->kind == AG_ENTRY_MOVE ? COUNT_OF(numbers) : COUNT_OF(numbers) - 3;
    if (!entry->to_page || rng_chance(random, 15)) {
        entry->sprite = pick_sprite(model, random);
        return;
    }
    uint32_t *number = numbers[rng_below(random, in_use)];
    const uint32_t values[] = {*number + 1, *number - 1, *number + 0x10000, 0, UINT32_MAX};
    *number = values[rng_below(random, COUNT_OF(values))];
}

/* Looks for a plan with just one thing wrong, so that no other check hides a missing one. */
static void spoil(gate_model *model, rng *random, uint32_t move_percent, ag_entry *entries,
                  size_t count)
{
    static const ag_status problems[] = {AG_BUSY,         AG_BUSY,     AG_STALE_HANDLE,
                                         AG_DUPLICATE,    AG_BAD_RECT, AG_SIZE_CHANGED,
                                         AG_WRONG_SOURCE, AG_OVERLAP};
    status_set wanted = ONLY(problems[rng_below(random, COUNT_OF(problems))]);
    ag_entry *entry = &entries[rng_below(random, count)];
    for (int i = 0; i < 4 * TRIES && model_plan_problems(model, entries, count) != wanted; i++) {
        *entry = draw_entry(model, random, move_percent);
        if (rng_chance(random, 50))
            disturb(model, random, entry);
    }
}

size_t draw_plan(gate_model *model, rng *random, bool no_moves, ag_entry *entries)
{
    static const uint32_t move_percents[] = {0, 50, 100, 100};
    uint32_t move_percent = no_moves ? 0 : move_percents[rng_below(random, 4)];
    size_t wanted = rng_between(random, 1, MODEL_PLAN), count = 0;
    for (size_t i = 0; i < wanted * 4 && count < wanted; i++) {
        entries[count] = draw_entry(model, random, move_percent);
        count += !model_plan_problems(model, entries, count + 1);
    }
    if (count && rng_chance(random, 30))
        spoil(model, random, move_percent, entries, count);

    uint32_t tag = (uint32_t)model->region_count;
    for (size_t i = 0; i < count; i++)
        if (entries[i].to_page)
            entries[i].tag = tag++;
    return count;
}
