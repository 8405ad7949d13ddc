/* The simplest use: create an atlas, add a sprite, look it up, and destroy the atlas. */
#include <atlasgate/atlasgate.h>
#include <stdio.h>

int main(void)
{
    ag_cpu *cpu; /* pages in memory; a renderer would use a GPU back end */
    ag_atlas *atlas;
    if (ag_cpu_create(NULL, &cpu) != AG_OK)
        return 1;
    ag_atlas_desc desc = {.struct_size = sizeof desc, .backend = ag_cpu_backend(cpu)};
    if (ag_atlas_create(&desc, &atlas) != AG_OK)
        return 1;

    static const uint32_t rgba[16 * 16];
    ag_sprite_desc icon = {.struct_size = sizeof icon, .width = 16, .height = 16, .pixels = rgba};
    ag_sprite sprite = {0};
    ag_atlas_add(atlas, &icon, &sprite, NULL); /* from any thread */
    ag_atlas_flush(atlas, NULL, NULL);         /* to draw it in this very frame */

    const ag_snapshot *frame = ag_snapshot_acquire(ag_atlas_mapping(atlas));
    ag_location at;
    ag_status status = ag_snapshot_lookup(frame, sprite, &at);
    printf("%s: page %d, UV %g,%g\n", ag_status_text(status), at.page_index, at.u0, at.v0);
    ag_snapshot_release(frame); /* until now, its pixels stayed where `at` says */

    return ag_atlas_destroy(atlas) || ag_cpu_destroy(cpu) || status;
}
