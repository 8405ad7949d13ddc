#include "support/feature_table.h"

#include "support/require.h"

static void start_small(ag_atlas_desc *desc, rng *random)
{
    uint32_t cell = ag_format_block(desc->format).width << (desc->levels - 1);
    desc->max_pages = 0;
    desc->min_side = rng_between(random, 2, 10) * cell;
}

static void fit_pages(ag_atlas_desc *desc, rng *random)
{
    if (desc->flags & AG_ATLAS_ONE_GROWING_PAGE) {
        desc->flags &= ~AG_ATLAS_FITTED_PAGES;
        return;
    }
    uint32_t cell = ag_format_block(desc->format).width << (desc->levels - 1);
    desc->min_side = rng_between(random, 2, 10) * cell;
    desc->own_page_width = desc->page_width + rng_below(random, 40) * cell;
    desc->own_page_height = desc->page_height + rng_below(random, 40) * cell;
}

/* Tags do nothing with two pages or fewer. */
static void allow_more_pages(ag_atlas_desc *desc, rng *random)
{
    desc->max_pages += desc->max_pages ? rng_between(random, 2, 4) : 0;
}

static void limit_moves(ag_atlas_desc *desc, rng *random)
{
    desc->move_budget = (uint64_t)desc->page_width * desc->page_height / rng_between(random, 1, 40);
}

static void set_headroom(ag_atlas_desc *desc, rng *random)
{
    desc->headroom_percent = rng_between(random, 1, 90);
}

static void set_area_budget(ag_atlas_desc *desc, rng *random)
{
    uint64_t pages = desc->max_pages ? desc->max_pages : 1;
    desc->area_budget = pages * desc->page_width * desc->page_height / rng_between(random, 1, 6);
}

static void set_max_age(ag_atlas_desc *desc, rng *random)
{
    desc->max_age = rng_between(random, 1, 20);
}

static void limit_changes(ag_atlas_desc *desc, rng *random)
{
    desc->max_queued_changes = rng_between(random, 1, 12);
}

static void limit_queued_bytes(ag_atlas_desc *desc, rng *random)
{
    desc->max_queued_bytes = rng_between(random, 1, 2000);
}

static void limit_retired_bytes(ag_atlas_desc *desc, rng *random)
{
    desc->max_retired_bytes = rng_between(random, 1, 40000);
}

static void limit_late_bytes(ag_atlas_desc *desc, rng *random)
{
    desc->late_budget = rng_between(random, 200, 8000);
}

static void change_move_budget(ag_atlas *atlas, rng *random)
{
    uint32_t shift = rng_chance(random, 10) ? 0 : rng_between(random, 50, 63);
    ag_atlas_set_move_budget(atlas, UINT64_MAX >> shift);
}

static void stop_moves(ag_atlas *atlas, rng *random)
{
    (void)random;
    ag_atlas_set_move_budget(atlas, 0);
}

const feature features[] = {
    {"poison", 30, .atlas_flags = AG_ATLAS_POISON},
    {"no compaction", 15, .atlas_flags = AG_ATLAS_NO_COMPACTION},
    {"growing page", 20, .atlas_flags = AG_ATLAS_ONE_GROWING_PAGE, .configure = start_small},
    {"counted keys", 25, .atlas_flags = AG_ATLAS_COUNTED_KEYS},
    {"fitted pages", 25, .atlas_flags = AG_ATLAS_FITTED_PAGES, .configure = fit_pages},
    {"move budget", 50, .configure = limit_moves},
    {"headroom", 50, .configure = set_headroom},
    {"area budget", 25, .configure = set_area_budget},
    {"greatest age", 25, .configure = set_max_age},
    {"few queued changes", 20, .configure = limit_changes},
    {"few queued bytes", 10, .configure = limit_queued_bytes},
    {"few retired bytes", 10, .configure = limit_retired_bytes},
    {"eviction", 60, .sprite_flags = AG_SPRITE_EVICTABLE, .share = 100},
    {"waiting for room", 60, .sprite_flags = AG_SPRITE_WAIT_FOR_ROOM, .share = 100},
    {"pinned adds", 60, .sprite_flags = AG_SPRITE_PINNED, .share = 33},
    {"rotation", 100, .sprite_flags = AG_SPRITE_MAY_ROTATE, .share = 60},
    {"borrowed pixels", 100, .sprite_flags = AG_SPRITE_BORROW_PIXELS, .share = 60},
    {"wrapping gutters", 50, .sprite_flags = AG_SPRITE_WRAP_GUTTER, .share = 40},
    {"sprites without gutters", 50, .sprite_flags = AG_SPRITE_NO_GUTTER, .share = 40},
    {"RGB8", 50, .sprite_flags = AG_SPRITE_RGB8, .share = 30},
    {"premultiplying", 30, .atlas_flags = AG_ATLAS_PREMULTIPLIED,
     .sprite_flags = AG_SPRITE_STRAIGHT_ALPHA, .share = 60},
    {"spreading colour", 50, .sprite_flags = AG_SPRITE_SPREAD_COLOUR, .share = 50},
    {"alpha as data", 30, .sprite_flags = AG_SPRITE_ALPHA_IS_DATA, .share = 25},
    {"late sprites", 30, .configure = limit_late_bytes, .sprite_flags = AG_SPRITE_MAY_BE_LATE,
     .share = 50},
    {"imports", 40, .share = 40},
    {"patches", 50, .share = 70},
    {"tags", 40, .configure = allow_more_pages, .tags = 3, .share = 80},
    {"changing the budget", 100, .call = change_move_budget, .share = 80, .starts_moves = true},
    {"stopping moves", 100, .call = stop_moves, .share = 15},
};
const size_t feature_count = COUNT_OF(features);

_Static_assert(COUNT_OF(features) <= MOST_FEATURES, "a set has room for every feature");

feature_set features_all(void)
{
    feature_set set = {0};
    for (size_t i = 0; i < feature_count; i++)
        set.shares[i] = features[i].share ? features[i].share : 100;
    return set;
}

feature_set features_draw(rng *random, size_t certain)
{
    static const uint32_t scales[] = {10, 40, 100};
    feature_set set = features_all();
    for (size_t i = 0; i < feature_count; i++) {
        if (i != certain && !rng_chance(random, features[i].percent))
            set.shares[i] = 0;
        else if (i != certain && features[i].sprite_flags)
            set.shares[i] = set.shares[i] * scales[rng_below(random, COUNT_OF(scales))] / 100;
    }
    return set;
}

size_t feature_index(const char *name)
{
    for (size_t i = 0; i < feature_count; i++)
        if (strcmp(features[i].name, name) == 0)
            return i;
    FAIL_BECAUSE("there is no feature \"%s\"", name);
}

void features_configure(const feature_set *set, ag_atlas_desc *desc, rng *random)
{
    for (size_t i = 0; i < feature_count; i++) {
        desc->flags |= set->shares[i] ? features[i].atlas_flags : 0;
        if (set->shares[i] && features[i].configure)
            features[i].configure(desc, random);
    }
}

uint32_t features_sprite_flags(const feature_set *set, rng *random)
{
    uint32_t flags = 0;
    for (size_t i = 0; i < feature_count; i++)
        if (features[i].sprite_flags && rng_chance(random, set->shares[i]))
            flags |= features[i].sprite_flags;
    return flags;
}

uint64_t features_sprite_tag(const feature_set *set, rng *random)
{
    for (size_t i = 0; i < feature_count; i++)
        if (features[i].tags && set->shares[i] && rng_chance(random, set->shares[i]))
            return rng_between(random, 1, features[i].tags);
    return 0;
}

uint32_t features_usable_flags(const ag_atlas_desc *desc, uint32_t flags)
{
    bool rgba8 = desc->format == AG_FORMAT_RGBA8 || desc->format == AG_FORMAT_BGRA8;
    bool premultiplied = desc->flags & AG_ATLAS_PREMULTIPLIED,
         data = flags & AG_SPRITE_ALPHA_IS_DATA;
    if (desc->flags & AG_ATLAS_NO_GUTTER || flags & AG_SPRITE_CLEAR_GUTTER)
        flags &= ~AG_SPRITE_WRAP_GUTTER;
    if (flags & (AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_WRAP_GUTTER))
        flags &= ~AG_SPRITE_NO_GUTTER;
    if (!rgba8)
        flags &= ~AG_SPRITE_RGB8;
    if (data || (premultiplied && ag_format_block(desc->format).width > 1))
        flags &= ~AG_SPRITE_STRAIGHT_ALPHA;
    if (data || premultiplied || !(rgba8 || desc->format == AG_FORMAT_RGBA16F))
        flags &= ~AG_SPRITE_SPREAD_COLOUR;
    return flags;
}

bool features_chance(const feature_set *set, const char *name, rng *random)
{
    return rng_chance(random, set->shares[feature_index(name)]);
}

bool features_call(const feature_set *set, ag_atlas *atlas, rng *random)
{
    bool starts_moves = false;
    for (size_t i = 0; i < feature_count; i++) {
        if (features[i].call && rng_chance(random, set->shares[i])) {
            features[i].call(atlas, random);
            starts_moves |= features[i].starts_moves;
        }
    }
    return starts_moves;
}
