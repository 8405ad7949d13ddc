#include "host.h"

/* An argument picks tests by name, with * as a wildcard. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failures = run_key_tests() + run_eviction_tests() + run_update_tests() +
                   run_grouping_tests() + run_growing_tests() + run_edge_tests() +
                   run_format_tests() + run_cached_uv_tests() + run_diagnosis_tests() +
                   run_compaction_tests() + run_cpu_tests();
    return failures != 0;
}
