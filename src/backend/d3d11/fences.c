/* Fences, from a ring of event queries that is made once, so that fencing cannot fail. The batches
 * of one flush share a query, and a fence is that query's number, from 1. While every query is out,
 * batches share the next one to come free: they finish later, and never too soon. */
#include "backend/d3d11/driver.h"

ag_status ag_d3d11_create_queries(ag_d3d11 *d3d11)
{
    const D3D11_QUERY_DESC event = {.Query = D3D11_QUERY_EVENT};
    for (int i = 0; i < AG_D3D11_QUERIES; i++) {
        HRESULT result = ID3D11Device_CreateQuery(d3d11->desc.device, &event, &d3d11->queries[i]);
        if (SUCCEEDED(result))
            continue;
        d3d11->queries[i] = NULL;
        if (ag_d3d11_check_removal(d3d11) != AG_OK)
            return AG_DEVICE_LOST;
        return AG_REFUSE(&d3d11->gpu.logger, AG_OUT_OF_MEMORY,
                         "an event query could not be made (0x%08lx)", (unsigned long)result);
    }
    return AG_OK;
}

void ag_d3d11_destroy_queries(ag_d3d11 *d3d11)
{
    for (int i = 0; i < AG_D3D11_QUERIES && d3d11->queries[i]; i++)
        ID3D11Query_Release(d3d11->queries[i]);
}

static ID3D11Asynchronous *query_after(const ag_d3d11 *d3d11, uint64_t earlier)
{
    return (ID3D11Asynchronous *)d3d11->queries[earlier % AG_D3D11_QUERIES];
}

void ag_d3d11_issue_query(ag_d3d11 *d3d11)
{
    if (!d3d11->needs_query || d3d11->queries_issued - d3d11->queries_passed == AG_D3D11_QUERIES)
        return;
    ID3D11DeviceContext_End(d3d11->context, query_after(d3d11, d3d11->queries_issued++));
    d3d11->needs_query = false;
}

ag_gpu_fence ag_d3d11_fence(ag_gpu *gpu)
{
    ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    d3d11->needs_query = true;
    return (ag_gpu_fence){.value = d3d11->queries_issued + 1};
}

ag_status ag_d3d11_test_fence(ag_gpu *gpu, ag_gpu_fence fence)
{
    ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    while (d3d11->queries_passed < fence.value) {
        HRESULT state =
            ID3D11DeviceContext_GetData(d3d11->context, query_after(d3d11, d3d11->queries_passed),
                                        NULL, 0, D3D11_ASYNC_GETDATA_DONOTFLUSH);
        /* What a removed device says of a query is not specified, so ask about that afterwards. */
        if (ag_d3d11_check_removal(d3d11) != AG_OK)
            return AG_DEVICE_LOST;
        if (FAILED(state))
            return AG_REFUSE(&gpu->logger, AG_DEVICE_LOST, "an event query failed (0x%08lx)",
                             (unsigned long)state);
        if (state != S_OK)
            return AG_PENDING;
        d3d11->queries_passed++;
        ag_d3d11_issue_query(d3d11);
    }
    return AG_OK;
}
