#include "thumbnails.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fts.h>
#include <png.h>
#include <stdexcept>
#include <strings.h>
#include <sys/stat.h>

constexpr uint32_t largestSide = 8192;

void reportSkipped(std::string path, const char *why)
{
    for (char &letter : path)
        letter = iscntrl(static_cast<unsigned char>(letter)) ? '?' : letter;
    fprintf(stderr, "skipped %s: %s\n", path.c_str(), why);
}

static bool isNamedPng(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ".png") == 0;
}

// By name first, so that an icon's sizes come together.
static bool comesBefore(const std::string &first, const std::string &second)
{
    int order = strcmp(&first[first.rfind('/') + 1], &second[second.rfind('/') + 1]);
    return order ? order < 0 : first < second;
}

std::vector<std::string> listImages(const std::string &folder)
{
    std::vector<std::string> paths;
    char *roots[] = {const_cast<char *>(folder.c_str()), nullptr};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, nullptr);
    if (!walk) {
        reportSkipped(folder, strerror(errno));
        return paths;
    }
    while (const FTSENT *entry = fts_read(walk)) {
        int kind = entry->fts_info;
        if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            reportSkipped(entry->fts_path, strerror(entry->fts_errno));
        else if (kind != FTS_D && kind != FTS_DP && isNamedPng(entry->fts_name))
            paths.emplace_back(entry->fts_path);
    }
    fts_close(walk);
    std::sort(paths.begin(), paths.end(), comesBefore);
    return paths;
}

static Thumbnail decode(const std::string &path)
{
    struct stat info;
    if (stat(path.c_str(), &info) == 0 && !S_ISREG(info.st_mode))
        throw std::runtime_error("it is not a regular file"); // a pipe would never open
    struct Reader : png_image {
        ~Reader()
        {
            png_image_free(this);
        }
    } png{};
    png.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_file(&png, path.c_str())) {
        if (std::max(png.width, png.height) > largestSide)
            throw std::runtime_error("it is over " + std::to_string(largestSide) +
                                     " pixels a side");
        png.format = PNG_FORMAT_RGBA;
        png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
        Thumbnail image{png.width, png.height, std::vector<uint8_t>(PNG_IMAGE_SIZE(png))};
        if (png_image_finish_read(&png, nullptr, image.rgba.data(), 0, nullptr))
            return image;
    }
    bool hasEnded = strcmp(png.message, "Read Error") == 0;
    throw std::runtime_error(hasEnded ? "the file is cut short" : png.message);
}

// Appends the mean of the columns [x0, x1) of the rows [y0, y1), weighted by alpha.
static void appendMean(const Thumbnail &image, uint32_t x0, uint32_t x1, uint32_t y0, uint32_t y1,
                       std::vector<uint8_t> &rgba)
{
    uint64_t colour[3] = {}, alpha = 0;
    for (size_t y = y0; y < y1; y++)
        for (size_t x = x0; x < x1; x++) {
            const uint8_t *texel = &image.rgba[4 * (y * image.width + x)];
            for (int channel = 0; channel < 3; channel++)
                colour[channel] += uint64_t{texel[channel]} * texel[3];
            alpha += texel[3];
        }
    for (uint64_t sum : colour)
        rgba.push_back(static_cast<uint8_t>(alpha ? sum / alpha : 0));
    rgba.push_back(static_cast<uint8_t>(alpha ? alpha / (x1 - x0) / (y1 - y0) : 0));
}

Thumbnail loadThumbnail(const std::string &path)
{
    Thumbnail image = decode(path);
    uint32_t longest = std::max(image.width, image.height);
    if (longest <= thumbnailSide)
        return image;
    uint32_t width = std::max(1u, image.width * thumbnailSide / longest);
    uint32_t height = std::max(1u, image.height * thumbnailSide / longest);
    Thumbnail small{width, height, {}};
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            appendMean(image, x * image.width / width, (x + 1) * image.width / width,
                       y * image.height / height, (y + 1) * image.height / height, small.rgba);
    return small;
}
