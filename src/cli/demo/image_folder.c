#include "cli/demo/image_folder.h"

#include "cli/common/console.h"
#include "cli/common/system.h"
#include "cli/demo/png_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct folder_walk {
    image_set *images;
    size_t *skipped;
    progress bar;
} folder_walk;

typedef struct path_list {
    char **paths;
    size_t count;
} path_list;

static int by_name(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool is_named_png(const char *path)
{
    const char *dot = strrchr(path, '.');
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

static bool add_path(path_list *list, const char *folder, const char *name)
{
    char **paths = realloc(list->paths, (list->count + 1) * sizeof *paths);
    if (!paths)
        return false;
    list->paths = paths;
    const char *separator = is_separator(folder[strlen(folder) - 1]) ? "" : "/";
    return asprintf(&paths[list->count], "%s%s%s", folder, separator, name) >= 0 && ++list->count;
}

/* Returns errno, or 0. The list is to be freed either way. */
static int list_folder(const char *folder, path_list *list)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return errno;
    for (const struct dirent *entry; errno = 0, (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            !add_path(list, folder, entry->d_name))
            break;
    int error = errno;
    closedir(entries);
    if (list->count)
        qsort(list->paths, list->count, sizeof *list->paths, by_name);
    return error;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a path is long, since links are not followed */
static void visit(folder_walk *walk, const char *path, path_kind kind)
{
    failure why;
    path_list list = {0};
    int error = kind == PATH_MISSING ? errno : kind == PATH_FOLDER ? list_folder(path, &list) : 0;
    bool ok =
        error ? FAIL(&why, "%s", strerror(error))
              : kind == PATH_FOLDER || !is_named_png(path) || load_file(path, walk->images, &why);
    if (!ok) {
        complain("skipped %s: %s", path, why.text);
        ++*walk->skipped;
    }
    show_progress(&walk->bar, 0, "loading image %zu", walk->images->count);
    for (size_t at = 0; at < list.count; at++) {
        visit(walk, list.paths[at], kind_of_path(list.paths[at]));
        free(list.paths[at]);
    }
    free(list.paths);
}

bool load_image_folder(const char *folder, image_set *images, size_t *skipped, failure *why)
{
    struct stat info;
    if (stat(folder, &info) != 0)
        return FAIL(why, "cannot open %s: %s", folder, strerror(errno));
    folder_walk walk = {images, skipped, start_progress()};
    visit(&walk, folder, S_ISDIR(info.st_mode) ? PATH_FOLDER : PATH_OTHER);
    clear_progress(&walk.bar);
    return images->count > 0 || FAIL(why, "found no usable PNG file under %s", folder);
}
