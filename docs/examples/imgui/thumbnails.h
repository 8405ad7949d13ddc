// Finds the PNG files of a folder, and makes their thumbnails.
#ifndef THUMBNAILS_H
#define THUMBNAILS_H

#include <cstdint>
#include <string>
#include <vector>

constexpr uint32_t thumbnailSide = 64; // a larger image is shrunk to this

struct Thumbnail {
    uint32_t width, height;
    std::vector<uint8_t> rgba;
};

// Every *.png under the folder, by file name. Links to folders are not followed. A folder that
// cannot be read is named on standard error.
std::vector<std::string> listImages(const std::string &folder);

// Throws a std::exception that says what is wrong with the file.
Thumbnail loadThumbnail(const std::string &path);

// Writes "skipped PATH: WHY" to standard error, without the path's control characters.
void reportSkipped(std::string path, const char *why);

#endif
