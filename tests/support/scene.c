#include "support/scene.h"

uint64_t rect_area(ag_rect rect)
{
    return (uint64_t)rect.width * rect.height;
}

bool rects_equal(ag_rect a, ag_rect b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static uint64_t right_of(ag_rect rect)
{
    return (uint64_t)rect.x + rect.width;
}

static uint64_t bottom_of(ag_rect rect)
{
    return (uint64_t)rect.y + rect.height;
}

bool rects_overlap(ag_rect a, ag_rect b)
{
    return rect_area(a) && rect_area(b) && a.x < right_of(b) && b.x < right_of(a) &&
           a.y < bottom_of(b) && b.y < bottom_of(a);
}

bool rect_inside(ag_rect inner, ag_rect outer)
{
    return rect_area(inner) && inner.x >= outer.x && inner.y >= outer.y &&
           right_of(inner) <= right_of(outer) && bottom_of(inner) <= bottom_of(outer);
}

void locate_on_page(ag_location *location, ag_page page)
{
    location->page_id = page.id;
    location->page_index = (uint16_t)page.index;
    location->u0 = (float)location->rect.x / (float)page.width;
    location->v0 = (float)location->rect.y / (float)page.height;
    location->u1 = (float)right_of(location->rect) / (float)page.width;
    location->v1 = (float)bottom_of(location->rect) / (float)page.height;
}

/* Multiplying by a reciprocal may differ from dividing in the last place. */
static bool nearly(float a, float b)
{
    return a - b <= 2e-7f && b - a <= 2e-7f;
}

void require_same_location(const ag_location *got, const ag_location *wanted)
{
    REQUIRE_EQUAL(got->flags, wanted->flags);
    REQUIRE_EQUAL(got->user_data, wanted->user_data);
    REQUIRE_EQUAL(got->page_id, wanted->page_id);
    REQUIRE_EQUAL(got->page_index, wanted->page_index);
    REQUIRE_EQUAL(got->levels, wanted->levels);
    REQUIRE(rects_equal(got->rect, wanted->rect));
    REQUIRE(nearly(got->u0, wanted->u0) && nearly(got->v0, wanted->v0));
    REQUIRE(nearly(got->u1, wanted->u1) && nearly(got->v1, wanted->v1));
}

ag_sprite_info *scene_find(scene *shown, ag_sprite sprite)
{
    for (size_t i = 0; i < shown->count; i++)
        if (shown->sprites[i].sprite.bits == sprite.bits)
            return &shown->sprites[i];
    return NULL;
}

void scene_put(scene *shown, const ag_sprite_info *info)
{
    scene_remove(shown, info->sprite);
    REQUIRE(shown->count < SCENE_SPRITES);
    shown->sprites[shown->count++] = *info;
}

void scene_remove(scene *shown, ag_sprite sprite)
{
    ag_sprite_info *found = scene_find(shown, sprite);
    if (found)
        *found = shown->sprites[--shown->count];
}

uint64_t scene_area(const scene *shown)
{
    uint64_t area = 0;
    for (size_t i = 0; i < shown->count; i++)
        area += rect_area(shown->sprites[i].region);
    return area;
}

void scene_read(scene *shown, const ag_snapshot *snapshot)
{
    shown->count = 0;
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each);) {
        REQUIRE(shown->count < SCENE_SPRITES);
        shown->sprites[shown->count++] = *each.info;
    }
}

void require_batch_agrees(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count)
{
    ag_location batch[SCENE_SPRITES], single;
    REQUIRE(count <= SCENE_SPRITES);
    size_t visible = ag_snapshot_lookup_batch(snapshot, sprites, count, batch);
    for (size_t i = 0; i < count; i++) {
        visible -= ag_snapshot_lookup(snapshot, sprites[i], &single) == AG_OK;
        require_same_location(&batch[i], &single);
    }
    REQUIRE_EQUAL(visible, 0);
}

void require_snapshot_shows(const ag_snapshot *snapshot, scene *shown)
{
    scene walked;
    scene_read(&walked, snapshot);
    REQUIRE_EQUAL(walked.count, shown->count);

    ag_sprite sprites[SCENE_SPRITES] = {{0}};
    for (size_t i = 0; i < shown->count; i++)
        sprites[i] = shown->sprites[i].sprite;
    require_batch_agrees(snapshot, sprites, shown->count);

    for (size_t i = 0; i < shown->count; i++) {
        const ag_sprite_info *wanted = &shown->sprites[i];
        const ag_sprite_info *listed = scene_find(&walked, wanted->sprite);
        REQUIRE(listed && rects_equal(listed->region, wanted->region));
        ag_location single;
        REQUIRE_OK(ag_snapshot_lookup(snapshot, wanted->sprite, &single));
        require_same_location(&single, &wanted->location);

        require_same_location(&listed->location, &wanted->location);
    }
}

void require_snapshot_pages(const ag_snapshot *snapshot, const scene *shown)
{
    ag_page pages[SCENE_SPRITES];
    size_t count = ag_snapshot_pages(snapshot, pages, SCENE_SPRITES), accounted = 0;
    REQUIRE(count <= shown->count);
    for (size_t p = 0; p < count; p++) {
        REQUIRE(p == 0 || pages[p - 1].index < pages[p].index);
        size_t before = accounted;
        for (size_t i = 0; i < shown->count; i++) {
            ag_location location = shown->sprites[i].location;
            if (location.page_id != pages[p].id)
                continue;
            locate_on_page(&location, pages[p]);
            require_same_location(&location, &shown->sprites[i].location);
            accounted++;
        }
        REQUIRE(accounted > before);
    }
    for (size_t i = 0; i < shown->count; i++)
        accounted += shown->sprites[i].location.page_id == 0;
    REQUIRE_EQUAL(accounted, shown->count);
}
