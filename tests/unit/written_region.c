#include "written_region.h"

#include "base/rows.h"
#include "support/require.h"

/* Bytes between rows, as in staging memory and as on a page. Odd, so that rows are not aligned. */
enum { ROW_SLACK = 3, PAGE_SLACK = AG_SHORTEST_STREAMED_ROW + 1 };

static uint8_t *write_level(const ag_op *op, uint32_t level, size_t bytes, size_t slack,
                            size_t rows, int junk)
{
    size_t stride = bytes + slack;
    uint8_t *pixels = memset(must_allocate(rows, stride), junk, rows * stride);
    ag_op_write_pixels(op, level, pixels, stride);
    for (size_t y = 1; y <= rows; y++)
        for (size_t i = 1; i <= slack; i++)
            assert_int_equal(pixels[y * stride - i], junk);
    return pixels;
}

written write_upload(const ag_upload *upload, ag_rect region)
{
    const ag_pixel_rules *rules = upload->rules;
    ag_op op = {.kind = AG_OP_UPLOAD, .region = region, .upload = upload};
    written result = {.page = {rules->format, rules->levels, region.width, region.height, {0}, {0}},
                      .info = {.region = region}};
    size_t total = 0;
    for (uint32_t level = 0; level < rules->levels; level++) {
        size_t bytes = (size_t)((region.width >> level) / rules->block.width) * rules->block.bytes;
        size_t rows = (region.height >> level) / rules->block.height, stride = bytes + ROW_SLACK;
        /* Over two backgrounds, a byte that was skipped or read comes out different. */
        uint8_t *on_black = write_level(&op, level, bytes, ROW_SLACK, rows, 0);
        uint8_t *on_white = write_level(&op, level, bytes, PAGE_SLACK, rows, 0xff);
        for (size_t y = 0; y < rows; y++)
            assert_memory_equal(on_black + y * stride, on_white + y * (bytes + PAGE_SLACK), bytes);
        free(on_white);
        result.page.pixels[level] = on_black;
        result.page.strides[level] = stride;
        total += bytes * rows;
    }
    assert_int_equal(ag_region_bytes(rules, region), total);
    return result;
}

bool keep_upload(ag_upload *upload, ag_heap *heap, const ag_pixel_rules *rules,
                 const ag_sprite_desc *desc)
{
    size_t bytes = ag_upload_storage_bytes(rules, desc);
    void *storage = bytes ? ag_alloc(heap, bytes) : NULL;
    if (storage || !bytes)
        ag_upload_init(upload, storage, rules, desc);
    return storage || !bytes;
}

void drop_upload(ag_upload *upload, ag_heap *heap, const ag_sprite_desc *desc)
{
    ag_free(heap, upload->levels, ag_upload_storage_bytes(upload->rules, desc));
}

written write_sprite(const ag_pixel_rules *rules, const ag_sprite_desc *desc, bool rotated)
{
    counting_allocator allocator;
    counting_allocator_init(&allocator);
    ag_heap heap;
    assert_ok(ag_heap_init(&heap, &allocator.hooks));
    assert_null(ag_upload_problem(rules, desc));
    ag_upload upload;
    REQUIRE(keep_upload(&upload, &heap, rules, desc));
    upload.rotated = rotated;
    ag_rect region = ag_region_around(rules, ag_gutter_of(desc->flags), desc->width, desc->height);
    if (rotated)
        region = (ag_rect){0, 0, region.height, region.width};

    written result = write_upload(&upload, region);
    result.info.location = (ag_location){.rect = ag_upload_rect(&upload, region),
                                         .user_data = desc->user_data,
                                         .levels = (uint8_t)rules->levels,
                                         .flags = rotated ? AG_LOCATION_ROTATED : 0};
    drop_upload(&upload, &heap, desc);
    assert_true(counting_allocator_is_clean(&allocator));
    return result;
}

void written_free(written *result)
{
    for (uint32_t level = 0; level < result->page.levels; level++)
        free((void *)result->page.pixels[level]);
}

const uint8_t *block_at(const written *result, uint32_t level, uint32_t column, uint32_t row)
{
    return result->page.pixels[level] + row * result->page.strides[level] +
           (size_t)column * ag_format_block(result->page.format).bytes;
}
