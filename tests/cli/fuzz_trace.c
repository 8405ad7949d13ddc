/* libFuzzer target: any bytes give either an error with a cause, or a trace that keeps the
 * promises of trace/reader.h. */
#include "trace/reader.h"

#include "atlasgate/base.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_trace(const ag_trace *trace)
{
    require(trace->op_count > 0 && trace->ops[trace->op_count - 1].verb == AG_TRACE_FRAME);
    require(trace->page_width <= AG_MAX_PAGE_SIDE && !trace->page_width == !trace->page_height);
    uint32_t *live = calloc(trace->id_count + 1, sizeof *live); /* the sprite plus 1 */
    uint32_t adds = 0, frames = 0;
    for (const ag_trace_op *op = trace->ops; op < trace->ops + trace->op_count; op++) {
        if (op->verb == AG_TRACE_FRAME) {
            frames++;
            continue;
        }
        require(op->sprite < trace->sprite_count);
        const ag_trace_sprite *sprite = &trace->sprites[op->sprite];
        require(sprite->id < trace->id_count);
        require(sprite->width <= AG_MAX_PAGE_SIDE && sprite->height <= AG_MAX_PAGE_SIDE);
        const char *name = ag_trace_name(trace, op->sprite);
        require(*name && !strpbrk(name, " \t\r\n"));
        bool is_add = op->verb == AG_TRACE_ADD;
        require(is_add ? !live[sprite->id] && op->sprite == adds
                       : live[sprite->id] == op->sprite + 1);
        live[sprite->id] = is_add ? ++adds : 0;
    }
    require(adds == trace->sprite_count && frames == trace->frame_count);
    free(live);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fmemopen((void *)data, size, "rb");
    if (!file)
        return 0;
    ag_trace trace;
    ag_trace_error error = {0};
    if (ag_trace_read(file, &trace, &error)) {
        check_trace(&trace);
        ag_trace_free(&trace);
    } else {
        require(error.cause[0] && error.line <= size + 1);
    }
    fclose(file);
    return 0;
}
