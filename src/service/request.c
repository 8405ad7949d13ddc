#include "service/request.h"

static size_t request_bytes(size_t count)
{
    return sizeof(ag_request) + count * sizeof(ag_item);
}

ag_request *ag_request_make(ag_heap *heap, size_t count)
{
    ag_request *request = ag_alloc_zeroed(heap, request_bytes(count));
    if (!request)
        return NULL;
    request->count = (uint32_t)count;
    ag_list_init(&request->in_stage);
    AG_EACH_ITEM(item, request)
        item->request = request;
    return request;
}

void ag_request_drop_pixels(ag_request *request, ag_heap *heap)
{
    AG_EACH_ITEM(item, request) {
        ag_upload_release(&item->upload, heap);
        if (item->release)
            item->release(item->release_user);
        item->release = NULL;
    }
}

void ag_request_free(ag_request *request, ag_heap *heap)
{
    ag_request_drop_pixels(request, heap);
    AG_EACH_ITEM(item, request)
        ag_key_free(heap, &item->key);
    ag_free(heap, request, request_bytes(request->count));
}

/* Merges `later` into `earlier`, both sorted, and leaves it empty. */
static void merge(ag_link *earlier, ag_link *later)
{
    ag_link *position = earlier->next;
    for (ag_link *link; (link = ag_list_pop(later));) {
        while (position != earlier &&
               ag_request_in_stage(position)->rank >= ag_request_in_stage(link)->rank)
            position = position->next;
        ag_list_insert_before(position, link);
    }
}

void ag_requests_sort(ag_link *stage)
{
    /* Like a binary counter: run k is empty, or has 2^k requests. */
    ag_link runs[64], carry;
    size_t used = 0;
    ag_list_init(&carry);
    for (ag_link *link; (link = ag_list_pop(stage));) {
        ag_list_insert_before(&carry, link);
        size_t at = 0;
        for (; at < used && !ag_list_is_empty(&runs[at]); at++) {
            merge(&runs[at], &carry);
            ag_list_append_all(&carry, &runs[at]);
        }
        if (at == used)
            ag_list_init(&runs[used++]);
        ag_list_append_all(&runs[at], &carry);
    }
    while (used)
        merge(stage, &runs[--used]);
}
