/* Loads every PNG under a folder. */
#ifndef AG_CLI_DEMO_IMAGE_FOLDER_H
#define AG_CLI_DEMO_IMAGE_FOLDER_H

#include "cli/common/failure.h"
#include "cli/common/image.h"

#define MAX_IMAGE_MEMORY ((size_t)2 << 30) /* decoded bytes, for all images together */

/* In the order of their names. What cannot be loaded is named on standard error and counted in
 * `skipped`. Fails if that leaves nothing. Links to files are followed; links to folders are not.
 */
bool load_image_folder(const char *folder, image_set *images, size_t *skipped, failure *why);

#endif
