/* A batch's way from being taken to being reported. */
#include "backend/gpu/helper.h"

#include <stdlib.h>

/* A batch that is recorded, and what it keeps until it ends. */
typedef struct batch_record {
    ag_link link;
    uint64_t batch_id;
    ag_gpu_fence fence;
    size_t ring_bytes;
    void *own_buffer;
    ag_gpu_page *closed_page;
    bool opens_or_closes_scratch;
} batch_record;

static batch_record *record_of(ag_link *link)
{
    return AG_CONTAINER(link, batch_record, link);
}

/* ---- Transfers ---- */

static ag_rect at_level(ag_rect rect, uint32_t level)
{
    return (ag_rect){rect.x >> level, rect.y >> level, rect.width >> level, rect.height >> level};
}

static size_t aligned(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) & ~(alignment - 1);
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static uintptr_t texture_key(const ag_gpu_page *page)
{
    return page ? (uintptr_t)page->texture : 0;
}

/* The ops of one stage are independent, so those on the same textures may be put side by side. */
static int compare_transfers(const void *left, const void *right)
{
    const ag_gpu_transfer *a = left, *b = right;
    if (a->stage != b->stage)
        return compare(a->stage, b->stage);
    if (a->to->texture != b->to->texture)
        return compare(texture_key(a->to), texture_key(b->to));
    if (a->host_texture != b->host_texture)
        return compare(a->host_texture, b->host_texture);
    return compare(texture_key(a->from), texture_key(b->from));
}

/* `transfer` has what the import's copies share. */
static bool list_import(ag_gpu *gpu, ag_gpu_transfer transfer, size_t *count)
{
    ag_import copy;
    for (size_t index = 0; ag_op_get_import(transfer.op, index, &copy); index++) {
        if (!AG_GROW(&gpu->heap, gpu->transfers, gpu->transfer_capacity, *count + 1))
            return false;
        transfer.host_texture = copy.texture;
        transfer.region = copy.region;
        transfer.source = copy.source;
        transfer.level = copy.level;
        gpu->transfers[(*count)++] = transfer;
    }
    return true;
}

/* Fills `gpu->transfers`, and lays out the uploads. False without memory, or if a page is not
 * there. */
static bool list_transfers(ag_gpu *gpu, const ag_batch *batch, size_t *count, size_t *staging_bytes)
{
    uint32_t levels = gpu->spec.levels, stage = 0;
    ag_block block = ag_format_block(gpu->spec.format);
    for (const ag_op *op = batch->ops; op < batch->ops + batch->op_count; op++) {
        if (op->kind == AG_OP_BARRIER) {
            stage++;
            continue;
        }
        const ag_gpu_page *to = ag_gpu_find_page(gpu, op->page);
        if (to && op->kind == AG_OP_IMPORT) {
            if (!list_import(gpu, (ag_gpu_transfer){.op = op, .to = to, .stage = stage}, count))
                return false;
            continue;
        }
        const ag_gpu_page *from =
            op->kind == AG_OP_COPY ? ag_gpu_find_page(gpu, op->source_page) : NULL;
        if (!to || (!from && op->kind != AG_OP_UPLOAD) ||
            !AG_GROW(&gpu->heap, gpu->transfers, gpu->transfer_capacity, *count + levels))
            return false;
        for (uint32_t level = 0; level < levels; level++) {
            ag_gpu_transfer *transfer = &gpu->transfers[(*count)++];
            *transfer = (ag_gpu_transfer){
                .op = op,
                .to = to,
                .from = from,
                .region = at_level(op->region, level),
                .source = at_level(op->source, level),
                .level = level,
                .stage = stage,
                .offset = *staging_bytes,
            };
            if (from)
                continue;
            size_t row_bytes = (size_t)(transfer->region.width / block.width) * block.bytes;
            transfer->stride = aligned(row_bytes, gpu->alignment.stride);
            transfer->bytes = transfer->stride * (transfer->region.height / block.height);
            *staging_bytes += aligned(transfer->bytes, gpu->alignment.offset);
        }
    }
    qsort(gpu->transfers, *count, sizeof *gpu->transfers, compare_transfers);
    return true;
}

void ag_gpu_write_uploads(const ag_gpu_transfer *transfers, size_t count, void *mapped)
{
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++)
        if (transfer->op->kind == AG_OP_UPLOAD)
            ag_op_write_pixels(transfer->op, transfer->level, (char *)mapped + transfer->offset,
                               transfer->stride);
}

/* ---- Recording ---- */

static ag_report record_pixels(ag_gpu *gpu, const ag_batch *batch, batch_record *record)
{
    size_t count = 0;
    ag_gpu_staging staging = {.buffer = gpu->ring_buffer};
    if (!list_transfers(gpu, batch, &count, &staging.bytes))
        return AG_REPORT_FAILED;
    if (staging.bytes > gpu->ring.size) {
        staging.buffer = record->own_buffer = gpu->driver->create_buffer(gpu, staging.bytes);
        if (!staging.buffer)
            return AG_REPORT_FAILED;
    } else if (staging.bytes &&
               !ag_ring_take(&gpu->ring, staging.bytes, &staging.offset, &record->ring_bytes)) {
        gpu->ring_is_full = true;
        return AG_REPORT_CANCELLED;
    }
    return gpu->driver->transfer(gpu, gpu->transfers, count, staging) ? AG_REPORT_ORDERED
                                                                      : AG_REPORT_FAILED;
}

static ag_report record_ops(ag_gpu *gpu, const ag_batch *batch, batch_record *record)
{
    const ag_op *first = batch->ops;
    if (first->kind != AG_OP_CREATE_PAGE && first->kind != AG_OP_DESTROY_PAGE)
        return record_pixels(gpu, batch, record);
    record->opens_or_closes_scratch = first->page.id == AG_SCRATCH_PAGE;
    if (first->kind == AG_OP_CREATE_PAGE)
        return ag_gpu_open_page(gpu, first->page) ? AG_REPORT_ORDERED : AG_REPORT_FAILED;
    record->closed_page = ag_gpu_close_page(gpu, first->page);
    return AG_REPORT_ORDERED;
}

static void retire(ag_gpu *gpu, batch_record *ended)
{
    if (ended->own_buffer)
        gpu->driver->destroy_buffer(gpu, ended->own_buffer);
    ended->own_buffer = NULL;
    ag_list_move_to_end(&gpu->spare_records, &ended->link);
}

static void record_batch(ag_gpu *gpu, const ag_batch *batch)
{
    batch_record *record = record_of(gpu->spare_records.next);
    *record = (batch_record){.link = record->link, .batch_id = batch->id};
    ag_report report = record_ops(gpu, batch, record);
    if (report == AG_REPORT_ORDERED) {
        record->fence = gpu->driver->fence(gpu);
        ag_list_move_to_end(&gpu->in_flight, &record->link);
    } else {
        ag_ring_return_newest(&gpu->ring, record->ring_bytes);
        retire(gpu, record);
    }
    (void)ag_atlas_report(gpu->atlas, batch->id, report);
}

static bool has_spare_record(ag_gpu *gpu)
{
    if (!ag_list_is_empty(&gpu->spare_records))
        return true;
    batch_record *spare = ag_alloc(&gpu->heap, sizeof *spare);
    if (spare)
        ag_list_insert_before(&gpu->spare_records, &spare->link);
    return spare != NULL;
}

void ag_gpu_record(ag_gpu *gpu)
{
    if (!gpu->atlas || !gpu->can_record || gpu->lost)
        return;
    bool entered = false;
    ag_batch batch;
    while (!gpu->lost && !gpu->ring_is_full && has_spare_record(gpu) &&
           ag_atlas_take_batch(gpu->atlas, &batch)) {
        if (!entered && gpu->driver->enter)
            gpu->driver->enter(gpu);
        entered = true;
        record_batch(gpu, &batch);
    }
    if (entered && gpu->driver->leave)
        gpu->driver->leave(gpu);
    gpu->is_behind = gpu->ring_is_full;
}

/* ---- Ending ---- */

static void end_batch(ag_gpu *gpu, batch_record *ended)
{
    if (gpu->driver->drop_fence)
        gpu->driver->drop_fence(gpu, ended->fence);
    retire(gpu, ended);
    gpu->ring_is_full = false;
}

ag_status ag_gpu_poll(ag_gpu *gpu)
{
    if (gpu->lost)
        return AG_DEVICE_LOST;
    AG_EACH_LINK(link, &gpu->in_flight) {
        batch_record *oldest = record_of(link);
        ag_status status = gpu->driver->test_fence(gpu, oldest->fence);
        if (status == AG_DEVICE_LOST)
            ag_gpu_lose(gpu);
        if (status != AG_OK)
            return status;
        ag_ring_return_oldest(&gpu->ring, oldest->ring_bytes);
        if (oldest->closed_page)
            ag_gpu_free_page(gpu, oldest->closed_page);
        end_batch(gpu, oldest);
        (void)ag_atlas_report(gpu->atlas, oldest->batch_id, AG_REPORT_FINISHED);
    }
    return gpu->is_behind ? AG_PENDING : AG_OK;
}

void ag_gpu_cancel(ag_gpu *gpu, uint64_t value)
{
    while (!gpu->lost && !ag_list_is_empty(&gpu->in_flight)) {
        batch_record *newest = record_of(gpu->in_flight.previous);
        if (newest->fence.value < value)
            break;
        ag_ring_return_newest(&gpu->ring, newest->ring_bytes);
        if (newest->opens_or_closes_scratch)
            ag_gpu_put_back_scratch(gpu, newest->closed_page);
        end_batch(gpu, newest);
        (void)ag_atlas_report(gpu->atlas, newest->batch_id, AG_REPORT_CANCELLED);
    }
}

/* The batches keep what they have until the atlas lets go: the device may not be idle yet. */
void ag_gpu_lose(ag_gpu *gpu)
{
    if (!gpu->atlas || gpu->lost)
        return;
    gpu->lost = true;
    ag_atlas_report_device_lost(gpu->atlas);
    AG_EACH_LINK(link, &gpu->in_flight)
        (void)ag_atlas_report(gpu->atlas, record_of(link)->batch_id, AG_REPORT_FAILED);
}

const ag_gpu_fence *ag_gpu_newest_fence(const ag_gpu *gpu)
{
    return ag_list_is_empty(&gpu->in_flight) ? NULL : &record_of(gpu->in_flight.previous)->fence;
}

void ag_gpu_free_records(ag_gpu *gpu)
{
    AG_EACH_LINK(link, &gpu->in_flight)
        end_batch(gpu, record_of(link));
    AG_EACH_LINK(link, &gpu->spare_records)
        ag_free(&gpu->heap, record_of(link), sizeof(batch_record));
    ag_list_init(&gpu->spare_records);
}
