/* The host's adds, updates and removes. */
#include "support/host.h"

enum { BLANK_BYTES = 16 << 20 };

typedef struct loan {
    host *lender;
    ag_sprite_desc *image;
} loan;

static ag_sprite_desc *make_image(const host *h, uint32_t width, uint32_t height, uint64_t name,
                                  uint32_t flags)
{
    static uint8_t blank[BLANK_BYTES];
    if (!h->options.gpu.no_texels) {
        ag_sprite_desc *desc = image_create(h->desc.format, h->desc.levels, width, height, name);
        desc->flags = flags;
        return desc;
    }
    REQUIRE((size_t)width * height * ag_format_block(h->desc.format).bytes <= sizeof blank);
    ag_sprite_desc *desc = must_allocate(1, sizeof *desc);
    *desc = (ag_sprite_desc){
        sizeof *desc, flags | AG_SPRITE_BORROW_PIXELS, width, height, blank, .user_data = name};
    return desc;
}

ag_sprite_desc *host_image(host *h, uint32_t width, uint32_t height, uint32_t flags)
{
    uint32_t identity = ++h->identities;
    bool shapes_image = flags & (AG_SPRITE_WRAP_GUTTER | AG_SPRITE_RGB8 | AG_SPRITE_STRAIGHT_ALPHA |
                                 AG_SPRITE_SPREAD_COLOUR);
    return make_image(h, width, height,
                      shapes_image ? image_name_with_flags(identity, flags, h->desc.flags)
                                   : image_name(identity, 0),
                      flags);
}

ag_sprite host_add_keyed(host *h, const char *key, uint32_t width, uint32_t height, uint32_t flags)
{
    ag_sprite_desc *desc = host_image(h, width, height, flags);
    desc->key = key;
    desc->key_size = key ? strlen(key) : 0;
    ag_sprite sprite;
    REQUIRE_OK(ag_atlas_add(h->atlas, desc, &sprite, &h->serial));
    image_free(desc);
    return sprite;
}

ag_sprite host_add(host *h, uint32_t width, uint32_t height, uint32_t flags)
{
    return host_add_keyed(h, NULL, width, height, flags);
}

void host_update(host *h, ag_sprite sprite, uint32_t width, uint32_t height, uint64_t name)
{
    ag_sprite_desc *desc = make_image(h, width, height, name, 0);
    REQUIRE_OK(ag_atlas_update(h->atlas, sprite, desc, &h->serial));
    image_free(desc);
}

static host_change apply_one(host *h, ag_sprite sprite, ag_sprite_desc *desc)
{
    ag_change change = {sprite, desc};
    host_change made = {.name = desc->user_data};
    made.status = ag_atlas_apply(h->atlas, &change, 1, &made.serial);
    made.sprite = change.sprite;
    h->serial = made.serial;
    image_free(desc);
    return made;
}

host_change host_try_add(host *h, uint32_t width, uint32_t height, uint32_t flags)
{
    return apply_one(h, (ag_sprite){0}, host_image(h, width, height, flags));
}

host_change host_try_update(host *h, ag_sprite sprite, uint32_t width, uint32_t height)
{
    return apply_one(h, sprite, host_image(h, width, height, 0));
}

ag_sprite host_show(host *h, uint32_t width, uint32_t height)
{
    ag_sprite sprite = host_add(h, width, height, 0);
    REQUIRE_OK(host_flush(h));
    return sprite;
}

void host_remove(host *h, ag_sprite sprite)
{
    REQUIRE_OK(ag_atlas_remove(h->atlas, sprite, &h->serial));
}

static void end_loan(void *user)
{
    loan *ended = user;
    atomic_fetch_sub_explicit(&ended->lender->images_lent, 1, memory_order_relaxed);
    image_free(ended->image);
    free(ended);
}

ag_sprite_desc host_lend_image(host *h, uint32_t width, uint32_t height, uint64_t name,
                               uint32_t flags)
{
    loan *lent = must_allocate(1, sizeof *lent);
    *lent = (loan){h, make_image(h, width, height, name, flags)};
    atomic_fetch_add_explicit(&h->images_lent, 1, memory_order_relaxed);
    lent->image->release = end_loan;
    lent->image->release_user = lent;
    return *lent->image;
}

ag_status host_lend(host *h, host_square image, ag_sprite *sprite, ag_serial *serial)
{
    ag_sprite_desc desc = host_lend_image(h, image.side, image.side, image.name,
                                          image.flags | AG_SPRITE_BORROW_PIXELS);
    desc.timeout_ns = image.timeout_ns;
    desc.key = &image.name;
    desc.key_size = image.keyed ? sizeof image.name : 0;

    ag_status status = sprite && sprite->bits ? ag_atlas_update(h->atlas, *sprite, &desc, serial)
                                              : ag_atlas_add(h->atlas, &desc, sprite, serial);
    if (status != AG_OK)
        end_loan(desc.release_user);
    return status;
}

ag_sprite host_show_square(host *h, uint32_t side, uint64_t name)
{
    ag_sprite sprite = {0};
    REQUIRE_OK(host_lend(h, (host_square){.side = side, .name = name}, &sprite, NULL));
    REQUIRE_OK(host_flush(h));
    return sprite;
}

size_t host_thin_out(host *h, ag_sprite *sprites, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % 4 == 0)
            sprites[kept++] = sprites[i];
        else
            host_remove(h, sprites[i]);
    }
    return kept;
}

size_t host_fragment(host *h, ag_sprite *sprites, size_t count, uint32_t largest, uint32_t flags)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t width = rng_between(&h->random, largest / 4, largest);
        sprites[i] = host_add(h, width, rng_between(&h->random, largest / 4, largest), flags);
    }
    host_frames(h, 1);
    return host_thin_out(h, sprites, count);
}
