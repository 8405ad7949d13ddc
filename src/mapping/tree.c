#include "mapping/tree.h"

#define TWICE(...) __VA_ARGS__, __VA_ARGS__
#define TIMES_32(...) TWICE(TWICE(TWICE(TWICE(TWICE(__VA_ARGS__)))))

_Static_assert(AG_LEAF_SLOTS == 32 && AG_BRANCH_LEAVES == 4 * 32, "the shared nodes are complete");

const ag_leaf ag_empty_leaf = {0};
const ag_leaf ag_pruned_leaf = {.records = {TIMES_32({.stamp = AG_PRUNED_STAMP})}};
const ag_branch ag_empty_branch = {.leaves = {TWICE(TWICE(TIMES_32(&ag_empty_leaf)))}};
