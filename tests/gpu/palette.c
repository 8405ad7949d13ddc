#include "palette.h"

#include <string.h>

/* Each channel of a colour is 0, 1, 2 or 3 thirds. */
typedef struct thirds {
    uint32_t r, g, b;
} thirds;

typedef struct bit_writer {
    uint8_t *block;
    uint32_t at;
} bit_writer;

static void put(bit_writer *out, uint32_t bits, uint32_t value)
{
    for (uint32_t bit = 0; bit < bits; bit++, out->at++)
        out->block[out->at / 8] |= (uint8_t)((value >> bit & 1) << out->at % 8);
}

static void put_scaled(bit_writer *out, uint32_t bits, uint32_t third)
{
    put(out, bits, (third * ((1u << bits) - 1) + 1) / 3);
}

/* Every index is left at 0, which picks the first endpoint; `gap` skips the second. */
static void put_colour(bit_writer *out, thirds colour, uint32_t bits, uint32_t gap)
{
    const uint32_t channels[] = {colour.r, colour.g, colour.b};
    for (int i = 0; i < 3; i++, out->at += gap)
        put_scaled(out, bits, channels[i]);
}

static void put_looked_up(bit_writer *out, thirds colour, uint32_t bits, const uint32_t values[4])
{
    put(out, bits, values[colour.r]);
    put(out, bits, values[colour.g]);
    put(out, bits, values[colour.b]);
}

static void put_bc1(bit_writer *out, thirds colour)
{
    put_scaled(out, 5, colour.b);
    put_scaled(out, 6, colour.g);
    put_scaled(out, 5, colour.r);
}

static void put_bc4(bit_writer *out, uint32_t third)
{
    put_scaled(out, 8, third);
    out->at += 56;
}

static void put_ones(bit_writer *out, uint32_t bits)
{
    while (bits--)
        put(out, 1, 1);
}

/* Both halves of the block alike, with the smallest modifier. */
static void put_etc(bit_writer *out, thirds colour)
{
    put_colour(out, colour, 8, 0);
}

static void encode(bit_writer *out, ag_format format, thirds colour)
{
    static const uint32_t halves[] = {0, 0x3555, 0x3955, 0x3c00};
    static const uint32_t bc6h_endpoints[] = {0, 440, 473, 495}; /* about `halves` / 31 */
    switch (format) {
    case AG_FORMAT_BGRA8:
        colour = (thirds){colour.b, colour.g, colour.r};
        /* fall through */
    case AG_FORMAT_RGBA8:
    case AG_FORMAT_R8:
    case AG_FORMAT_RG8:
        put_colour(out, colour, 8, 0);
        put_ones(out, 8);
        break;
    case AG_FORMAT_RGBA16F:
        put_looked_up(out, colour, 16, halves);
        put(out, 16, halves[3]);
        break;
    case AG_FORMAT_BC2:
        put_ones(out, 64);
        /* fall through */
    case AG_FORMAT_BC1:
        put_bc1(out, colour);
        break;
    case AG_FORMAT_BC3:
        put_bc4(out, 3);
        put_bc1(out, colour);
        break;
    case AG_FORMAT_BC4:
    case AG_FORMAT_BC5:
        put_bc4(out, colour.r);
        put_bc4(out, colour.g);
        break;
    case AG_FORMAT_BC6H:
        put(out, 5, 3); /* the mode with one pair of 10-bit endpoints */
        put_looked_up(out, colour, 10, bc6h_endpoints);
        break;
    case AG_FORMAT_BC7:
        put(out, 7, 1 << 6); /* mode 6 */
        put_colour(out, colour, 7, 7);
        put_ones(out, 15); /* both alphas, and the first endpoint's low bit */
        break;
    case AG_FORMAT_ETC2_RGBA8:
        put_ones(out, 64);
        /* fall through */
    case AG_FORMAT_ETC2_RGB8:
        put_etc(out, colour);
        break;
    default:
        put(out, 12, 0xdfc); /* ASTC's block of one colour, with no extent */
        put_ones(out, 52);
        put_colour(out, colour, 16, 0);
        put_ones(out, 16);
    }
}

void palette_init(palette *colours, ag_format format, bool srgb)
{
    static const uint8_t linear_and_decoded[2][4] = {{0, 85, 170, 255}, {0, 23, 103, 255}};
    const uint8_t *shade = linear_and_decoded[srgb];
    bool has_green = format != AG_FORMAT_R8 && format != AG_FORMAT_BC4;
    bool has_blue = has_green && format != AG_FORMAT_RG8 && format != AG_FORMAT_BC5;
    *colours = (palette){.block = ag_format_block(format)};
    for (uint32_t i = 0; i < PALETTE_COLOURS; i++) {
        thirds colour = {i % 4, has_green ? i / 4 % 4 : 0, has_blue ? i / 16 : 0};
        encode(&(bit_writer){colours->blocks[i], 0}, format, colour);
        memcpy(colours->sampled[i],
               (uint8_t[]){shade[colour.r], shade[colour.g], shade[colour.b], 255}, 4);
    }
}

const uint8_t *palette_sample(const palette *colours, const uint8_t *block)
{
    static const uint8_t junk[] = {255, 0, 255, 128};
    for (uint32_t i = 0; i < PALETTE_COLOURS; i++) {
        uint32_t same = 0;
        while (same < colours->block.bytes && block[same] == colours->blocks[i][same])
            same++;
        if (same == colours->block.bytes)
            return colours->sampled[i];
    }
    return junk;
}
