/* How the examples check themselves. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <atlasgate/atlasgate.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define TRY(call) expect_ok(call, __FILE__, __LINE__)

static inline void expect(bool holds, const char *what, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
        abort();
    }
}

static inline void expect_ok(ag_status status, const char *file, int line)
{
    expect(status == AG_OK, ag_status_text(status), file, line);
}

/** Stands in for drawing: is all of `rect` on this page of one-byte texels `shade`? */
static inline bool is_filled(const void *page, size_t stride, ag_rect rect, uint8_t shade)
{
    for (uint32_t y = rect.y; y < rect.y + rect.height; y++)
        for (uint32_t x = rect.x; x < rect.x + rect.width; x++)
            if (((const uint8_t *)page)[y * stride + x] != shade)
                return false;
    return true;
}

#endif
