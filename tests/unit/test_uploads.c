/* Taking a caller's pixels: what is refused, and what is copied. */
#include "written_region.h"

typedef struct fixture {
    counting_allocator allocator;
    ag_heap heap;
} fixture;

static void fixture_init(fixture *f)
{
    counting_allocator_init(&f->allocator);
    assert_ok(ag_heap_init(&f->heap, &f->allocator.hooks));
}

static void assert_problem(ag_format format, ag_sprite_desc desc, const char *words)
{
    ag_pixel_rules rules = ag_pixel_rules_for(format, 2, 1, false, false);
    desc.width = desc.height = 8;
    const char *problem = ag_upload_problem(&rules, &desc);
    if (!problem || !strstr(problem, words))
        fail_msg("expected \"%s\", but the problem is: %s", words, problem ? problem : "none");
}

TEST(unusable_pixels_are_refused_by_name)
{
    const ag_format rgba = AG_FORMAT_RGBA8;
    assert_problem(rgba, (ag_sprite_desc){0}, "pixels is NULL");
    assert_problem(rgba, (ag_sprite_desc){.pixels = "", .stride = 31}, "stride is less");
    assert_problem(rgba, (ag_sprite_desc){.pixels = "", .stride = -31}, "stride is less");
    assert_problem(rgba, (ag_sprite_desc){.pixels = "", .stride = PTRDIFF_MIN}, "too large");
    assert_problem(rgba, (ag_sprite_desc){.pixels = "", .mips = &(ag_mip){0}}, "mip's pixels");
    assert_problem(rgba, (ag_sprite_desc){.pixels = "", .mips = &(ag_mip){"", 15}}, "mip's stride");
    assert_problem(AG_FORMAT_BC7, (ag_sprite_desc){.pixels = ""}, "cannot be generated");
}

TEST(a_sprite_without_area_needs_no_pixels_and_no_memory)
{
    fixture f;
    fixture_init(&f);
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_BC1, 3, 1, false, false);
    ag_sprite_desc desc = {.width = 12};
    assert_null(ag_upload_problem(&rules, &desc));
    ag_upload upload;
    assert_true(keep_upload(&upload, &f.heap, &rules, &desc));
    assert_null(upload.levels);
    assert_int_equal(f.allocator.attempts, 0);
}

TEST(pixels_are_copied_unless_borrowed)
{
    fixture f;
    fixture_init(&f);
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_R8, 1, 0, false, false);
    for (int borrowed = 0; borrowed < 2; borrowed++) {
        uint8_t texel = 1;
        ag_sprite_desc desc = {.flags = borrowed ? AG_SPRITE_BORROW_PIXELS : 0,
                               .width = 1,
                               .height = 1,
                               .pixels = &texel};
        ag_upload upload;
        assert_true(keep_upload(&upload, &f.heap, &rules, &desc));
        assert_int_equal(ag_upload_storage_bytes(&rules, &desc), f.allocator.live_bytes);
        texel = 2;
        written result = write_upload(&upload, (ag_rect){0, 0, 1, 1});
        assert_int_equal(*block_at(&result, 0, 0, 0), borrowed ? 2 : 1);
        written_free(&result);
        drop_upload(&upload, &f.heap, &desc);
    }
    assert_true(counting_allocator_is_clean(&f.allocator));
}
