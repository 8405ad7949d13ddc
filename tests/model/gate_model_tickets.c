/* The model's sprites and tickets: which plans are accepted, and what becomes of them. */
#include "gate_model.h"

enum { FAILURES_REMEMBERED = 256 };

static const ag_rect any_page = {0, 0, AG_MAX_PAGE_SIDE, AG_MAX_PAGE_SIDE};

model_sprite *model_find_sprite(gate_model *model, ag_sprite sprite)
{
    for (size_t i = 0; i < model->sprite_count; i++)
        if (model->sprites[i].sprite.bits == sprite.bits && !model->sprites[i].removed)
            return &model->sprites[i];
    return NULL;
}

void model_make_sprite(gate_model *model, ag_sprite sprite)
{
    REQUIRE(sprite.bits != 0 && model->sprite_count < MODEL_ITEMS);
    for (size_t i = 0; i < model->sprite_count; i++) {
        const model_sprite *other = &model->sprites[i];
        REQUIRE(other->sprite.bits != sprite.bits);
        REQUIRE(other->removed || AG_SPRITE_SLOT(other->sprite) != AG_SPRITE_SLOT(sprite));
    }
    model->sprites[model->sprite_count++] = (model_sprite){.sprite = sprite};
}

static bool has_destination(const ag_entry *entry)
{
    return entry->kind == AG_ENTRY_MOVE ||
           (entry->kind == AG_ENTRY_UPLOAD &&
            (entry->to_page || !rects_equal(entry->to, (ag_rect){0})));
}

static status_set problem_if(bool condition, ag_status status)
{
    return condition ? ONLY(status) : 0;
}

static status_set destination_problems(gate_model *model, const ag_entry *entry)
{
    const model_page *page = model_find_page(model, entry->to_page);
    if (!page || page->closed)
        return ONLY(AG_STALE_HANDLE) | problem_if(!rect_inside(entry->to, any_page), AG_BAD_RECT);
    ag_rect whole = {0, 0, page->page.width, page->page.height};
    return problem_if(!rect_inside(entry->to, whole), AG_BAD_RECT) |
           problem_if(!model_area_is_free(model, page, entry->to), AG_OVERLAP);
}

static status_set move_problems(const model_sprite *sprite, const ag_entry *entry)
{
    const model_region *now = sprite->region;
    bool from_now =
        now && now->page->page.id == entry->from_page && rects_equal(now->rect, entry->from);
    bool same_size = entry->from.width == entry->to.width && entry->from.height == entry->to.height;
    return problem_if(!from_now, AG_WRONG_SOURCE) | problem_if(!same_size, AG_SIZE_CHANGED) |
           problem_if(!rect_inside(entry->from, any_page), AG_BAD_RECT) |
           problem_if(now && now->uploading, AG_BUSY);
}

static status_set entry_problems(gate_model *model, const ag_entry *entry)
{
    status_set problems = has_destination(entry) ? destination_problems(model, entry) : 0;
    if (entry->kind == AG_ENTRY_UPLOAD && !rects_equal(entry->rect, (ag_rect){0}))
        problems |= problem_if(!rect_inside(entry->rect, entry->to), AG_BAD_RECT);
    const model_sprite *sprite = model_find_sprite(model, entry->sprite);
    if (!sprite)
        return problems | ONLY(AG_STALE_HANDLE);
    if (entry->kind == AG_ENTRY_MOVE)
        problems |= move_problems(sprite, entry);
    return problems |
           problem_if(sprite->pending && sprite->pending->entry.kind != AG_ENTRY_MOVE, AG_BUSY);
}

status_set model_plan_problems(gate_model *model, const ag_entry *entries, size_t count)
{
    status_set problems = problem_if(count == 0, AG_EMPTY_PLAN);
    for (const ag_entry *entry = entries; entry < entries + count; entry++) {
        problems |= entry_problems(model, entry);
        for (const ag_entry *other = entries; other < entry; other++) {
            problems |= problem_if(other->sprite.bits == entry->sprite.bits, AG_DUPLICATE);
            if (has_destination(entry) && has_destination(other))
                problems |= problem_if(other->to_page == entry->to_page &&
                                           rects_overlap(other->to, entry->to),
                                       AG_OVERLAP);
        }
    }
    return problems;
}

static void withdraw(model_entry *entry)
{
    entry->withdrawn = true;
    entry->sprite->pending = NULL;
    if (entry->to)
        entry->to->planned = false;
}

static void end_ticket(model_ticket *ticket)
{
    ticket->pending = false;
    for (size_t i = 0; i < ticket->count; i++)
        if (!ticket->entries[i].withdrawn)
            withdraw(&ticket->entries[i]);
}

static void reserve_regions(gate_model *model, model_entry *entry)
{
    REQUIRE(model->region_count < MODEL_ITEMS);
    REQUIRE_EQUAL(entry->entry.tag, model->region_count);
    entry->unsettled = true;
    entry->to = &model->regions[model->region_count++];
    *entry->to = (model_region){.page = model_find_page(model, entry->entry.to_page),
                                .rect = entry->entry.to,
                                .planned = true,
                                .copies = 1,
                                .uploading = entry->entry.kind == AG_ENTRY_UPLOAD};
    if (entry->entry.kind == AG_ENTRY_MOVE) {
        entry->from = entry->sprite->region;
        entry->from->copies++;
    }
}

static void accept_plan(gate_model *model, model_ticket *ticket, const ag_entry *entries,
                        size_t count)
{
    *ticket = (model_ticket){.pending = true, .count = count};
    for (size_t i = 0; i < count; i++) {
        model_entry *entry = &ticket->entries[i];
        model_sprite *sprite = model_find_sprite(model, entries[i].sprite);
        REQUIRE(sprite);
        *entry = (model_entry){.entry = entries[i], .ticket = ticket, .sprite = sprite};
        if (sprite->pending && entries[i].kind == AG_ENTRY_MOVE)
            end_ticket(sprite->pending->ticket);
        else if (sprite->pending)
            withdraw(sprite->pending);
        sprite->pending = entry;
        if (has_destination(&entries[i]))
            reserve_regions(model, entry);
    }
}

void model_begin(gate_model *model, const ag_entry *entries, size_t count, ag_ticket ticket)
{
    REQUIRE(model->ticket_count < MODEL_ITEMS);
    model_ticket *begun = &model->tickets[model->ticket_count++];
    REQUIRE_EQUAL(AG_TICKET_GENERATION(ticket), model->ticket_count);
    accept_plan(model, begun, entries, count);
    begun->ticket = ticket;
}

static void settle(model_entry *entry)
{
    entry->unsettled = false;
    entry->to->copies--;
    entry->to->uploading = false;
    if (entry->from)
        entry->from->copies--;
}

static model_entry *find_entry(model_ticket *ticket, ag_sprite sprite)
{
    for (size_t i = 0; i < ticket->count; i++)
        if (ticket->entries[i].entry.sprite.bits == sprite.bits)
            return &ticket->entries[i];
    return NULL;
}

bool model_ticket_is_over(const model_ticket *ticket)
{
    for (size_t i = 0; i < ticket->count; i++)
        if (ticket->entries[i].unsettled)
            return false;
    return !ticket->pending;
}

static status_set refuse_unnamed_sprite(const model_ticket *ticket)
{
    return ONLY(model_ticket_is_over(ticket) ? AG_STALE_TICKET : AG_STALE_HANDLE);
}

status_set model_report(gate_model *model, model_ticket *ticket, ag_sprite sprite, ag_report report)
{
    model_entry *entry = find_entry(ticket, sprite);
    if (!entry)
        return refuse_unnamed_sprite(ticket);
    bool counts = !entry->withdrawn;
    if (entry->unsettled && report == AG_REPORT_ORDERED) {
        entry->ordered = entry->entry.kind == AG_ENTRY_UPLOAD;
    } else if (entry->unsettled) {
        settle(entry);
        if (counts && report != AG_REPORT_FINISHED) {
            end_ticket(ticket);
            ticket->failure = ++model->failures;
        }
    }
    return ONLY(counts ? AG_OK : AG_STALE_TICKET);
}

status_set model_report_batch(gate_model *model, model_ticket *ticket, const ag_sprite *sprites,
                              size_t count, ag_report report)
{
    for (size_t i = 0; sprites && i < count; i++)
        if (!find_entry(ticket, sprites[i]))
            return refuse_unnamed_sprite(ticket);
    status_set answer = ONLY(ticket->pending ? AG_OK : AG_STALE_TICKET);
    for (size_t i = 0; i < (sprites ? count : ticket->count); i++)
        model_report(model, ticket, sprites ? sprites[i] : ticket->entries[i].entry.sprite, report);
    return answer;
}

static ag_location location_after(gate_model *model, const model_entry *planned)
{
    const ag_entry *entry = &planned->entry;
    ag_location location = {.rect = rect_area(entry->rect) ? entry->rect : entry->to,
                            .user_data = entry->user_data,
                            .levels = (uint8_t)(entry->levels ? entry->levels : 1),
                            .flags = (uint8_t)(AG_LOCATION_VISIBLE | entry->flags)};
    if (entry->kind == AG_ENTRY_MOVE) {
        location = scene_find(&model->shown, entry->sprite)->location;
        location.rect.x += entry->to.x - entry->from.x;
        location.rect.y += entry->to.y - entry->from.y;
    }
    if (planned->to)
        locate_on_page(&location, planned->to->page->page);
    return location;
}

static void publish(gate_model *model, model_ticket *ticket)
{
    model->epoch++;
    for (model_entry *entry = ticket->entries; entry < ticket->entries + ticket->count; entry++) {
        if (entry->withdrawn)
            continue;
        model_sprite *sprite = entry->sprite;
        if (sprite->region)
            sprite->region->died = model->epoch;
        sprite->region = entry->to;
        if (entry->to)
            entry->to->born = model->epoch;
        sprite->removed = entry->entry.kind == AG_ENTRY_REMOVE;
        if (sprite->removed)
            scene_remove(&model->shown, sprite->sprite);
        else
            scene_put(&model->shown, &(ag_sprite_info){sprite->sprite, location_after(model, entry),
                                                       entry->entry.to});
    }
    end_ticket(ticket);
}

void model_adopt(gate_model *model, const ag_entry *entries, size_t count)
{
    model_ticket ticket;
    accept_plan(model, &ticket, entries, count);
    model_report_batch(model, &ticket, NULL, 0, AG_REPORT_FINISHED);
    publish(model, &ticket);
}

static bool failed_lately(const gate_model *model, const model_ticket *ticket)
{
    return ticket->failure && model->failures - ticket->failure < FAILURES_REMEMBERED;
}

status_set model_try_commit(gate_model *model, model_ticket *ticket)
{
    if (!ticket->pending)
        return ONLY(failed_lately(model, ticket) ? AG_COPY_FAILED : AG_STALE_TICKET);
    for (size_t i = 0; i < ticket->count; i++) {
        const model_entry *entry = &ticket->entries[i];
        if (entry->unsettled && !entry->ordered && !entry->withdrawn)
            return ONLY(AG_INCOMPLETE);
    }
    publish(model, ticket);
    model->generation = AG_TICKET_GENERATION(ticket->ticket);
    return ONLY(AG_OK);
}

status_set model_abort(gate_model *model, model_ticket *ticket)
{
    if (!ticket->pending)
        return ONLY(failed_lately(model, ticket) ? AG_OK : AG_STALE_TICKET);
    end_ticket(ticket);
    return ONLY(AG_OK);
}
