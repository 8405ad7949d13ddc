#include "audit.h"

#include "painter.h"
#include "views.h"

#include <GLES3/gl3.h>
#include <stdlib.h>

static uint8_t drawn[PAGE_SIDE][PAGE_SIDE][TEXEL_BYTES]; /* from the bottom row up */

/* The painter multiplies by alpha, which a GPU may round either way. */
static bool matches(const uint8_t *shown, const uint8_t *source)
{
    for (int i = 0; i < 3; i++)
        if (abs(shown[i] - (source[i] * source[3] + 127) / 255) > 1)
            return false;
    return shown[3] == source[3];
}

static void compare(pixel_tally *tally, ag_rect rect, const image *source)
{
    bool fits = rect.width == source->width && rect.height == source->height;
    for (uint32_t y = 0; y < source->height; y++)
        for (uint32_t x = 0; x < source->width; x++)
            tally->wrong += !fits || !matches(drawn[PAGE_SIDE - 1 - rect.y - y][rect.x + x],
                                              image_texel(source, x, y));
    tally->checked += image_area(source);
}

pixel_tally audit_pixels(const game *self)
{
    GLuint framebuffer, target;
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, PAGE_SIDE, PAGE_SIDE);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, PAGE_SIDE, PAGE_SIDE);

    pixel_tally tally = {0};
    ag_page pages[MAX_PAGES];
    size_t count = ag_snapshot_pages(self->snapshot, pages, MAX_PAGES);
    for (const ag_page *page = pages; page < pages + count; page++) {
        glClear(GL_COLOR_BUFFER_BIT);
        pose_page(self, page->index, false);
        painter_draw(self->gl, PAGE_SIDE);
        glReadPixels(0, 0, PAGE_SIDE, PAGE_SIDE, GL_RGBA, GL_UNSIGNED_BYTE, drawn);
        for (size_t i = 0; i < self->sprite_count; i++) {
            const ag_location *at = &self->sprites[i].location;
            if (at->page_index == page->index)
                compare(&tally, at->rect, &self->images.items[image_index_of(at)]);
        }
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &target);
    return tally;
}
