/* An atlas on the strict mock: pages of 64x64, no gutter, and no threads unless a test asks. */
#ifndef AG_TESTS_CORE_STAGE_H
#define AG_TESTS_CORE_STAGE_H

#include "atlasgate/atlas.h"
#include "support/counting_allocator.h"
#include "support/image.h"
#include "support/mock_backend.h"
#include "support/testing.h"

typedef struct atlas_stage {
    counting_allocator allocator;
    mock_backend *mock;
    ag_atlas_desc desc; /* to change before stage_open() */
    ag_atlas *atlas;
    uint32_t images;
} atlas_stage;

int stage_set_up(void **state);
/* Finishes what the mock has, and checks for hazards, wrong pixels and leaks. */
int stage_tear_down(void **state);
#define STAGE_TEST(test) cmocka_unit_test_setup_teardown(test, stage_set_up, stage_tear_down)

ag_atlas *stage_open(atlas_stage *stage);

typedef struct change {
    ag_status status;
    ag_sprite sprite;
    ag_serial serial;
    uint64_t image;
} change;

change stage_add(atlas_stage *stage, uint32_t width, uint32_t height, uint32_t flags);
change stage_update(atlas_stage *stage, ag_sprite sprite, uint32_t width, uint32_t height);
/* Adds a sprite and flushes. */
ag_sprite stage_show(atlas_stage *stage, uint32_t width, uint32_t height);

ag_status stage_outcome(const atlas_stage *stage, change made);
ag_location stage_locate(const atlas_stage *stage, ag_sprite sprite);
ag_atlas_stats stage_stats(const atlas_stage *stage);

#endif
