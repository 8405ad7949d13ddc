#include "rivals/shelf.h"

#include "common/measure.h"

/* Heights are rounded up to even numbers as far as 32, and then to eight steps in each doubling. A
 * sprite may take a row of its own class or of the next four, which are up to half as high again.
 */
enum { CLASSES = 17 + 10 * 8, CLASSES_TRIED = 5 };

typedef struct gap {
    uint32_t start, length;
} gap;

/* What is free along a line, in order. */
typedef struct gap_list {
    gap *gaps;
    uint32_t count, capacity;
    uint32_t longest; /* may be too high */
} gap_list;

typedef struct shelf_row {
    struct shelf_row *next, **link; /* within its class */
    struct shelf_page *page;
    uint32_t y, height;
    gap_list free;
} shelf_row;

typedef struct shelf_page {
    struct shelf_page *next;
    gap_list free;
    shelf_row *rows[CLASSES + CLASSES_TRIED];
} shelf_page;

struct shelf_atlas {
    uint32_t width, height, max_pages, page_count;
    shelf_page *pages;
};

static void remove_gap(gap_list *list, gap *gone)
{
    memmove(gone, gone + 1, (size_t)(list->gaps + --list->count - gone) * sizeof *gone);
}

/* From the start of the shortest gap that will do. */
static bool take(gap_list *list, uint32_t length, uint32_t *start)
{
    if (list->longest < length)
        return false;
    gap *best = NULL;
    list->longest = 0;
    for (gap *next = list->gaps; next < list->gaps + list->count; next++) {
        list->longest = MAX(list->longest, next->length);
        if (next->length >= length && (!best || next->length < best->length))
            best = next;
    }
    if (!best)
        return false;
    *start = best->start;
    *best = (gap){best->start + length, best->length - length};
    if (best->length == 0)
        remove_gap(list, best);
    return true;
}

/* Returns the length of the gap that it becomes part of. */
static uint32_t give(gap_list *list, gap freed)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 8;
        list->gaps = must_grow(list->gaps, list->count, list->capacity, sizeof *list->gaps);
    }
    gap *at = list->gaps, *end = list->gaps + list->count;
    while (at < end && at->start < freed.start)
        at++;
    if (at > list->gaps && at[-1].start + at[-1].length == freed.start) {
        (--at)->length += freed.length;
    } else {
        memmove(at + 1, at, (size_t)(end++ - at) * sizeof *at);
        list->count++;
        *at = freed;
    }
    if (at + 1 < end && at->start + at->length == at[1].start) {
        at->length += at[1].length;
        remove_gap(list, at + 1);
    }
    list->longest = MAX(list->longest, at->length);
    return at->length;
}

static uint32_t class_of(uint32_t height, uint32_t *rounded)
{
    uint32_t step = 2, below = 0;
    for (; height > 16 * step; step *= 2)
        below += 8;
    uint32_t steps = (height + step - 1) / step;
    *rounded = steps * step;
    return below + steps;
}

static shelf_row *open_row(const shelf_atlas *atlas, shelf_page *page, shelf_row **link,
                           uint32_t height)
{
    uint32_t y;
    if (!take(&page->free, height, &y))
        return NULL;
    shelf_row *row = must_allocate(1, sizeof *row);
    *row = (shelf_row){.next = *link, .link = link, .page = page, .y = y, .height = height};
    if (row->next)
        row->next->link = &row->next;
    *link = row;
    give(&row->free, (gap){0, atlas->width});
    return row;
}

static void close_row(shelf_row *row)
{
    *row->link = row->next;
    if (row->next)
        row->next->link = row->link;
    free(row->free.gaps);
    free(row);
}

static void close_page(shelf_atlas *atlas, shelf_page *page)
{
    shelf_page **link = &atlas->pages;
    while (*link != page)
        link = &(*link)->next;
    *link = page->next;
    atlas->page_count--;
    free(page->free.gaps);
    free(page);
}

static bool place_in(shelf_row *row, uint32_t width, uint32_t height, shelf_place *place)
{
    uint32_t x;
    if (row->height < height || !take(&row->free, width, &x))
        return false;
    *place = (shelf_place){row, (uint16_t)x, (uint16_t)row->y, (uint16_t)width, (uint16_t)height};
    return true;
}

bool shelf_allocate(shelf_atlas *atlas, uint32_t width, uint32_t height, shelf_place *place)
{
    uint32_t rounded, height_class = class_of(height, &rounded);
    /* Rounding must not cost a page one of its rows. */
    rounded = MIN(rounded, atlas->height / (atlas->height / height));
    for (shelf_page **link = &atlas->pages;; link = &(*link)->next) {
        if (!*link) {
            if (atlas->page_count == atlas->max_pages)
                return false;
            atlas->page_count++;
            *link = must_allocate(1, sizeof **link);
            give(&(*link)->free, (gap){0, atlas->height});
        }
        shelf_page *page = *link;
        for (uint32_t tried = height_class; tried < height_class + CLASSES_TRIED; tried++)
            for (shelf_row *row = page->rows[tried]; row; row = row->next)
                if (place_in(row, width, height, place))
                    return true;
        shelf_row *row = open_row(atlas, page, &page->rows[height_class], rounded);
        if (row)
            return place_in(row, width, height, place);
    }
}

void shelf_free(shelf_atlas *atlas, shelf_place place)
{
    shelf_row *row = place.row;
    if (give(&row->free, (gap){place.x, place.width}) < atlas->width)
        return;
    shelf_page *page = row->page;
    bool is_empty = give(&page->free, (gap){row->y, row->height}) == atlas->height;
    close_row(row);
    if (is_empty)
        close_page(atlas, page);
}

uint32_t shelf_page_count(const shelf_atlas *atlas)
{
    return atlas->page_count;
}

shelf_atlas *shelf_create(uint32_t page_width, uint32_t page_height, uint32_t max_pages)
{
    shelf_atlas *atlas = must_allocate(1, sizeof *atlas);
    *atlas = (shelf_atlas){.width = page_width, .height = page_height, .max_pages = max_pages};
    return atlas;
}

void shelf_destroy(shelf_atlas *atlas)
{
    for (shelf_page *page = atlas->pages, *next_page; page; page = next_page) {
        next_page = page->next;
        for (size_t height_class = 0; height_class < CLASSES; height_class++)
            for (shelf_row *row = page->rows[height_class], *next; row; row = next) {
                next = row->next;
                close_row(row);
            }
        close_page(atlas, page);
    }
    free(atlas);
}
