/* A sprite whose pixels are in a texture of the host's. Its gutter is made by copies too, since
 * those are all that every API has. */
#ifndef AG_PIXELS_IMPORT_H
#define AG_PIXELS_IMPORT_H

#include "pixels/pixels.h"

/* All that such an upload keeps in its storage. */
typedef struct ag_import_source {
    uint64_t texture;
    uint32_t x, y;
} ag_import_source;

/* As ag_upload_problem() and ag_upload_init(), for a desc with a texture. */
const char *ag_import_problem(const ag_pixel_rules *rules, const ag_sprite_desc *desc);
void ag_import_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                    const ag_sprite_desc *desc);

#endif
