#include "cli/demo/png_file.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE_BYTES 8

static void on_error(png_structp png, png_const_charp message)
{
    FILE *file = png_get_io_ptr(png);
    if (file && ferror(file))
        message = strerror(errno);
    else if (file && feof(file))
        message = "the file is cut short";
    describe_failure(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that do not affect the pixels. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static bool decode(png_structp png, png_infop info, size_t bytes_left, image *picture, failure *why)
{
    png_set_sig_bytes(png, SIGNATURE_BYTES);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours have a clearer message */
    /* Skips every chunk that the pixels do not need, so compressed text is never inflated. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE)
        return FAIL(why, "too large: %ux%u is over the limit of %ux%u", width, height,
                    MAX_IMAGE_SIDE, MAX_IMAGE_SIDE);
    if ((size_t)width * height * TEXEL_BYTES > bytes_left)
        return FAIL(why, "too large for what is left of the limit on all images together");
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!create_image(picture, width, height))
        return FAIL(why, "out of memory");
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < height; y++)
            png_read_row(png, image_texel(picture, 0, y), NULL);
    return true;
}

/* Apart from its callers, so that longjmp() has no variable to clobber. */
static bool try_decode(png_structp png, png_infop info, size_t bytes_left, image *picture,
                       failure *why)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return decode(png, info, bytes_left, picture, why);
}

bool read_png(FILE *file, size_t bytes_left, image *picture, failure *why)
{
    *picture = (image){0};
    png_byte signature[SIGNATURE_BYTES];
    if (fread(signature, sizeof signature, 1, file) != 1 ||
        png_sig_cmp(signature, 0, sizeof signature) != 0)
        return FAIL(why, "%s", ferror(file) ? strerror(errno) : "not a PNG file");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, why, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    bool ok = info ? try_decode(png, info, bytes_left, picture, why) : FAIL(why, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    if (!ok) {
        free(picture->pixels);
        *picture = (image){0};
    }
    return ok;
}

bool write_png(FILE *file, const image *picture, failure *why)
{
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = picture->width,
                        .height = picture->height,
                        .format = PNG_FORMAT_RGBA};
    return png_image_write_to_stdio(&header, file, 0, picture->pixels, 0, NULL) ||
           FAIL(why, "cannot encode a PNG: %s", header.message);
}
