/* What page.js calls. A call that can fail returns NULL, or the reason. */
#include "audit.h"
#include "painter.h"
#include "views.h"

#include <GLES3/gl3.h>
#include <emscripten.h>
#include <emscripten/html5.h>
#include <stdio.h>

static game battle;
static failure why;
static char json[512];

EMSCRIPTEN_KEEPALIVE const char *start(const char *canvas)
{
    EmscriptenWebGLContextAttributes attributes;
    emscripten_webgl_init_context_attributes(&attributes);
    attributes.majorVersion = 2;
    attributes.depth = attributes.antialias = false;
    EMSCRIPTEN_WEBGL_CONTEXT_HANDLE context = emscripten_webgl_create_context(canvas, &attributes);
    if (!context)
        return "this browser offers no WebGL 2";
    emscripten_webgl_make_context_current(context);
    return painter_start(&why) && game_start(&battle, &why) ? NULL : why.text;
}

EMSCRIPTEN_KEEPALIVE const char *advance(void)
{
    return game_advance(&battle, &why) ? NULL : why.text;
}

EMSCRIPTEN_KEEPALIVE void set_compaction(bool is_on)
{
    game_set_compaction(&battle, is_on);
}

EMSCRIPTEN_KEEPALIVE void clear(void)
{
    glClear(GL_COLOR_BUFFER_BIT);
}

/* These two draw into a square of the canvas, given by its bottom left corner. */
EMSCRIPTEN_KEEPALIVE void draw_field(int x, int y, int side)
{
    glViewport(x, y, side, side);
    pose_field(&battle);
    painter_draw(battle.gl, side);
}

EMSCRIPTEN_KEEPALIVE void draw_page(uint32_t index, int x, int y, int side)
{
    glViewport(x, y, side, side);
    pose_page(&battle, index, true);
    painter_draw(battle.gl, side);
}

EMSCRIPTEN_KEEPALIVE bool is_page_open(uint32_t index)
{
    return ag_gl_get_page(battle.gl, index).id != 0;
}

EMSCRIPTEN_KEEPALIVE const char *statistics(void)
{
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    ag_atlas_get_stats(battle.atlas, &stats);
    snprintf(
        json, sizeof json,
        "{\"pages\": %u, \"bytes\": %llu, \"livePages\": %f, \"sprites\": %u, \"moved\": %llu}",
        stats.pages, stats.total_area * TEXEL_BYTES,
        (double)stats.live_area / (PAGE_SIDE * PAGE_SIDE), stats.sprites, stats.sprites_moved);
    return json;
}

EMSCRIPTEN_KEEPALIVE const char *audit(void)
{
    pixel_tally tally = audit_pixels(&battle);
    snprintf(json, sizeof json, "{\"checked\": %llu, \"wrong\": %llu}", tally.checked, tally.wrong);
    return json;
}
