#include "settings/settings.h"

#include "base/desc.h"

#include <inttypes.h>

enum {
    DEFAULT_PAGE_SIDE = 2048,
    DEFAULT_MAX_PAGES = 64,
    DEFAULT_MIN_SIDE = 256,
    DEFAULT_HEADROOM_PERCENT = 20,
    MOST_HEADROOM_PERCENT = 90,
    DEFAULT_QUEUED_CHANGES = 16384,
    DEFAULT_QUEUED_BYTES = 256 << 20,
    DEFAULT_RETIRED_BYTES = 64 << 20,
    DEFAULT_LATE_BYTES = 1 << 20,
    DEFAULT_BATCH_BYTES = 256 << 10,
    KNOWN_FLAGS = AG_ATLAS_NO_THREADS | AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION |
                  AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_SRGB | AG_ATLAS_PREMULTIPLIED |
                  AG_ATLAS_POISON | AG_ATLAS_FITTED_PAGES | AG_ATLAS_COUNTED_KEYS,
};

static const char *bad_argument(const ag_atlas_desc *desc)
{
    if (desc->flags & ~(uint32_t)KNOWN_FLAGS)
        return "`flags` has an unknown flag";
    if (!ag_format_block(desc->format).bytes)
        return "`format` is unknown";
    if (desc->flags & AG_ATLAS_NO_GUTTER && desc->gutter)
        return "`gutter` is set along with AG_ATLAS_NO_GUTTER";
    if (desc->flags & AG_ATLAS_NO_THREADS && desc->threads)
        return "`threads` is set along with AG_ATLAS_NO_THREADS";
    if (desc->flags & AG_ATLAS_FITTED_PAGES && desc->flags & AG_ATLAS_ONE_GROWING_PAGE)
        return "AG_ATLAS_FITTED_PAGES is set along with AG_ATLAS_ONE_GROWING_PAGE";
    if (!(desc->flags & AG_ATLAS_FITTED_PAGES) && (desc->own_page_width || desc->own_page_height))
        return "`own_page_width` or `own_page_height` is set without AG_ATLAS_FITTED_PAGES";
    if (desc->headroom_percent > MOST_HEADROOM_PERCENT)
        return "`headroom_percent` is over 90";
    if (desc->allocator && (!desc->allocator->allocate || !desc->allocator->release))
        return "`allocator` lacks a function";
    return NULL;
}

static const char *broken_limit(const ag_atlas_desc *desc)
{
    if (desc->levels > AG_MAX_LEVELS)
        return "`levels` is past AG_MAX_LEVELS";
    if (AG_MAX(desc->page_width, desc->page_height) > AG_MAX_PAGE_SIDE ||
        AG_MAX(desc->own_page_width, desc->own_page_height) > AG_MAX_PAGE_SIDE ||
        desc->min_side > AG_MAX_PAGE_SIDE)
        return "a side of the page is past AG_MAX_PAGE_SIDE";
    if (desc->max_pages > AG_MAX_PAGES)
        return "`max_pages` is past AG_MAX_PAGES";
    if (desc->flags & AG_ATLAS_FITTED_PAGES && desc->max_pages >= AG_MAX_PAGES - AG_GROWING_PAGES)
        return "`max_pages`, with those that a growing page replaces, is past AG_MAX_PAGES";
    if (desc->gutter > AG_MAX_GUTTER)
        return "`gutter` is past AG_MAX_GUTTER";
    if (desc->max_age > AG_MAX_AGE)
        return "`max_age` is past AG_MAX_AGE";
    return NULL;
}

static void fill_defaults(ag_atlas_desc *desc)
{
    desc->levels = AG_OR(desc->levels, 1);
    desc->page_width = AG_OR(desc->page_width, DEFAULT_PAGE_SIDE);
    desc->page_height = AG_OR(desc->page_height, desc->page_width);
    desc->own_page_width = AG_OR(desc->own_page_width, desc->page_width);
    desc->own_page_height = AG_OR(desc->own_page_height, desc->page_height);
    desc->max_pages =
        desc->flags & AG_ATLAS_ONE_GROWING_PAGE ? 1 : AG_OR(desc->max_pages, DEFAULT_MAX_PAGES);
    desc->gutter = desc->flags & AG_ATLAS_NO_GUTTER ? 0 : AG_OR(desc->gutter, 1);
    desc->min_side = AG_OR(desc->min_side, DEFAULT_MIN_SIDE);
    desc->headroom_percent = AG_OR(desc->headroom_percent, DEFAULT_HEADROOM_PERCENT);
    desc->move_budget =
        desc->flags & AG_ATLAS_NO_COMPACTION
            ? 0
            : AG_OR(desc->move_budget, ag_divide_up(desc->page_width * desc->page_height, 4));
    desc->late_budget = AG_OR(desc->late_budget, DEFAULT_LATE_BYTES);
    desc->max_queued_changes = AG_OR(desc->max_queued_changes, DEFAULT_QUEUED_CHANGES);
    desc->max_queued_bytes = AG_OR(desc->max_queued_bytes, DEFAULT_QUEUED_BYTES);
    desc->max_retired_bytes = AG_OR(desc->max_retired_bytes, DEFAULT_RETIRED_BYTES);
}

ag_status ag_settings_read(const ag_atlas_desc *given, ag_settings *settings)
{
    ag_atlas_desc *desc = &settings->desc;
    ag_pixel_rules *rules = &settings->rules;
    if (!given || !ag_desc_read(desc, sizeof *desc, given))
        return AG_BAD_ARGUMENT;
    const ag_logger logger = settings->logger = ag_logger_from(desc->logger);
    const char *problem = bad_argument(desc);
    if (problem)
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT, "the atlas's %s", problem);
    problem = broken_limit(desc);
    if (problem)
        return AG_REFUSE(&logger, AG_LIMIT, "%s", problem);
    fill_defaults(desc);
    *rules = ag_pixel_rules_for(desc->format, desc->levels, desc->gutter,
                                desc->flags & AG_ATLAS_SRGB, desc->flags & AG_ATLAS_PREMULTIPLIED);
    ag_rect least = ag_region_around(rules, AG_GUTTER_EDGE, 1, 1);
    if (least.width > desc->page_width || least.height > desc->page_height)
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT,
                         "a page of %ux%u holds no sprite: with this format, gutter and number of "
                         "levels the smallest takes %ux%u",
                         desc->page_width, desc->page_height, least.width, least.height);
    if (desc->area_budget > ag_cap_area(settings))
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT,
                         "the atlas's `area_budget` of %" PRIu64
                         " texels is above its cap of %" PRIu64,
                         desc->area_budget, ag_cap_area(settings));
    if (desc->own_page_width < desc->page_width || desc->own_page_height < desc->page_height)
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT,
                         "the atlas's `own_page_width` or `own_page_height` is less than a page's");
    desc->own_page_width -= desc->own_page_width % rules->cell_width;
    desc->own_page_height -= desc->own_page_height % rules->cell_height;
    desc->page_width -= desc->page_width % rules->cell_width;
    desc->page_height -= desc->page_height % rules->cell_height;
    return AG_OK;
}

static const char *backend_problem(const ag_backend *backend)
{
    bool concurrent = backend->flags & AG_BACKEND_CONCURRENT;
    if (backend->flags & ~(AG_BACKEND_CONCURRENT | AG_BACKEND_IMPORTS | AG_BACKEND_IN_ORDER))
        return "has an unknown flag";
    if (concurrent && backend->flags & AG_BACKEND_IN_ORDER)
        return "cannot be both concurrent and in order";
    if ((uint32_t)backend->copy_mode > AG_COPY_NEVER)
        return "has an unknown copy mode";
    if (concurrent && backend->copy_mode == AG_COPY_THROUGH_SCRATCH)
        return "cannot be concurrent and copy through scratch";
    if (concurrent && !backend->drain)
        return "is concurrent, and so needs `drain`";
    return NULL;
}

ag_status ag_backend_read(const ag_logger *logger, const ag_backend *given, ag_backend *backend)
{
    const char *problem = "is missing";
    if (given)
        problem = ag_desc_read(backend, sizeof *backend, given) ? backend_problem(backend)
                                                                : "has a wrong `struct_size`";
    if (problem)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the back end %s", problem);
    backend->batch_bytes = AG_OR(backend->batch_bytes, DEFAULT_BATCH_BYTES);
    return AG_OK;
}

ag_status ag_backend_read_again(const ag_settings *settings, const ag_backend *given,
                                ag_backend *backend)
{
    ag_backend now;
    ag_status status = ag_backend_read(&settings->logger, given, &now);
    if (status != AG_OK)
        return status;
    if (now.copy_mode == AG_COPY_NEVER && ag_page_grows(settings))
        return AG_REFUSE(&settings->logger, AG_UNSUPPORTED,
                         "a page that grows needs copies, but the back end has AG_COPY_NEVER");
    backend->flags = now.flags;
    backend->copy_mode = now.copy_mode;
    return AG_OK;
}

ag_page_spec ag_settings_page_spec(const ag_settings *settings)
{
    const ag_atlas_desc *desc = &settings->desc;
    bool growing = ag_page_grows(settings);
    return (ag_page_spec){
        .struct_size = sizeof(ag_page_spec),
        .flags = (settings->rules.srgb ? AG_PAGES_SRGB : 0) | (growing ? AG_PAGES_VARY_SIZE : 0),
        .format = desc->format,
        .levels = desc->levels,
        .width = desc->own_page_width,
        .height = desc->own_page_height,
        .max_pages = ag_most_open_pages(settings),
    };
}

ag_rect ag_settings_least_page(const ag_settings *settings)
{
    const ag_atlas_desc *desc = &settings->desc;
    uint32_t width = ag_round_up(desc->min_side, settings->rules.cell_width);
    uint32_t height = ag_round_up(desc->min_side, settings->rules.cell_height);
    return (ag_rect){0, 0, AG_MIN(width, desc->page_width), AG_MIN(height, desc->page_height)};
}
