/* The mock GPU finds each hazard. This file stands in for the atlas, and issues bad batches. */
#include "pixels/pixels.h"
#include "support/testing.h"

enum { SIDE = 64, MAX_BATCHES = 16, MAX_OPS = 4 };

struct ag_atlas {
    ag_op ops[MAX_BATCHES][MAX_OPS];
    ag_batch batches[MAX_BATCHES];
    ag_report reports[MAX_BATCHES];
    uint64_t issued, taken;
};

bool ag_atlas_take_batch(ag_atlas *atlas, ag_batch *batch)
{
    if (atlas->taken == atlas->issued)
        return false;
    *batch = atlas->batches[++atlas->taken];
    return true;
}

ag_status ag_atlas_report(ag_atlas *atlas, uint64_t batch_id, ag_report report)
{
    atlas->reports[batch_id] = report;
    return AG_OK;
}

void ag_atlas_report_device_lost(ag_atlas *atlas)
{
    (void)atlas;
}

/* The gate shows one sprite, at `slot(0)` of `page`, for frames to draw. */
typedef struct fixture {
    ag_atlas atlas;
    mock_gpu *mock;
    gate_host *engine;
    const ag_snapshot *snapshot;
    ag_page page;
    ag_pixel_rules rules;
    ag_upload paint;
} fixture;

static const ag_page scratch = {AG_SCRATCH_PAGE, AG_SCRATCH_PAGE, SIDE, SIDE};
static const ag_op barrier = {.kind = AG_OP_BARRIER};

static ag_rect slot(uint32_t index)
{
    return (ag_rect){8 * index, 0, 8, 8};
}

static ag_op page_op(ag_op_kind kind, ag_page page)
{
    return (ag_op){.kind = kind, .page = page};
}

static ag_op upload(const fixture *f, ag_rect region)
{
    return (ag_op){.kind = AG_OP_UPLOAD, .page = f->page, .region = region, .upload = &f->paint};
}

static ag_op copy(ag_page from_page, ag_rect from, ag_page to_page, ag_rect to)
{
    return (ag_op){AG_OP_COPY, 0, to_page, to, from_page, from, NULL};
}

static uint64_t issue(fixture *f, mock_action action, const ag_op *ops, size_t count)
{
    uint64_t id = ++f->atlas.issued;
    ag_batch *batch = &f->atlas.batches[id];
    *batch = (ag_batch){.id = id, .ops = f->atlas.ops[id], .op_count = count};
    for (size_t i = 0; i < count; i++) {
        f->atlas.ops[id][i] = ops[i];
        if (ops[i].kind == AG_OP_UPLOAD)
            batch->upload_bytes += ag_region_bytes(&f->rules, ops[i].region);
    }
    assert_int_equal(mock_take(f->mock, action), 1);
    return id;
}

#define ISSUE(f, action, ...)                                                                      \
    issue(f, action, (ag_op[]){__VA_ARGS__}, sizeof((ag_op[]){__VA_ARGS__}) / sizeof(ag_op))

static void start(fixture *f, ag_copy_mode mode)
{
    *f = (fixture){.mock = mock_create(&(mock_desc){.copy_mode = mode, .quiet = true}),
                   .rules = ag_pixel_rules_for(AG_FORMAT_R8, 2, 0, false, false),
                   .paint = {.rules = &f->rules, .poison = true}};
    ag_page_spec spec = {sizeof spec, 0, AG_FORMAT_R8, 2, SIDE, SIDE, 2};
    assert_ok(mock_seam(f->mock)->attach(f->mock, &f->atlas, &spec));
    f->engine = gate_host_create(SIDE, SIDE);
    f->page = f->engine->page;
    gate_adopt(f->engine, slot(0));
    f->snapshot = ag_snapshot_acquire(f->engine->mapping);
    ISSUE(f, MOCK_FINISH, page_op(AG_OP_CREATE_PAGE, f->page));
    if (mode == AG_COPY_THROUGH_SCRATCH)
        ISSUE(f, MOCK_FINISH, page_op(AG_OP_CREATE_PAGE, scratch));
}

/* There must have been one hazard with these words or, for NULL, none. */
static void finish(fixture *f, const char *words)
{
    if (words ? !strstr(mock_first_hazard(f->mock), words) : *mock_first_hazard(f->mock))
        fail_msg("the first hazard is \"%s\"", mock_first_hazard(f->mock));
    assert_int_equal(mock_get_stats(f->mock).hazards, words != NULL);
    mock_destroy(f->mock);
    ag_snapshot_release(f->snapshot);
    gate_host_destroy(f->engine);
}

static bool is_painted(const fixture *f, uint32_t index)
{
    page_view page = mock_page(f->mock, f->page.id);
    return page.pixels[0][8 * index] == 0xff && page.pixels[1][4 * index] == 0xff;
}

TEST(only_a_batch_that_ran_leaves_its_pixels)
{
    fixture f;
    start(&f, AG_COPY_WITHIN_PAGE);
    static const ag_report reports[] = {[MOCK_FINISH] = AG_REPORT_FINISHED,
                                        [MOCK_ORDER] = AG_REPORT_ORDERED,
                                        [MOCK_FAIL] = AG_REPORT_FAILED,
                                        [MOCK_CANCEL] = AG_REPORT_CANCELLED,
                                        [MOCK_CLAIM] = AG_REPORT_FINISHED};
    for (mock_action action = MOCK_FINISH; action <= MOCK_CLAIM; action++) {
        uint64_t id = ISSUE(&f, MOCK_HOLD, upload(&f, slot(action)));
        assert_true(mock_settle(f.mock, id, action));
        assert_int_equal(f.atlas.reports[id], reports[action]);
        assert_int_equal(is_painted(&f, action), action == MOCK_FINISH || action == MOCK_ORDER);
    }
    assert_int_equal(mock_settle_all(f.mock, MOCK_CANCEL), 0);
    assert_int_equal(mock_settle_all(f.mock, MOCK_FINISH), 2);
    finish(&f, NULL);
}

TEST(what_needs_a_page_that_failed_fails_too)
{
    fixture f;
    start(&f, AG_COPY_BETWEEN_PAGES);
    ag_page second = {2, 1, SIDE, SIDE};
    mock_fail_page_creations(f.mock, 1);
    uint64_t creation = ISSUE(&f, MOCK_HOLD, page_op(AG_OP_CREATE_PAGE, second));
    uint64_t move = ISSUE(&f, MOCK_ORDER, copy(f.page, slot(0), second, slot(0)));
    assert_int_equal(f.atlas.reports[creation], AG_REPORT_FAILED);
    assert_int_equal(f.atlas.reports[move], AG_REPORT_FAILED);
    ISSUE(&f, MOCK_FINISH, page_op(AG_OP_DESTROY_PAGE, second));
    assert_int_equal(mock_get_stats(f.mock).pages, 1);
    finish(&f, NULL);
}

TEST(a_creation_reported_after_its_destruction_still_succeeds)
{
    fixture f;
    start(&f, AG_COPY_WITHIN_PAGE);
    ag_page second = {2, 1, SIDE, SIDE};
    uint64_t creation = ISSUE(&f, MOCK_ORDER, page_op(AG_OP_CREATE_PAGE, second));
    ISSUE(&f, MOCK_FINISH, page_op(AG_OP_DESTROY_PAGE, second));
    assert_true(mock_settle(f.mock, creation, MOCK_FINISH));
    assert_int_equal(f.atlas.reports[creation], AG_REPORT_FINISHED);
    finish(&f, NULL);
}

TEST(unfinished_batches_may_share_only_what_both_read)
{
    /* After a copy from slot 1 to slot 2: the source, the destination, and whether that races. */
    static const uint32_t cases[][3] = {{1, 3, 0}, {3, 1, 1}, {3, 2, 1}, {2, 3, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture f;
        start(&f, AG_COPY_WITHIN_PAGE);
        ISSUE(&f, MOCK_ORDER, copy(f.page, slot(1), f.page, slot(2)));
        ISSUE(&f, MOCK_HOLD, copy(f.page, slot(cases[i][0]), f.page, slot(cases[i][1])));
        finish(&f, cases[i][2] ? "race with an unfinished batch" : NULL);
    }
}

TEST(a_move_through_scratch_needs_its_barrier)
{
    fixture f;
    start(&f, AG_COPY_THROUGH_SCRATCH);
    ag_op out = copy(f.page, slot(1), scratch, slot(0));
    ag_op back = copy(scratch, slot(0), f.page, slot(2));
    ISSUE(&f, MOCK_FINISH, upload(&f, slot(1)));
    ISSUE(&f, MOCK_FINISH, out, barrier, back);
    assert_true(is_painted(&f, 2));
    assert_string_equal(mock_first_hazard(f.mock), "");
    ISSUE(&f, MOCK_FINISH, out, back);
    finish(&f, "missing barrier");
}

TEST(the_scratch_page_may_be_replaced_behind_an_unfinished_move)
{
    fixture f;
    start(&f, AG_COPY_THROUGH_SCRATCH);
    ISSUE(&f, MOCK_FINISH, upload(&f, slot(1)));
    ISSUE(&f, MOCK_HOLD, copy(f.page, slot(1), scratch, slot(7)), barrier,
          copy(scratch, slot(7), f.page, slot(2)));
    uint64_t destruction = ISSUE(&f, MOCK_HOLD, page_op(AG_OP_DESTROY_PAGE, scratch));
    mock_fail_page_creations(f.mock, 1);
    ISSUE(&f, MOCK_FINISH, page_op(AG_OP_CREATE_PAGE, scratch));
    assert_true(mock_settle(f.mock, destruction, MOCK_FINISH));
    assert_true(is_painted(&f, 2));
    finish(&f, NULL);
}

TEST(each_broken_op_is_named)
{
    const ag_page page = {1, 0, SIDE, SIDE}, missing = {9, 1, SIDE, SIDE};
    const struct {
        ag_copy_mode mode;
        ag_op op;
        const char *words;
    } cases[] = {
        {AG_COPY_BETWEEN_PAGES, copy(page, slot(1), page, slot(2)), "copy mode forbids"},
        {AG_COPY_THROUGH_SCRATCH, copy(page, slot(1), page, slot(2)), "copy mode forbids"},
        {AG_COPY_THROUGH_SCRATCH, copy(scratch, slot(1), page, slot(2)), "did not write"},
        {0, copy(page, slot(1), page, (ag_rect){14, 6, 8, 8}), "overlaps itself"},
        {0, copy(page, slot(1), page, (ag_rect){17, 0, 8, 8}), "whole blocks"},
        {0, copy(page, slot(1), page, (ag_rect){16, 0, 8, 4}), "changes size"},
        {0, copy(page, slot(8), page, slot(2)), "outside its page"},
        {0, copy(missing, slot(1), page, slot(2)), "does not exist"},
        {0, page_op(AG_OP_DESTROY_PAGE, missing), "does not exist"},
        {0, page_op(AG_OP_CREATE_PAGE, (ag_page){2, 0, SIDE, SIDE}), "in use"},
        {0, page_op(AG_OP_CREATE_PAGE, (ag_page){2, 2, SIDE, SIDE}), "out of range"},
        {0, page_op(AG_OP_CREATE_PAGE, (ag_page){2, 1, 8, 8}), "another size"},
        {0, page_op(AG_OP_CREATE_PAGE, scratch), "does not need"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture f;
        start(&f, cases[i].mode);
        ISSUE(&f, MOCK_FINISH, cases[i].op);
        finish(&f, cases[i].words);
    }
}

TEST(what_a_frame_draws_may_be_written_only_after_it_ends)
{
    fixture f;
    start(&f, AG_COPY_WITHIN_PAGE);
    mock_frame_end(f.mock, mock_frame_begin(f.mock, f.snapshot));
    ISSUE(&f, MOCK_FINISH, upload(&f, slot(0)));
    mock_frame_begin(f.mock, f.snapshot);
    ISSUE(&f, MOCK_FINISH, upload(&f, slot(1)));
    ISSUE(&f, MOCK_FINISH, upload(&f, (ag_rect){6, 6, 8, 8}));
    finish(&f, "texels that a frame in flight draws");
}

TEST(a_page_in_use_may_not_be_destroyed)
{
    for (int drawn = 0; drawn < 2; drawn++) {
        fixture f;
        start(&f, AG_COPY_WITHIN_PAGE);
        if (drawn)
            mock_frame_begin(f.mock, f.snapshot);
        else
            ISSUE(&f, MOCK_HOLD, upload(&f, slot(1)));
        ISSUE(&f, MOCK_FINISH, page_op(AG_OP_DESTROY_PAGE, f.page));
        finish(&f, drawn ? "page that a frame in flight" : "page that an unfinished batch");
    }
}

TEST(a_frame_may_draw_an_ordered_upload_and_nothing_else_unfinished)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        bool ordered = variant & 1, moved = variant & 2;
        fixture f;
        start(&f, AG_COPY_WITHIN_PAGE);
        ISSUE(&f, ordered ? MOCK_ORDER : MOCK_HOLD,
              moved ? copy(f.page, slot(1), f.page, slot(0)) : upload(&f, slot(0)));
        mock_frame_begin(f.mock, f.snapshot);
        finish(&f, ordered && !moved ? NULL : "draws what is unfinished");
    }
}
