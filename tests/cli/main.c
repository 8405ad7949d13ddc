#include "harness.h"

#include <stdlib.h>

int main(void)
{
    if (!getenv("ATLASGATE")) {
        fputs("Set ATLASGATE to the full path of the program.\n", stderr);
        return EXIT_FAILURE;
    }
    int failed = test_trace_reader();
    failed += test_png();
    failed += test_pixel_check();
    failed += test_usage();
    failed += test_replay();
    failed += test_layout_log();
    failed += test_demo();
    failed += test_frames_in_flight();
    failed += test_memory();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
