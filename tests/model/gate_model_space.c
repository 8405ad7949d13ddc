/* The model's pages and regions: what is free, and what may come free. */
#include "gate_model.h"

model_page *model_find_page(gate_model *model, uint32_t id)
{
    for (size_t i = 0; i < model->page_count; i++)
        if (model->pages[i].page.id == id && !model->pages[i].gone)
            return &model->pages[i];
    return NULL;
}

static bool index_in_use(const gate_model *model, uint32_t index)
{
    for (size_t i = 0; i < model->page_count; i++)
        if (model->pages[i].page.index == index && !model->pages[i].gone)
            return true;
    return false;
}

void model_open_page(gate_model *model, ag_page page)
{
    uint32_t lowest = 0;
    while (index_in_use(model, lowest))
        lowest++;
    REQUIRE_EQUAL(page.index, lowest);
    REQUIRE(page.id != 0 && model->page_count < MODEL_ITEMS);
    for (size_t i = 0; i < model->page_count; i++)
        REQUIRE(model->pages[i].page.id != page.id);
    model->pages[model->page_count++] = (model_page){.page = page};
}

status_set model_close_page(gate_model *model, uint32_t id)
{
    model_page *page = model_find_page(model, id);
    if (!page || page->closed)
        return ONLY(AG_STALE_HANDLE);
    page->closed = true;
    return ONLY(AG_OK);
}

bool model_area_is_free(const gate_model *model, const model_page *page, ag_rect rect)
{
    for (size_t i = 0; i < model->region_count; i++) {
        const model_region *region = &model->regions[i];
        if (!region->freed && region->page == page && rects_overlap(region->rect, rect))
            return false;
    }
    return true;
}

static bool can_be_seen(const gate_model *model, const model_region *region)
{
    if (!region->born)
        return false;
    if (!region->died || region->died > model->reclaimed_epoch)
        return true;
    for (const model_hold *hold = model->holds; hold < model->holds + MODEL_HOLDS; hold++)
        if (hold->snapshot && region->born <= hold->epoch && hold->epoch < region->died)
            return true;
    return false;
}

static bool region_may_come_free(const gate_model *model, const model_region *region)
{
    return !region->freed && !region->planned && !region->copies && !can_be_seen(model, region);
}

static bool page_may_come_free(const gate_model *model, const model_page *page)
{
    ag_rect whole = {0, 0, page->page.width, page->page.height};
    return page->closed && !page->gone && model_area_is_free(model, page, whole);
}

bool model_has_freed(const gate_model *model)
{
    for (size_t i = 0; i < model->region_count; i++)
        if (region_may_come_free(model, &model->regions[i]))
            return true;
    for (size_t i = 0; i < model->page_count; i++)
        if (page_may_come_free(model, &model->pages[i]))
            return true;
    return false;
}

void model_take_freed(gate_model *model, const ag_freed *freed)
{
    model_page *page = model_find_page(model, freed->page.id);
    REQUIRE(page && memcmp(&page->page, &freed->page, sizeof freed->page) == 0);
    if (rects_equal(freed->region, (ag_rect){0})) {
        REQUIRE(page_may_come_free(model, page));
        page->gone = true;
        return;
    }
    REQUIRE(freed->tag < model->region_count); /* each plan tags a region with its position */
    model_region *region = &model->regions[freed->tag];
    REQUIRE(region->page == page && rects_equal(region->rect, freed->region));
    REQUIRE(region_may_come_free(model, region));
    region->freed = true;
}

static void check_areas(const gate_model *model, const ag_gate_stats *stats)
{
    uint64_t taken = 0, reserved = 0, either = 0;
    for (size_t i = 0; i < model->region_count; i++) {
        const model_region *region = &model->regions[i];
        uint64_t area = region->freed ? 0 : rect_area(region->rect);
        taken += area;
        if (!region->born && (region->planned || region->copies))
            reserved += area;
        if (region->died && region->copies)
            either += area; /* it waits for readers and for a copy */
    }
    REQUIRE_EQUAL(stats->live_area, scene_area(&model->shown));
    REQUIRE(stats->reserved_area >= reserved && stats->reserved_area <= reserved + either);
    REQUIRE_EQUAL(stats->live_area + stats->reserved_area + stats->waiting_area, taken);
    REQUIRE_EQUAL(stats->free_area, stats->total_area - taken);
}

static uint64_t count_held_epochs(const gate_model *model)
{
    uint64_t count = 0;
    for (size_t i = 0; i < MODEL_HOLDS; i++) {
        bool first = model->holds[i].snapshot;
        for (size_t j = 0; j < i; j++)
            first &= !model->holds[j].snapshot || model->holds[j].epoch != model->holds[i].epoch;
        count += first;
    }
    return count;
}

void model_check_stats(const gate_model *model, const ag_gate_stats *stats)
{
    uint64_t pages = 0, total_area = 0, pending = 0;
    for (const model_page *page = model->pages; page < model->pages + model->page_count; page++) {
        pages += !page->gone;
        total_area += page->gone ? 0 : (uint64_t)page->page.width * page->page.height;
    }
    for (size_t i = 0; i < model->ticket_count; i++)
        pending += model->tickets[i].pending;
    REQUIRE_EQUAL(stats->pages, pages);
    REQUIRE_EQUAL(stats->total_area, total_area);
    REQUIRE_EQUAL(stats->pending_tickets, pending);
    REQUIRE_EQUAL(stats->sprites, model->shown.count);
    REQUIRE_EQUAL(stats->epoch, model->epoch);
    REQUIRE_EQUAL(stats->generation, model->generation);
    REQUIRE_EQUAL(stats->held_snapshots, count_held_epochs(model));
    check_areas(model, stats);
}
