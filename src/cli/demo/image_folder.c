#include "cli/demo/image_folder.h"

#include "cli/common/console.h"
#include "cli/demo/png_file.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static int by_name(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static bool is_named_png(const FTSENT *entry)
{
    const char *dot = strrchr(entry->fts_name, '.');
    return dot && strcasecmp(dot, ".png") == 0;
}

static bool load_file(const char *path, image_set *images, failure *why)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return FAIL(why, "not a regular file"); /* opening a pipe would wait for ever */
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(why, "%s", strerror(errno));
    image picture;
    bool ok = read_png(file, MAX_IMAGE_MEMORY - images->bytes, &picture, why);
    fclose(file);
    return ok && (add_image(images, picture) || FAIL(why, "out of memory"));
}

static bool visit(const FTSENT *entry, image_set *images, failure *why)
{
    switch (entry->fts_info) {
    case FTS_D:
    case FTS_DP:
        return true;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        return FAIL(why, "%s", strerror(entry->fts_errno));
    default:
        return !is_named_png(entry) || load_file(entry->fts_path, images, why);
    }
}

bool load_image_folder(const char *folder, image_set *images, size_t *skipped, failure *why)
{
    struct stat info;
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = stat(folder, &info) == 0
                    ? fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name)
                    : NULL;
    if (!walk)
        return FAIL(why, "cannot open %s: %s", folder, strerror(errno));
    progress bar = start_progress();
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (!visit(entry, images, why)) {
            complain("skipped %s: %s", entry->fts_path, why->text);
            ++*skipped;
        }
        show_progress(&bar, 0, "loading image %zu", images->count);
    }
    int error = errno; /* 0 at the end of the walk */
    clear_progress(&bar);
    fts_close(walk);
    if (error)
        return FAIL(why, "cannot list %s: %s", folder, strerror(error));
    return images->count > 0 || FAIL(why, "found no usable PNG file under %s", folder);
}
