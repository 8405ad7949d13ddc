#include "cli/demo/artwork.h"

#include "cli/demo/paint.h"
#include "cli/demo/random.h"

#include <math.h>

#define TURN 6.2831853f

static const color white = {1, 1, 1, 1}, ink = {0.1f, 0.09f, 0.15f, 1};
static const color steel = {0.76f, 0.8f, 0.87f, 1}, gold = {1, 0.8f, 0.28f, 1};

/* A stroke and its reflection from left to right. */
static void paint_pair(image *canvas, float x0, float y0, float r0, float x1, float y1, float r1,
                       color paint)
{
    paint_stroke(canvas, x0, y0, r0, x1, y1, r1, paint);
    paint_stroke(canvas, -x0, y0, r0, -x1, y1, r1, paint);
}

static void paint_rays(image *canvas, int count, float start, float girth, float reach, color paint)
{
    for (int i = 0; i < count; i++) {
        float angle = start + TURN * (float)i / (float)count;
        paint_stroke(canvas, 0, 0, girth, reach * sinf(angle), -reach * cosf(angle), 0.01f, paint);
    }
}

static void draw_portrait(image *canvas, random_source *random)
{
    enum { WIZARD, KNIGHT, MONARCH, ORC, ROLES } role = random_below(random, ROLES);
    float hue = random_between(random, 0, 1), tan = random_between(random, 0, 1);
    color skin = role == ORC ? from_hsv(0.22f + 0.1f * tan, 0.55f, 0.72f)
                             : from_hsv(0.07f, 0.28f + 0.3f * tan, 1 - 0.42f * tan);
    color cloth = from_hsv(hue + 0.45f, 0.62f, 0.62f);
    color hair = from_hsv(0.06f, 0.7f, random_between(random, 0.2f, 0.7f));

    paint_panel(canvas, 0.14f, from_hsv(hue, 0.5f, 0.95f), from_hsv(hue + 0.06f, 0.72f, 0.5f));
    paint_disc(canvas, 0, -0.05f, 0.86f, faded(white, 0.14f));
    paint_stroke(canvas, -0.3f, 1.2f, 0.56f, 0.3f, 1.2f, 0.56f, cloth);
    paint_stroke(canvas, 0, 0.4f, 0.2f, 0, 0.7f, 0.16f, skin);
    if (role == ORC)
        paint_pair(canvas, 0.4f, 0.05f, 0.18f, 0.82f, -0.3f, 0.02f, skin);
    else
        paint_stroke(canvas, 0, -0.16f, 0.56f, 0, 0.12f, 0.56f, role == KNIGHT ? steel : hair);
    paint_stroke(canvas, 0, -0.04f, 0.46f, 0, 0.16f, 0.44f, skin);
    paint_pair(canvas, 0.19f, 0.02f, 0.055f, 0.19f, 0.08f, 0.055f, ink);
    paint_pair(canvas, 0, 0.38f, 0.03f, 0.13f, random_between(random, 0.32f, 0.41f), 0.025f, ink);

    switch (role) {
    case WIZARD:
        paint_stroke(canvas, 0, 0.56f, 0.24f, 0, 0.98f, 0.03f, white);
        paint_stroke(canvas, 0, -0.52f, 0.32f, 0.2f, -1.12f, 0.02f, cloth);
        paint_stroke(canvas, -0.66f, -0.28f, 0.09f, 0.66f, -0.34f, 0.09f, cloth);
        paint_disc(canvas, 0.02f, -0.58f, 0.07f, gold);
        break;
    case KNIGHT:
        paint_stroke(canvas, 0, -0.76f, 0.1f, 0.34f, -0.9f, 0.17f, cloth);
        paint_stroke(canvas, -0.26f, -0.34f, 0.2f, 0.26f, -0.34f, 0.2f, steel);
        paint_stroke(canvas, 0, -0.66f, 0.06f, 0, 0.12f, 0.04f, gold);
        break;
    case MONARCH:
        paint_stroke(canvas, 0, -0.52f, 0.15f, 0, -1.0f, 0.03f, gold);
        paint_pair(canvas, 0.32f, -0.5f, 0.13f, 0.46f, -0.9f, 0.03f, gold);
        paint_stroke(canvas, -0.38f, -0.44f, 0.11f, 0.38f, -0.44f, 0.11f, gold);
        paint_disc(canvas, 0, -0.48f, 0.07f, cloth);
        break;
    default:
        paint_pair(canvas, 0.2f, 0.4f, 0.055f, 0.25f, 0.22f, 0.01f, white);
        paint_pair(canvas, 0.09f, -0.06f, 0.035f, 0.32f, -0.17f, 0.035f, ink);
        paint_stroke(canvas, 0, -0.48f, 0.14f, -0.1f, -0.9f, 0.03f, hair);
        break;
    }
}

static void draw_icon(image *canvas, random_source *random)
{
    enum {
        SWORD,
        HEART,
        STAR,
        POTION,
        BOLT,
        TARGET,
        EMBLEMS
    } emblem = random_below(random, EMBLEMS);
    float hue = random_between(random, 0, 1);
    paint_panel(canvas, 0.35f, from_hsv(hue, 0.62f, 0.92f), from_hsv(hue + 0.05f, 0.8f, 0.55f));
    switch (emblem) {
    case SWORD:
        paint_stroke(canvas, -0.22f, 0.22f, 0.15f, 0.6f, -0.6f, 0.06f, white);
        paint_stroke(canvas, -0.52f, 0, 0.08f, 0, 0.52f, 0.08f, gold);
        paint_stroke(canvas, -0.3f, 0.3f, 0.08f, -0.56f, 0.56f, 0.1f, gold);
        break;
    case HEART:
        paint_pair(canvas, 0.27f, -0.2f, 0.33f, 0, 0.54f, 0.04f, white);
        break;
    case STAR:
        paint_rays(canvas, 5, 0, 0.28f, 0.72f, white);
        break;
    case POTION:
        paint_stroke(canvas, 0, -0.55f, 0.16f, 0, 0, 0.16f, white);
        paint_disc(canvas, 0, 0.22f, 0.48f, white);
        paint_disc(canvas, 0, 0.24f, 0.33f, from_hsv(hue + 0.5f, 0.7f, 0.9f));
        break;
    case BOLT:
        paint_stroke(canvas, 0.24f, -0.72f, 0.02f, -0.24f, 0.02f, 0.15f, white);
        paint_stroke(canvas, -0.24f, 0.02f, 0.14f, 0.24f, -0.02f, 0.14f, white);
        paint_stroke(canvas, 0.24f, -0.02f, 0.15f, -0.24f, 0.72f, 0.02f, white);
        break;
    default:
        paint_ring(canvas, 0.55f, 0.09f, white);
        paint_disc(canvas, 0, 0, 0.24f, white);
        break;
    }
}

static void draw_burst(image *canvas, random_source *random)
{
    float hue = random_below(random, 3) ? random_between(random, 0, 0.08f)
                                        : random_between(random, 0.5f, 0.75f);
    float start = random_between(random, 0, TURN);
    int rays = 6 + (int)random_below(random, 4);
    paint_ring(canvas, 0.7f, 0.05f, faded(from_hsv(hue, 0.6f, 1), 0.6f));
    paint_rays(canvas, rays, start, 0.3f, 0.96f, from_hsv(hue, 0.82f, 1));
    paint_rays(canvas, rays, start, 0.2f, 0.56f, from_hsv(hue + 0.08f, 0.6f, 1));
    paint_disc(canvas, 0, 0, 0.16f, white);
}

static void draw_splat(image *canvas, random_source *random)
{
    color goo = from_hsv(0.3f * (float)random_below(random, 4), 0.72f,
                         random_between(random, 0.75f, 0.95f));
    paint_disc(canvas, 0, 0, 0.42f, goo);
    for (int i = 0; i < 8; i++) {
        float angle = TURN * ((float)i + random_between(random, 0, 0.6f)) / 8;
        float reach = random_between(random, 0.5f, 0.8f),
              drop = random_between(random, 0.09f, 0.18f);
        paint_stroke(canvas, 0, 0, 0.08f, reach * cosf(angle), reach * sinf(angle), drop, goo);
    }
    paint_disc(canvas, -0.14f, -0.14f, 0.12f, faded(white, 0.45f));
}

static void draw_slash(image *canvas, random_source *random)
{
    color glow = from_hsv(random_between(random, 0, 1), 0.55f, 1);
    float reach = (float)canvas->width / (float)canvas->height - 0.15f;
    for (int claw = -1; claw <= 1; claw++) {
        float y = 0.5f * (float)claw;
        paint_stroke(canvas, -reach, y + 0.35f, 0.01f, 0, y - 0.1f, 0.15f, glow);
        paint_stroke(canvas, reach, y - 0.3f, 0.01f, 0, y - 0.1f, 0.15f, glow);
    }
}

static const struct sort {
    void (*draw)(image *canvas, random_source *random);
    uint32_t count;
    uint32_t unit_width, unit_height; /* a sprite is `least` to `most` times this size */
    uint32_t least, most;
} sorts[] = {
    [ART_PORTRAIT] = {draw_portrait, 36, 16, 20, 3, 6},
    [ART_ICON] = {draw_icon, 120, 8, 8, 3, 6},
    [ART_BURST] = {draw_burst, 28, 2, 2, 14, 36},
    [ART_SPLAT] = {draw_splat, 28, 2, 2, 10, 28},
    [ART_SLASH] = {draw_slash, 16, 5, 2, 9, 18},
};

artwork_kind kind_of_artwork(uint32_t image_index)
{
    artwork_kind kind = ART_PORTRAIT;
    while (kind < ART_SLASH && image_index >= sorts[kind].count)
        image_index -= sorts[kind++].count;
    return kind;
}

bool draw_artwork(image_set *images, failure *why)
{
    random_source random = {1};
    for (const struct sort *sort = sorts; sort < sorts + sizeof sorts / sizeof *sorts; sort++)
        for (uint32_t i = 0; i < sort->count; i++) {
            uint32_t scale = sort->least + random_below(&random, sort->most - sort->least + 1);
            image canvas;
            if (!create_image(&canvas, scale * sort->unit_width, scale * sort->unit_height))
                return FAIL(why, "out of memory");
            sort->draw(&canvas, &random);
            if (!add_image(images, canvas))
                return FAIL(why, "out of memory");
        }
    return true;
}
