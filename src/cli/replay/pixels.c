#include "cli/replay/pixels.h"

#include <stdlib.h>

/* Places where a sprite may start: a prime, and few enough to stay in the cache. */
#define STARTS 262139u

bool create_replay_pixels(replay_pixels *self, const ag_trace *trace, cli_backend *backend,
                          uint32_t page_width, uint32_t page_height)
{
    size_t largest = 0;
    for (uint32_t i = 0; i < trace->sprite_count; i++) {
        const ag_trace_sprite *sprite = &trace->sprites[i];
        size_t area = (size_t)sprite->width * sprite->height;
        if (sprite->width <= page_width && sprite->height <= page_height && area > largest)
            largest = area;
    }
    size_t length = STARTS + largest;
    *self = (replay_pixels){
        .trace = trace, .backend = backend, .noise = calloc(length, sizeof *self->noise)};
    if (!self->noise)
        return false;
    /* An odd factor permutes the 32-bit numbers, so none is repeated and none is a blank 0. */
    for (size_t i = 0; i < length; i++)
        self->noise[i] = (uint32_t)(i + 1) * 2654435761u;
    return true;
}

void destroy_replay_pixels(replay_pixels *self)
{
    free(self->noise);
}

image sprite_pixels(const replay_pixels *self, uint32_t sprite)
{
    const ag_trace_sprite *size = &self->trace->sprites[sprite];
    uint32_t *start = self->noise + (uint64_t)sprite * 40503u % STARTS;
    return (image){size->width, size->height, (uint8_t *)start};
}

bool finish_checks(replay_pixels *self, failure *why)
{
    size_t count = self->count;
    self->count = self->bytes = 0;
    if (count && !self->backend->read(self->backend, self->reads, count, why))
        return false;
    for (size_t i = 0; i < count; i++) {
        image source = sprite_pixels(self, self->sprites[i]);
        check_pixels(&self->tally, &self->reads[i], &source);
    }
    return true;
}

bool check_location(replay_pixels *self, uint32_t sprite, const ag_location *location, failure *why)
{
    size_t bytes = (size_t)location->rect.width * location->rect.height * TEXEL_BYTES;
    if (bytes == 0) {
        image source = sprite_pixels(self, sprite);
        check_pixels(&self->tally, NULL, &source);
        return true;
    }
    if ((self->count == CHECKS_PER_READ || self->bytes + bytes > READBACK_BYTES) &&
        !finish_checks(self, why))
        return false;
    self->reads[self->count] = (readback){location->page_index, location->rect, NULL, 0};
    self->sprites[self->count++] = sprite;
    self->bytes += bytes;
    return true;
}
