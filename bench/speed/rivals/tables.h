/* The concurrent hash tables that one might keep sprites in: liburcu's and Concurrency Kit's.
 * Both are sized in advance, hash with one multiplication, and hold finished answers. */
#ifndef BENCH_RIVALS_TABLES_H
#define BENCH_RIVALS_TABLES_H

#include "rivals/flat.h"

typedef struct tables tables;

/* `source` must outlive them. */
tables *tables_create(const flat *source);
void tables_destroy(tables *both);

/* One lookup at a time, all in one read section. Each returns how many it found. */
size_t tables_lookup_lfht(tables *both, const ag_sprite *sprites, size_t count,
                          ag_location *locations);
size_t tables_lookup_ck(tables *both, const ag_sprite *sprites, size_t count,
                        ag_location *locations);

#endif
