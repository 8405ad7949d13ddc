/* The CPU back end and the strict mock. They draw a frame only as it finishes, so a region that is
 * reused under a frame in flight shows. */
#include "device.h"
#include "support/mock_gpu.h"

#include <math.h>

enum { MOST_BATCHES = 1024 };

typedef struct software_frame {
    scene drawn;
    quad quads[MOST_QUADS];
    mock_frame *on_mock;
    size_t batch_count;
} software_frame;

static struct {
    device_options options;
    ag_cpu *cpu;
    ag_backend cpu_seam;
    mock_gpu *mock;
    uint64_t hazards;
    size_t batches_in_flight;
    software_frame frames[FRAMES_IN_FLIGHT];
    uint8_t canvas[SIDE][SIDE][4];
} self;

static uint32_t to_pixels(float clip)
{
    return (uint32_t)lroundf((clip + 1) * SIDE / 2);
}

static void draw_quad(const ag_snapshot *snapshot, const quad *drawn)
{
    ag_location at;
    if (ag_snapshot_lookup(snapshot, drawn->sprite, &at) != AG_OK)
        return;
    uint32_t left = to_pixels(drawn->x0), top = to_pixels(drawn->y0), level = 0;
    while (at.rect.width >> level > to_pixels(drawn->x1) - left)
        level++;
    page_view page = self.mock ? mock_page(self.mock, at.page_id)
                               : page_view_of_cpu(self.cpu, self.options.format, at.page_index);
    EXPECT(level < page.levels);
    ag_block block = self.options.colours->block;
    for (uint32_t y = 0; y < at.rect.height >> level; y++)
        for (uint32_t x = 0; x < at.rect.width >> level; x++) {
            const uint8_t *texel = page.pixels[level] +
                                   ((at.rect.y >> level) + y) / block.height * page.strides[level] +
                                   ((at.rect.x >> level) + x) / block.width * block.bytes;
            memcpy(self.canvas[top + y][left + x], palette_sample(self.options.colours, texel), 4);
        }
}

static void keep_scene(const scene *drawn)
{
    software_frame *own = &self.frames[drawn->frame % FRAMES_IN_FLIGHT];
    own->drawn = *drawn;
    memcpy(own->quads, drawn->quads, drawn->quad_count * sizeof(quad));
}

static const uint8_t *draw_kept_scene(uint64_t frame)
{
    const software_frame *own = &self.frames[frame % FRAMES_IN_FLIGHT];
    memset(self.canvas, 0, sizeof self.canvas);
    for (uint32_t i = 0; i < own->drawn.quad_count; i++)
        draw_quad(own->drawn.snapshot, &own->quads[i]);
    return (const uint8_t *)self.canvas;
}

static const char *start(bool validate)
{
    (void)validate;
    return "memory";
}

static void stop(void)
{
}

static ag_status flush(ag_atlas *atlas, uint64_t frame)
{
    (void)frame;
    return ag_atlas_flush(atlas, NULL, NULL);
}

static uint32_t take_hazards(void)
{
    uint32_t hazards = (uint32_t)self.hazards;
    self.hazards = 0;
    return hazards;
}

/* ---- The CPU ---- */

static const ag_backend *open_cpu(const device_options *options)
{
    self.options = *options;
    if (ag_cpu_create(options->allocator, &self.cpu) != AG_OK)
        return NULL;
    self.cpu_seam = *ag_cpu_backend(self.cpu);
    self.cpu_seam.copy_mode = options->copy_mode;
    return &self.cpu_seam;
}

static void close_cpu(void)
{
    TRY(ag_cpu_destroy(self.cpu));
}

static ag_status recover_cpu(ag_atlas *atlas)
{
    return ag_atlas_recover(atlas, &self.cpu_seam);
}

const test_device cpu_device = {
    .name = "cpu",
    .start = start,
    .stop = stop,
    .open = open_cpu,
    .close = close_cpu,
    .flush = flush,
    .draw = keep_scene,
    .finish = draw_kept_scene,
    .lose_device = ag_atlas_report_device_lost,
    .recover = recover_cpu,
    .take_complaints = take_hazards,
};

/* ---- The mock ---- */

static const ag_backend *open_mock(const device_options *options)
{
    self.options = *options;
    self.mock = mock_create(&(mock_desc){.copy_mode = options->copy_mode, .on_drain = MOCK_ORDER});
    self.batches_in_flight = 0;
    return mock_seam(self.mock);
}

static void close_mock(void)
{
    self.hazards += mock_get_stats(self.mock).hazards;
    mock_destroy(self.mock);
}

static void draw_on_mock(const scene *drawn)
{
    software_frame *own = &self.frames[drawn->frame % FRAMES_IN_FLIGHT];
    keep_scene(drawn);
    own->batch_count = mock_unfinished(self.mock, NULL, 0) - self.batches_in_flight;
    self.batches_in_flight += own->batch_count;
    own->on_mock = mock_frame_begin(self.mock, drawn->snapshot);
}

static void drop_on_mock(uint64_t frame)
{
    (void)frame;
    static mock_batch batches[MOST_BATCHES];
    EXPECT(self.batches_in_flight < MOST_BATCHES);
    if (mock_unfinished(self.mock, batches, MOST_BATCHES) > self.batches_in_flight)
        EXPECT(mock_settle(self.mock, batches[self.batches_in_flight].id, MOCK_CANCEL));
}

static const uint8_t *finish_on_mock(uint64_t frame)
{
    software_frame *own = &self.frames[frame % FRAMES_IN_FLIGHT];
    const uint8_t *canvas = draw_kept_scene(frame);
    mock_frame_end(self.mock, own->on_mock);
    for (mock_batch oldest; own->batch_count; own->batch_count--, self.batches_in_flight--)
        if (mock_unfinished(self.mock, &oldest, 1))
            EXPECT(mock_settle(self.mock, oldest.id, MOCK_FINISH));
    return canvas;
}

static void lose_mock(ag_atlas *atlas)
{
    (void)atlas;
    mock_lose_device(self.mock);
    mock_settle_all(self.mock, MOCK_FAIL);
}

static ag_status recover_mock(ag_atlas *atlas)
{
    return ag_atlas_recover(atlas, mock_seam(self.mock));
}

const test_device mock_device = {
    .name = "mock",
    .has_fences = true,
    .start = start,
    .stop = stop,
    .open = open_mock,
    .close = close_mock,
    .flush = flush,
    .draw = draw_on_mock,
    .drop = drop_on_mock,
    .finish = finish_on_mock,
    .lose_device = lose_mock,
    .recover = recover_mock,
    .take_complaints = take_hazards,
};
