/* Pages, and which texture each is. A batch may be dropped and come again. The host may be using a
 * page whose creation was dropped, so opening and closing go by id, and can be repeated. Scratch
 * pages all have one id, but the host never sees them, so for those the steps are undone. */
#include "backend/gpu/helper.h"

static ag_gpu_page **slot_of(const ag_gpu *gpu, ag_page page)
{
    return &gpu->slots[page.index == AG_SCRATCH_PAGE ? gpu->spec.max_pages : page.index];
}

static ag_gpu_page *page_with_id(ag_gpu *gpu, ag_page page)
{
    if (page.id == AG_SCRATCH_PAGE)
        return *slot_of(gpu, page);
    AG_EACH_LINK(link, &gpu->pages) {
        ag_gpu_page *known = AG_CONTAINER(link, ag_gpu_page, link);
        if (known->id == page.id)
            return known;
    }
    return NULL;
}

static ag_gpu_page *create_page(ag_gpu *gpu, ag_page page)
{
    ag_gpu_page *made = ag_alloc(&gpu->heap, sizeof *made);
    if (!made)
        return NULL;
    if (gpu->layered && page.index != AG_SCRATCH_PAGE) {
        *made = (ag_gpu_page){.id = page.id, .layer = page.index, .texture = gpu->array};
    } else {
        ag_gpu_extent extent = {page.width, page.height, 0};
        *made = (ag_gpu_page){.id = page.id, .texture = gpu->driver->create_texture(gpu, extent)};
    }
    if (!made->texture) {
        ag_free(&gpu->heap, made, sizeof *made);
        return NULL;
    }
    ag_list_insert_before(&gpu->pages, &made->link);
    return made;
}

bool ag_gpu_open_page(ag_gpu *gpu, ag_page page)
{
    ag_gpu_page *opened = page_with_id(gpu, page);
    if (!opened)
        opened = create_page(gpu, page);
    if (!opened)
        return false;
    if (opened->texture != gpu->array && gpu->driver->prepare_texture)
        gpu->driver->prepare_texture(gpu, opened->texture);
    /* If this is a repeat, other threads may be reading the slot. */
    if (*slot_of(gpu, page) != opened)
        *slot_of(gpu, page) = opened;
    return true;
}

ag_gpu_page *ag_gpu_close_page(ag_gpu *gpu, ag_page page)
{
    ag_gpu_page *closed = page_with_id(gpu, page);
    if (*slot_of(gpu, page) == closed)
        *slot_of(gpu, page) = NULL;
    return closed;
}

void ag_gpu_free_page(ag_gpu *gpu, ag_gpu_page *page)
{
    if (page->texture != gpu->array)
        gpu->driver->destroy_texture(gpu, page->texture);
    ag_list_unlink(&page->link);
    ag_free(&gpu->heap, page, sizeof *page);
}

void ag_gpu_put_back_scratch(ag_gpu *gpu, ag_gpu_page *earlier)
{
    ag_gpu_page **slot = &gpu->slots[gpu->spec.max_pages];
    if (*slot)
        ag_gpu_free_page(gpu, *slot);
    *slot = earlier;
}

const ag_gpu_page *ag_gpu_find_page(const ag_gpu *gpu, ag_page page)
{
    const ag_gpu_page *open = *slot_of(gpu, page);
    return open && open->id == page.id ? open : NULL;
}

ag_gpu_page ag_gpu_describe_page(const ag_gpu *gpu, uint32_t index)
{
    if (!gpu->slots || index >= gpu->spec.max_pages)
        return (ag_gpu_page){0};
    const ag_gpu_page *open = gpu->slots[index];
    if (open)
        return (ag_gpu_page){.id = open->id, .layer = open->layer, .texture = open->texture};
    return (ag_gpu_page){.layer = gpu->layered ? index : 0, .texture = gpu->array};
}
