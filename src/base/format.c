#include "atlasgate/base.h"

ag_block ag_format_block(ag_format format)
{
    static const ag_block blocks[] = {
        [AG_FORMAT_RGBA8] = {1, 1, 4},     [AG_FORMAT_BGRA8] = {1, 1, 4},
        [AG_FORMAT_R8] = {1, 1, 1},        [AG_FORMAT_RG8] = {1, 1, 2},
        [AG_FORMAT_RGBA16F] = {1, 1, 8},   [AG_FORMAT_BC1] = {4, 4, 8},
        [AG_FORMAT_BC2] = {4, 4, 16},      [AG_FORMAT_BC3] = {4, 4, 16},
        [AG_FORMAT_BC4] = {4, 4, 8},       [AG_FORMAT_BC5] = {4, 4, 16},
        [AG_FORMAT_BC6H] = {4, 4, 16},     [AG_FORMAT_BC7] = {4, 4, 16},
        [AG_FORMAT_ETC2_RGB8] = {4, 4, 8}, [AG_FORMAT_ETC2_RGBA8] = {4, 4, 16},
        [AG_FORMAT_ASTC_4X4] = {4, 4, 16}, [AG_FORMAT_ASTC_5X5] = {5, 5, 16},
        [AG_FORMAT_ASTC_6X6] = {6, 6, 16}, [AG_FORMAT_ASTC_8X8] = {8, 8, 16},
    };
    return (size_t)format < sizeof blocks / sizeof *blocks ? blocks[format] : (ag_block){0};
}
