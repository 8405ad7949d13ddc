/* Runs one sprite through src/pixels, onto a page that is exactly its region. */
#ifndef AG_TESTS_UNIT_WRITTEN_REGION_H
#define AG_TESTS_UNIT_WRITTEN_REGION_H

#include "base/heap.h"
#include "pixels/pixels.h"
#include "support/testing.h"

typedef struct written {
    page_view page;
    ag_sprite_info info;
} written;

/* An upload with storage of its own. A failure leaves none. */
bool keep_upload(ag_upload *upload, ag_heap *heap, const ag_pixel_rules *rules,
                 const ag_sprite_desc *desc);
void drop_upload(ag_upload *upload, ag_heap *heap, const ag_sprite_desc *desc);

/* Fails the test if a byte outside the region is written, or one inside it is not. */
written write_upload(const ag_upload *upload, ag_rect region);
/* The same from a desc. It also fails the test if memory is leaked. */
written write_sprite(const ag_pixel_rules *rules, const ag_sprite_desc *desc, bool rotated);
void written_free(written *result);

const uint8_t *block_at(const written *result, uint32_t level, uint32_t column, uint32_t row);

#endif
