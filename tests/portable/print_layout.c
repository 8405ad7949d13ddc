/* Usage: print_layout <TRACE
 *
 * Replays the start of a trace in several kinds of atlas. For each frame it prints a digest of the
 * events so far and of the trace that the atlas has recorded. Every platform must print the same.
 */
#include "base/hash.h"
#include "support/host.h"
#include "trace/reader.h"

#include <inttypes.h>

enum { MOST_OPS = 9000 };

typedef struct digest {
    uint64_t value;
    size_t events;
} digest;

static void add_event(void *user, const ag_event *event)
{
    digest *so_far = user;
    const ag_rect *rect = &event->location.rect;
    /* Not the handle, whose tag differs from run to run. */
    uint64_t facts[] = {so_far->value, event->kind, event->status, event->location.page_id,
                        rect->x,       rect->y,     rect->width,   rect->height};
    so_far->value = ag_hash_bytes(facts, sizeof facts);
    so_far->events++;
}

static void add_line(void *user, const char *line, size_t length)
{
    digest *so_far = user;
    so_far->value = ag_hash_words((uint64_t[]){so_far->value, ag_hash_bytes(line, length)});
}

static void replay(const ag_trace *trace, const char *title, ag_atlas_desc desc, uint32_t flags)
{
    digest so_far = {0};
    desc.user = &so_far;
    desc.observe = add_event;
    desc.record = add_line;
    host *h = host_create((host_options){
        .gpu = {.no_texels = true, .frames_late = 2}, .plain_allocator = true, .own_pixels = true});
    host_start(h, desc);
    ag_sprite *sprites = must_allocate(trace->sprite_count, sizeof *sprites);
    for (uint32_t at = 0, frame = 0; at < trace->op_count && at < MOST_OPS; at++) {
        ag_trace_op op = trace->ops[at];
        if (op.verb == AG_TRACE_ADD) {
            ag_trace_sprite size = trace->sprites[op.sprite];
            sprites[op.sprite] = host_try_add(h, size.width, size.height, flags).sprite;
        } else if (op.verb == AG_TRACE_REMOVE) {
            (void)ag_atlas_remove(h->atlas, sprites[op.sprite], NULL); /* it may have gone */
        } else {
            host_frame(h);
            printf("%s, frame %" PRIu32 ": %zu events, %016" PRIx64 "\n", title, frame++,
                   so_far.events, so_far.value);
        }
    }
    REQUIRE(so_far.events > 0);
    free(sprites);
    host_destroy(h);
}

int main(void)
{
    ag_trace trace;
    ag_trace_error error;
    REQUIRE_THAT(ag_trace_read(stdin, &trace, &error), "%s", error.cause);
    uint32_t side = trace.page_width;
    replay(&trace, "pages", (ag_atlas_desc){.page_width = side}, 0);
    replay(&trace, "cache", (ag_atlas_desc){.page_width = side, .max_pages = 2},
           AG_SPRITE_EVICTABLE);
    replay(&trace, "growing",
           (ag_atlas_desc){.page_width = 4 * side, .flags = AG_ATLAS_ONE_GROWING_PAGE}, 0);
    ag_trace_free(&trace);
    return 0;
}
