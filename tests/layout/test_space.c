/* The holes of a page, against what a map of its cells says they should be. */
#include "driver.h"

#include "layout/free_space/maximal.h"

#include <stdlib.h>

enum { MOST_SIDE = 200, MOST_TAKEN = 20000 };

typedef struct model {
    driver *dice;
    ag_hole_work work;
    ag_holes holes;
    int side, origin; /* the page is a square that starts at `origin` both ways */
    uint8_t cells[MOST_SIDE][MOST_SIDE];
    int sums[MOST_SIDE + 1][MOST_SIDE + 1];
    ag_inset taken[MOST_TAKEN];
    uint32_t taken_count;
} model;

static model *make_model(int side, int origin, uint64_t seed)
{
    model *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->dice = driver_create((driver_config){0});
    self->dice->random.state = seed;
    self->work.heap = &self->dice->heap;
    self->side = side;
    self->origin = origin;
    assert_true(
        ag_holes_reset(&self->holes, self->work.heap, ag_inset_at(origin, origin, side, side)));
    return self;
}

static void free_model(model *self)
{
    ag_holes_release(&self->holes, self->work.heap);
    ag_hole_work_release(&self->work);
    driver_destroy(self->dice);
    free(self);
}

/* Returns whether any of the cells already had that value. */
static bool paint(model *self, ag_inset place, uint8_t value, bool really)
{
    ag_rect rect = ag_inset_rect(place);
    bool clash = false;
    for (uint32_t y = rect.y; y < rect.y + rect.height; y++)
        for (uint32_t x = rect.x; x < rect.x + rect.width; x++) {
            uint8_t *cell = &self->cells[(int)y - self->origin][(int)x - self->origin];
            clash |= *cell == value;
            *cell = really ? value : *cell;
        }
    return clash;
}

static void take_random(model *self, uint32_t longest)
{
    int width = 1 + (int)driver_random(self->dice, longest),
        height = 1 + (int)driver_random(self->dice, longest);
    int x = (int)driver_random(self->dice, (uint32_t)(self->side - width + 1));
    int y = (int)driver_random(self->dice, (uint32_t)(self->side - height + 1));
    ag_inset place = ag_inset_at(self->origin + x, self->origin + y, width, height);
    if (paint(self, place, 1, false))
        return;
    paint(self, place, 1, true);
    self->taken[self->taken_count++] = place;
    assert_true(ag_holes_take(&self->holes, &self->work, place));
}

static void give_random(model *self)
{
    ag_inset *place = &self->taken[driver_random(self->dice, self->taken_count)];
    paint(self, *place, 0, true);
    assert_true(ag_holes_give(&self->holes, &self->work, *place));
    *place = self->taken[--self->taken_count];
}

static bool is_free(const model *self, int x0, int y0, int x1, int y1)
{
    return x0 >= 0 && y0 >= 0 && x1 <= self->side && y1 <= self->side &&
           self->sums[y1][x1] - self->sums[y0][x1] - self->sums[y1][x0] + self->sums[y0][x0] == 0;
}

static size_t list_maximal(model *self, ag_inset *found)
{
    for (int y = 0; y < self->side; y++)
        for (int x = 0; x < self->side; x++)
            self->sums[y + 1][x + 1] =
                self->cells[y][x] + self->sums[y][x + 1] + self->sums[y + 1][x] - self->sums[y][x];
    size_t count = 0;
    for (int y = 0; y < self->side; y++)
        for (int x = 0; x < self->side; x++)
            for (int x1 = x + 1, y1 = self->side; is_free(self, x, y, x1, y + 1); x1++) {
                while (!is_free(self, x, y, x1, y1))
                    y1--;
                if (!is_free(self, x - 1, y, x1, y1) && !is_free(self, x, y - 1, x1, y1) &&
                    !is_free(self, x, y, x1 + 1, y1))
                    found[count++] =
                        ag_inset_at(self->origin + x, self->origin + y, x1 - x, y1 - y);
            }
    return count;
}

static int by_value(const void *a, const void *b)
{
    return (*(const ag_inset *)a > *(const ag_inset *)b) -
           (*(const ag_inset *)a < *(const ag_inset *)b);
}

static void assert_finds_all_that_fit(model *self, ag_size size, const ag_inset *maximal,
                                      size_t count, ag_inset *found)
{
    size_t found_count = 0, matched = 0;
    ag_size_search search;
    ag_size_search_start(&search);
    for (size_t more; (more = ag_holes_fitting(&self->holes, size, &search));)
        while (more)
            found[found_count++] = search.found[--more];
    qsort(found, found_count, sizeof *found, by_value);
    for (size_t i = 0; i < count; i++)
        if (ag_size_holds(ag_inset_size(maximal[i]), size))
            assert_true(matched < found_count && found[matched++] == maximal[i]);
    assert_int_equal(matched, found_count);
}

/* The searches also leave misses behind, which the next changes must refute. */
static void assert_exact(model *self)
{
    size_t most = 4 * (size_t)self->side * (size_t)self->side;
    ag_inset *maximal = calloc(2 * most, sizeof *maximal);
    assert_non_null(maximal);
    size_t count = list_maximal(self, maximal);
    qsort(maximal, count, sizeof *maximal, by_value);
    assert_finds_all_that_fit(self, (ag_size){1, 1}, maximal, count, maximal + most);
    for (int i = 0; i < 6; i++) {
        ag_size size = {1 + (int)driver_random(self->dice, 12),
                        1 + (int)driver_random(self->dice, 12)};
        assert_finds_all_that_fit(self, size, maximal, count, maximal + most);
    }
    free(maximal);
}

TEST(holes_are_the_maximal_free_rectangles_after_every_change)
{
    enum { SIDE = 20 };
    for (uint32_t seed = 0; seed < 16; seed++) {
        model *self = make_model(SIDE, seed % 2 ? AG_SPAN - SIDE : 0, seed);
        for (int step = 0; step < 400; step++) {
            if (self->taken_count && driver_random(self->dice, 10) < (step < 300 ? 2 : 7))
                give_random(self);
            else
                take_random(self, 2 + seed / 2);
            assert_exact(self);
        }
        free_model(self);
    }
}

TEST(holes_stay_exact_as_buckets_split_and_merge)
{
    model *self = make_model(MOST_SIDE, 0, 1);
    for (int step = 1; step <= 12000; step++) {
        take_random(self, 2);
        if (step % 1000 == 0)
            assert_exact(self);
    }
    assert_true(self->holes.bucket_count > 2 * (size_t)AG_GROUP_BUCKETS);
    while (self->taken_count) {
        give_random(self);
        if (self->taken_count % 250 == 0)
            assert_exact(self);
    }
    assert_true(self->holes.bucket_count <= 4);
    free_model(self);
}
