#include "atlas/app.h"

enum { USUAL_SIDE = 16, LONG_SIDE = 40, ROW_PADDING = 3 };

/* They have to know which sprites have these. */
#define CHOSEN_BY_PRODUCERS                                                                        \
    (AG_SPRITE_EVICTABLE | AG_SPRITE_PINNED | AG_SPRITE_WAIT_FOR_ROOM | AG_SPRITE_WRAP_GUTTER)

typedef struct image_memory {
    atlas_app *app;
    ag_mip levels[AG_MAX_LEVELS]; /* as a texture */
    uint32_t texels[];
} image_memory;

picture image_style(const atlas_app *app, picture image, uint64_t seed)
{
    rng random = {seed};
    uint32_t step = 1u << (app->setup->levels - 1);
    uint32_t widest = rng_chance(&random, 10) ? LONG_SIDE : USUAL_SIDE;
    uint32_t tallest = rng_chance(&random, 10) ? LONG_SIDE : USUAL_SIDE;
    image.width = rng_chance(&random, 2) ? 0 : step * rng_between(&random, 1, widest / step);
    image.height = image.width ? step * rng_between(&random, 1, tallest / step) : 0;
    if (app->setup->expected & TALLY_BIT(ROTATED) && rng_chance(&random, 2)) {
        /* With its gutter, this fits only on its side. */
        image.width = step;
        image.height = app->setup->page_height;
    }
    if (has_flag(app, AG_ATLAS_FITTED_PAGES) && image.width && image.height <= LONG_SIDE &&
        rng_chance(&random, 1))
        image.width = app->setup->page_width; /* with its gutter, for a page of its own */
    image.clear_gutter = rng_chance(&random, 25);
    image.wraps =
        !image.clear_gutter && !has_flag(app, AG_ATLAS_NO_GUTTER) && rng_chance(&random, 20);
    image.flat = rng_chance(&random, 10);
    return image;
}

static void release_image(void *user)
{
    image_memory *memory = user;
    BUMP(memory->app->host->images_lent, -1);
    free(memory);
}

/* Packs each row within its own stride. */
static void drop_alpha(uint32_t *top, ptrdiff_t stride, size_t width, uint32_t height)
{
    for (uint32_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            memmove((uint8_t *)(top + y * stride) + 3 * x, top + y * stride + x, 3);
}

static void describe(atlas_app *app, image_desc *made, picture image, bool may_import)
{
    size_t level_texels = (size_t)(image.width + ROW_PADDING) * image.height;
    uint32_t levels = image.flat ? 1 : app->setup->levels;
    image_memory *memory =
        must_allocate(1, sizeof *memory + levels * level_texels * sizeof(uint32_t));
    uint32_t flags = features_sprite_flags(&app->features, thread_random()) & ~CHOSEN_BY_PRODUCERS;
    memory->app = app;
    BUMP(app->host->images_lent, 1);
    made->desc =
        (ag_sprite_desc){.struct_size = sizeof made->desc,
                         .flags = (image.evictable ? AG_SPRITE_EVICTABLE : 0) |
                                  (image.clear_gutter ? AG_SPRITE_CLEAR_GUTTER : 0) |
                                  (image.wraps ? AG_SPRITE_WRAP_GUTTER : 0) |
                                  (image.height > LONG_SIDE ? AG_SPRITE_MAY_ROTATE : 0) | flags,
                         .tag = features_sprite_tag(&app->features, thread_random()),
                         .width = image.width,
                         .height = image.height,
                         .mips = image.width && levels > 1 ? made->mips : NULL,
                         .user_data = picture_bits(image),
                         .timeout_ns = one_in(2) ? 1000000 : 0,
                         .release = release_image,
                         .release_user = memory};
    made->desc.flags = features_usable_flags(&app->host->desc, made->desc.flags);
    bool imports = may_import && !(made->desc.flags & NOT_FOR_IMPORTS) && !image.flat &&
                   image.width && image.height <= LONG_SIDE &&
                   features_chance(&app->features, "imports", thread_random());
    for (uint32_t level = 0; image.width && level < levels; level++) {
        ptrdiff_t stride = (image.width >> level) + random_below(ROW_PADDING + 1);
        uint32_t *top = memory->texels + level * level_texels;
        if (one_in(4)) {
            top += stride * ((image.height >> level) - 1);
            stride = -stride;
        }
        picture_paint(image, level, top, stride);
        if (made->desc.flags & AG_SPRITE_RGB8)
            drop_alpha(top, stride, image.width >> level, image.height >> level);
        ag_mip mip = {top, stride * (ptrdiff_t)sizeof(uint32_t)};
        if (imports) {
            memory->levels[level] = mip;
            made->desc.texture = (uintptr_t)memory->levels;
            made->desc.mips = NULL;
        } else if (level) {
            made->mips[level - 1] = mip;
        } else {
            made->desc.pixels = mip.pixels;
            made->desc.stride = mip.stride;
        }
    }
}

void image_describe(atlas_app *app, image_desc *made, picture image)
{
    describe(app, made, image, true);
}

void image_describe_patch(atlas_app *app, image_desc *made, picture image)
{
    describe(app, made, image, false);
    ag_sprite_desc *desc = &made->desc;
    ag_rect rect = image_random_patch(thread_random(), AG_FORMAT_RGBA8, app->setup->levels, desc);
    size_t bytes = desc->flags & AG_SPRITE_RGB8 ? 3 : sizeof(uint32_t);
    desc->pixels = (const uint8_t *)desc->pixels + rect.y * desc->stride + rect.x * bytes;
    for (uint32_t level = 1; desc->mips && level < app->setup->levels; level++) {
        ag_mip *mip = &made->mips[level - 1];
        mip->pixels = (const uint8_t *)mip->pixels + (rect.y >> level) * mip->stride +
                      (rect.x >> level) * bytes;
    }
    desc->flags = (desc->flags | AG_SPRITE_PATCH) & ~AG_SPRITE_MAY_BE_LATE;
    desc->patch_x = rect.x;
    desc->patch_y = rect.y;
    desc->width = rect.width;
    desc->height = rect.height;
}

void image_done(image_desc *made, ag_status status)
{
    if (status != AG_OK)
        release_image(made->desc.release_user);
}
