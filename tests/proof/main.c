#include "groups.h"
#include "require.h"

#include <stdio.h>

static const struct {
    const char *name;
    int (*run)(void);
} groups[] = {
    {"gate-properties", test_gate_properties},   {"gate-hosts", test_gate_hosts},
    {"atlas-properties", test_atlas_properties}, {"atlas-stalls", test_atlas_stalls},
    {"atlas-waiting", test_atlas_waiting},       {"atlas-misuse", test_atlas_misuse},
    {"atlas-threads", test_atlas_threads},       {"failures", test_failures},
    {"failures-in-bulk", test_failures_in_bulk}, {"fork", test_fork},
};

int main(int argc, char **argv)
{
    if (argc == 3)
        cmocka_set_test_filter(argv[2]);
    for (size_t i = 0; (argc == 2 || argc == 3) && i < COUNT_OF(groups); i++)
        if (strcmp(argv[1], groups[i].name) == 0)
            return groups[i].run() != 0;
    fprintf(stderr, "usage: %s GROUP [PATTERN]\ngroups:", argv[0]);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        fprintf(stderr, " %s", groups[i].name);
    fprintf(stderr, "\n");
    return 2;
}
