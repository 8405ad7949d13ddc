/* An atlas of R8 test images, on the mock or the CPU back end, with a counting allocator. */
#ifndef AG_TESTS_PROOF_RIG_H
#define AG_TESTS_PROOF_RIG_H

#include "atlasgate/atlas.h"
#include "atlasgate/cpu.h"
#include "require.h"
#include "support/counting_allocator.h"
#include "support/mock_backend.h"

/* For a wait that must succeed: long enough that only a hang runs into it. */
#define PATIENCE_NS UINT64_C(60000000000)

typedef struct rig {
    counting_allocator allocator; /* for the CPU back end's pages too */
    ag_atlas_desc desc;
    mock_backend *mock; /* this, */
    ag_cpu *cpu;        /* or this */
    ag_atlas *atlas;
    atomic_size_t images_out; /* that the atlas has accepted, and not released */
} rig;

/* `desc` needs only the members that the test cares about. `backend` NULL means the CPU's. */
void rig_prepare(rig *r, ag_atlas_desc desc, const mock_desc *backend);
ag_status rig_try_create(rig *r);
/* Both of those. */
void rig_start(rig *r, ag_atlas_desc desc, const mock_desc *backend);
/* Destroys what there is, and requires that nothing leaked and that there was no hazard. */
void rig_finish(rig *r);

/* A square image, which the atlas borrows. */
typedef struct picture {
    uint32_t side;
    uint64_t name;
    uint32_t flags;
    uint64_t timeout_ns;
    bool keyed; /* by its name */
} picture;

/* Adds it if `*sprite` is none, and otherwise updates. Any thread may call this. */
ag_status rig_put(rig *r, picture image, ag_sprite *sprite, ag_serial *serial);
/* Adds it, and flushes; both must succeed. */
ag_sprite rig_show(rig *r, picture image);

ag_atlas_stats rig_stats(rig *r);
/* Whether the snapshot shows the image of that name, without a wrong texel. */
bool rig_draws(rig *r, const ag_snapshot *snapshot, ag_sprite sprite, uint64_t name);
bool rig_draws_now(rig *r, ag_sprite sprite, uint64_t name);

#endif
