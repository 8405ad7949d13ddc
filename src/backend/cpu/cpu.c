/* The CPU back end. It uses only the public interface for back ends.
 *
 * Batches of pixels are independent of each other, but need the pages of batches taken before
 * them. So taking a batch and, if it is a page op, running it happen under one lock; pixels are
 * written outside it. The atlas destroys no page that an unreported batch or a snapshot uses. */
#include "atlasgate/cpu.h"

#include "atlasgate/atlas.h"
#include "base/heap.h"
#include "base/rows.h"
#include "platform/thread.h"

typedef struct cpu_page {
    size_t bytes; /* with the pixels that follow */
    uint32_t id;
    uint8_t *levels[AG_MAX_LEVELS];
    size_t strides[AG_MAX_LEVELS];
} cpu_page;

struct ag_cpu {
    ag_heap heap;
    ag_backend backend;
    ag_mutex lock;
    ag_atlas *atlas; /* under the lock; NULL unless attached */
    /* The rest changes only in attach and detach, but for the pages themselves. */
    ag_block block;
    uint32_t levels;
    uint32_t max_pages;
    _Atomic(cpu_page *) *pages; /* by index */
};

static cpu_page *page_at(const ag_cpu *cpu, uint32_t index)
{
    /* [cpu page] Acquire; pairs with the release in create_page(). */
    return index < cpu->max_pages ? atomic_load_explicit(&cpu->pages[index], memory_order_acquire)
                                  : NULL;
}

/* NULL if its creation failed. */
static cpu_page *find_page(const ag_cpu *cpu, ag_page wanted)
{
    cpu_page *page = page_at(cpu, wanted.index);
    return page && page->id == wanted.id ? page : NULL;
}

/* An odd number of cache lines. With a power of two, all rows of a narrow sprite would compete for
 * one set of the cache. */
static size_t spread_over_cache(size_t bytes)
{
    return ((bytes + AG_CACHE_LINE - 1) / AG_CACHE_LINE | 1) * AG_CACHE_LINE;
}

static bool create_page(ag_cpu *cpu, ag_page wanted)
{
    cpu_page header = {.id = wanted.id};
    uint64_t starts[AG_MAX_LEVELS] = {0}, bytes = spread_over_cache(sizeof header);
    for (uint32_t level = 0; level < cpu->levels; level++) {
        size_t columns = (wanted.width >> level) / cpu->block.width;
        header.strides[level] = spread_over_cache(columns * cpu->block.bytes);
        starts[level] = bytes;
        bytes += (uint64_t)header.strides[level] * ((wanted.height >> level) / cpu->block.height);
    }
    header.bytes = (size_t)bytes;
    cpu_page *page = bytes <= PTRDIFF_MAX ? ag_alloc_lines(&cpu->heap, header.bytes) : NULL;
    if (!page)
        return false;
    for (uint32_t level = 0; level < cpu->levels; level++)
        header.levels[level] = (uint8_t *)page + starts[level];
    *page = header;
    /* [cpu page] Release, so that whoever finds the page finds its header written. */
    atomic_store_explicit(&cpu->pages[wanted.index], page, memory_order_release);
    return true;
}

static void destroy_page(ag_cpu *cpu, uint32_t index)
{
    /* Relaxed: the lock is held, and nobody may look for this page any more. */
    cpu_page *page = atomic_exchange_explicit(&cpu->pages[index], NULL, memory_order_relaxed);
    if (page)
        ag_free(&cpu->heap, page, page->bytes);
}

static uint8_t *first_block(const ag_cpu *cpu, const cpu_page *page, ag_rect region, uint32_t level)
{
    return page->levels[level] + (region.y >> level) / cpu->block.height * page->strides[level] +
           (size_t)((region.x >> level) / cpu->block.width) * cpu->block.bytes;
}

static bool upload(const ag_cpu *cpu, const ag_op *op)
{
    const cpu_page *page = find_page(cpu, op->page);
    for (uint32_t level = 0; page && level < cpu->levels; level++)
        ag_op_write_pixels(op, level, first_block(cpu, page, op->region, level),
                           page->strides[level]);
    return page;
}

static bool copy(const ag_cpu *cpu, const ag_op *op)
{
    const cpu_page *page = find_page(cpu, op->page), *source = find_page(cpu, op->source_page);
    if (!page || !source)
        return false;
    for (uint32_t level = 0; level < cpu->levels; level++) {
        size_t bytes = (size_t)((op->region.width >> level) / cpu->block.width) * cpu->block.bytes;
        ag_copy_rows(first_block(cpu, page, op->region, level), page->strides[level],
                     first_block(cpu, source, op->source, level), (ptrdiff_t)source->strides[level],
                     bytes, (op->region.height >> level) / cpu->block.height);
    }
    return true;
}

static bool import(const ag_cpu *cpu, const ag_op *op)
{
    const cpu_page *page = find_page(cpu, op->page);
    ag_block block = cpu->block;
    ag_import part;
    for (size_t index = 0; page && ag_op_get_import(op, index, &part); index++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): here a texture is an address. */
        ag_mip from = ((const ag_mip *)(uintptr_t)part.texture)[part.level];
        if (!from.pixels || !from.stride)
            return false;
        size_t stride = page->strides[part.level];
        ag_copy_rows(page->levels[part.level] + part.region.y / block.height * stride +
                         (size_t)(part.region.x / block.width) * block.bytes,
                     stride,
                     (const uint8_t *)from.pixels +
                         (ptrdiff_t)(part.source.y / block.height) * from.stride +
                         (size_t)(part.source.x / block.width) * block.bytes,
                     from.stride, (size_t)(part.region.width / block.width) * block.bytes,
                     part.region.height / block.height);
    }
    return page;
}

static bool run_op(ag_cpu *cpu, const ag_op *op)
{
    switch (op->kind) {
    case AG_OP_CREATE_PAGE:
        return create_page(cpu, op->page);
    case AG_OP_DESTROY_PAGE:
        if (find_page(cpu, op->page))
            destroy_page(cpu, op->page.index);
        return true;
    case AG_OP_UPLOAD:
        return upload(cpu, op);
    case AG_OP_COPY:
        return copy(cpu, op);
    case AG_OP_IMPORT:
        return import(cpu, op);
    default:
        return op->kind == AG_OP_BARRIER;
    }
}

static void run_and_report(ag_cpu *cpu, ag_atlas *atlas, const ag_batch *batch)
{
    bool ok = true;
    for (size_t i = 0; ok && i < batch->op_count; i++)
        ok = run_op(cpu, &batch->ops[i]);
    ag_atlas_report(atlas, batch->id, ok ? AG_REPORT_FINISHED : AG_REPORT_FAILED);
}

static bool is_page_op(const ag_batch *batch)
{
    return batch->ops[0].kind == AG_OP_CREATE_PAGE || batch->ops[0].kind == AG_OP_DESTROY_PAGE;
}

static void drain(void *user)
{
    ag_cpu *cpu = user;
    for (bool taken = true; taken;) {
        ag_batch batch;
        ag_mutex_lock(&cpu->lock);
        ag_atlas *atlas = cpu->atlas;
        while ((taken = atlas && ag_atlas_take_batch(atlas, &batch)) && is_page_op(&batch))
            run_and_report(cpu, atlas, &batch);
        ag_mutex_unlock(&cpu->lock);
        if (taken)
            run_and_report(cpu, atlas, &batch);
    }
}

static ag_status start_serving(ag_cpu *cpu, ag_atlas *atlas, const ag_page_spec *spec)
{
    if (cpu->atlas)
        return AG_BUSY;
    cpu->pages = ag_alloc_zeroed(&cpu->heap, spec->max_pages * sizeof *cpu->pages);
    if (!cpu->pages)
        return AG_OUT_OF_MEMORY;
    cpu->atlas = atlas;
    cpu->block = ag_format_block(spec->format);
    cpu->levels = spec->levels;
    cpu->max_pages = spec->max_pages;
    return AG_OK;
}

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    ag_cpu *cpu = user;
    ag_mutex_lock(&cpu->lock);
    ag_status status = start_serving(cpu, atlas, spec);
    ag_mutex_unlock(&cpu->lock);
    return status;
}

static void detach(void *user)
{
    ag_cpu *cpu = user;
    ag_mutex_lock(&cpu->lock);
    for (uint32_t index = 0; index < cpu->max_pages; index++)
        destroy_page(cpu, index);
    ag_free(&cpu->heap, (void *)cpu->pages, cpu->max_pages * sizeof *cpu->pages);
    cpu->pages = NULL;
    cpu->max_pages = 0;
    cpu->atlas = NULL;
    ag_mutex_unlock(&cpu->lock);
}

ag_status ag_cpu_create(const ag_allocator *allocator, ag_cpu **cpu)
{
    if (!cpu)
        return AG_BAD_ARGUMENT;
    *cpu = NULL;
    void *memory;
    ag_status status = ag_alloc_with_heap(allocator, sizeof **cpu, &memory);
    if (status != AG_OK)
        return status;
    ag_cpu *made = memory;
    ag_mutex_init(&made->lock);
    made->backend = (ag_backend){.struct_size = sizeof made->backend,
                                 .flags = AG_BACKEND_CONCURRENT | AG_BACKEND_IMPORTS,
                                 .user = made,
                                 .attach = attach,
                                 .drain = drain,
                                 .detach = detach};
    *cpu = made;
    return AG_OK;
}

ag_status ag_cpu_destroy(ag_cpu *cpu)
{
    if (!cpu)
        return AG_OK;
    ag_mutex_lock(&cpu->lock);
    bool attached = cpu->atlas;
    ag_mutex_unlock(&cpu->lock);
    if (attached)
        return AG_BUSY;
    ag_mutex_release(&cpu->lock);
    ag_free_with_heap(cpu, sizeof *cpu);
    return AG_OK;
}

const ag_backend *ag_cpu_backend(ag_cpu *cpu)
{
    return &cpu->backend;
}

const void *ag_cpu_page_pixels(const ag_cpu *cpu, uint32_t page_index, uint32_t level,
                               size_t *stride)
{
    const cpu_page *page = level < cpu->levels ? page_at(cpu, page_index) : NULL;
    if (stride)
        *stride = page ? page->strides[level] : 0;
    return page ? page->levels[level] : NULL;
}
