/* The helpers' shared part between a scripted atlas and a driver that only keeps count, for orders
 * of events that a real atlas gives too rarely. */
#include "backend/gpu/helper.h"
#include "support/testing.h"

enum { MOST_BATCHES = 8 };

/* Each batch has one op, and its place in the script, from 1, as its id. */
static struct world {
    ag_gpu *gpu;
    ag_op script[MOST_BATCHES];
    ag_report reports[MOST_BATCHES];
    uint64_t sent, taken;
    uint64_t recording, reached; /* fences */
    uint32_t textures;
    uint32_t width_copied_to;
} world;

bool ag_atlas_take_batch(ag_atlas *atlas, ag_batch *batch)
{
    (void)atlas;
    if (world.taken == world.sent)
        return false;
    *batch = (ag_batch){.id = world.taken + 1, .ops = &world.script[world.taken], .op_count = 1};
    world.taken++;
    return true;
}

ag_status ag_atlas_report(ag_atlas *atlas, uint64_t batch_id, ag_report report)
{
    (void)atlas;
    world.reports[batch_id - 1] = report;
    if (report == AG_REPORT_CANCELLED)
        assert_int_equal(batch_id, world.taken--);
    return AG_OK;
}

/* From a static core, this one would bring the two above with it. */
void ag_atlas_report_device_lost(ag_atlas *atlas)
{
    (void)atlas;
}

static ag_status check(ag_gpu *gpu)
{
    (void)gpu;
    return AG_OK;
}

static void do_nothing(ag_gpu *gpu)
{
    (void)gpu;
}

static void *create_texture(ag_gpu *gpu, ag_gpu_extent extent)
{
    world.textures++;
    return memcpy(ag_alloc(&gpu->heap, sizeof extent), &extent, sizeof extent);
}

static void destroy_texture(ag_gpu *gpu, void *texture)
{
    world.textures--;
    ag_free(&gpu->heap, texture, sizeof(ag_gpu_extent));
}

static void *create_buffer(ag_gpu *gpu, size_t bytes)
{
    (void)bytes;
    return gpu;
}

static void destroy_buffer(ag_gpu *gpu, void *buffer)
{
    assert_ptr_equal(buffer, gpu);
}

static bool transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                     ag_gpu_staging staging)
{
    (void)gpu, (void)count, (void)staging;
    world.width_copied_to = ((const ag_gpu_extent *)transfers->to->texture)->width;
    return true;
}

static ag_gpu_fence fence(ag_gpu *gpu)
{
    (void)gpu;
    return (ag_gpu_fence){.value = world.recording};
}

static ag_status test_fence(ag_gpu *gpu, ag_gpu_fence tested)
{
    (void)gpu;
    return tested.value <= world.reached ? AG_OK : AG_PENDING;
}

static ag_gpu *attach(void)
{
    void *gpu;
    static const ag_gpu_driver driver = {
        check,    do_nothing,      do_nothing,    create_texture,
        NULL,     destroy_texture, create_buffer, destroy_buffer,
        transfer, fence,           test_fence,    NULL,
        0,
    };
    assert_ok(ag_gpu_create(&(ag_gpu_options){.driver = &driver}, sizeof(ag_gpu), &gpu));
    world = (struct world){.gpu = gpu};
    world.gpu->can_record = true;
    ag_page_spec spec = {sizeof spec, .levels = 1, .width = 64, .height = 64, .max_pages = 2};
    assert_ok(world.gpu->backend.attach(world.gpu, (ag_atlas *)&world, &spec));
    return gpu;
}

static void detach(ag_gpu *gpu)
{
    gpu->backend.detach(gpu);
    assert_int_equal(ag_heap_bytes(&gpu->heap), sizeof(ag_gpu));
    ag_free_with_heap(gpu, sizeof(ag_gpu));
}

#define SCRIPTED_TEST(name) FIXTURE_TEST(name, ag_gpu *gpu, attach(), detach)

static void send(ag_op_kind kind, ag_page page, ag_page source)
{
    world.script[world.sent++] = (ag_op){.kind = kind, .page = page, .source_page = source};
}

static void record_frame(uint64_t frame)
{
    world.recording = frame;
    world.gpu->backend.drain(world.gpu);
}

static void finish_frame(uint64_t frame)
{
    world.reached = frame;
    ag_gpu_poll(world.gpu);
}

static const ag_page first = {1, 0, 64, 64}, second = {2, 0, 32, 32}, none = {0};

SCRIPTED_TEST(closed_page_lasts_until_its_frame_ends_even_if_its_index_is_reused)
{
    send(AG_OP_CREATE_PAGE, first, none);
    record_frame(1);
    send(AG_OP_DESTROY_PAGE, first, none);
    send(AG_OP_CREATE_PAGE, second, none);
    record_frame(2);
    ag_gpu_page opened = ag_gpu_describe_page(gpu, 0);
    assert_int_equal(opened.id, second.id);

    ag_gpu_cancel(gpu, 2);
    finish_frame(1);
    record_frame(2);
    assert_ptr_equal(ag_gpu_describe_page(gpu, 0).texture, opened.texture);
    assert_int_equal(world.textures, 2);
    finish_frame(2);
    assert_int_equal(world.textures, 1);
}

SCRIPTED_TEST(dropped_move_runs_again_on_the_scratch_page_of_its_time)
{
    ag_page large = {AG_SCRATCH_PAGE, AG_SCRATCH_PAGE, 64, 64};
    ag_page small = {AG_SCRATCH_PAGE, AG_SCRATCH_PAGE, 32, 32};
    send(AG_OP_CREATE_PAGE, first, none);
    send(AG_OP_CREATE_PAGE, large, none);
    record_frame(1);
    send(AG_OP_COPY, large, first);
    send(AG_OP_DESTROY_PAGE, large, none);
    send(AG_OP_CREATE_PAGE, small, none);
    record_frame(2);

    ag_gpu_cancel(gpu, 2);
    record_frame(2);
    assert_int_equal(world.width_copied_to, large.width);
    finish_frame(2);
    assert_int_equal(world.textures, 2);
}

SCRIPTED_TEST(copy_fails_when_another_page_has_taken_its_index)
{
    send(AG_OP_CREATE_PAGE, second, none);
    send(AG_OP_COPY, second, first);
    send(AG_OP_DESTROY_PAGE, first, none);
    record_frame(1);
    finish_frame(1);
    assert_int_equal(world.reports[1], AG_REPORT_FAILED);
    assert_int_equal(world.reports[2], AG_REPORT_FINISHED);
    assert_int_equal(ag_gpu_describe_page(gpu, 0).id, second.id);
}

TEST(ring_never_hands_out_a_byte_twice)
{
    enum { SIZE = 61, STEPS = 20000 };
    static struct piece {
        size_t offset, bytes, taken;
    } pieces[STEPS];
    bool in_use[SIZE] = {false};
    ag_ring ring = {.size = SIZE};
    rng random = {1};
    for (size_t step = 0, oldest = 0, end = 0; step < STEPS; step++) {
        struct piece *piece = &pieces[end];
        piece->bytes = rng_between(&random, 1, rng_chance(&random, 10) ? SIZE : 12);
        if (ag_ring_take(&ring, piece->bytes, &piece->offset, &piece->taken)) {
            assert_true(piece->offset + piece->bytes <= SIZE);
            assert_null(memchr(&in_use[piece->offset], true, piece->bytes));
            memset(&in_use[piece->offset], true, piece->bytes);
            end++;
            continue;
        }
        assert_true(oldest < end); /* an empty ring has room for anything */
        bool is_dropped = rng_chance(&random, 30);
        piece = &pieces[is_dropped ? --end : oldest++];
        (is_dropped ? ag_ring_return_newest : ag_ring_return_oldest)(&ring, piece->taken);
        memset(&in_use[piece->offset], false, piece->bytes);
    }
}
