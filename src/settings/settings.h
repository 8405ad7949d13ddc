/* What an atlas was asked to be, checked and with the defaults filled in. It never changes. */
#ifndef AG_SETTINGS_SETTINGS_H
#define AG_SETTINGS_SETTINGS_H

#include "base/geometry.h"
#include "base/log.h"
#include "pixels/pixels.h"

/* A growing page, and those that it replaced while frames in flight still draw from them. */
enum { AG_GROWING_PAGES = 8 };

typedef struct ag_settings {
    ag_atlas_desc desc;
    ag_logger logger;
    ag_pixel_rules rules;
} ag_settings;

ag_status ag_settings_read(const ag_atlas_desc *given, ag_settings *settings);
ag_status ag_backend_read(const ag_logger *logger, const ag_backend *given, ag_backend *backend);
/* After `attach`: takes what that may have changed, and checks that it suits the atlas. */
ag_status ag_backend_read_again(const ag_settings *settings, const ag_backend *given,
                                ag_backend *backend);
ag_page_spec ag_settings_page_spec(const ag_settings *settings);
/* The size that a growing page starts from. */
ag_rect ag_settings_least_page(const ag_settings *settings);

static inline bool ag_has_flag(const ag_settings *settings, uint32_t flag)
{
    return settings->desc.flags & flag;
}

static inline bool ag_page_grows(const ag_settings *settings)
{
    return ag_has_flag(settings, AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_FITTED_PAGES);
}

static inline bool ag_has_one_growing_page(const ag_settings *settings)
{
    return ag_has_flag(settings, AG_ATLAS_ONE_GROWING_PAGE);
}

static inline uint32_t ag_most_open_pages(const ag_settings *settings)
{
    return (ag_has_one_growing_page(settings) ? 0 : settings->desc.max_pages) +
           (ag_page_grows(settings) ? AG_GROWING_PAGES : 0);
}

static inline uint64_t ag_page_area_of(const ag_settings *settings)
{
    return (uint64_t)settings->desc.page_width * settings->desc.page_height;
}

static inline bool ag_needs_own_page(const ag_settings *settings, uint32_t width, uint32_t height,
                                     bool may_rotate)
{
    return !ag_size_fits(width, height, may_rotate, settings->desc.page_width,
                         settings->desc.page_height);
}

static inline uint64_t ag_cap_area(const ag_settings *settings)
{
    return ag_page_area_of(settings) * settings->desc.max_pages;
}

/* The layout counts in cells, which hide the alignment of regions from it. */
static inline ag_rect ag_in_cells(const ag_settings *settings, ag_rect texels)
{
    uint32_t across = settings->rules.cell_width, down = settings->rules.cell_height;
    if ((across | down) == 1)
        return texels;
    return (ag_rect){texels.x / across, texels.y / down, texels.width / across,
                     texels.height / down};
}

static inline ag_rect ag_in_texels(const ag_settings *settings, ag_rect cells)
{
    uint32_t across = settings->rules.cell_width, down = settings->rules.cell_height;
    return (ag_rect){cells.x * across, cells.y * down, cells.width * across, cells.height * down};
}

static inline void ag_tell_observer(const ag_settings *settings, const ag_event *event)
{
    if (settings->desc.observe)
        settings->desc.observe(settings->desc.user, event);
}

#endif
