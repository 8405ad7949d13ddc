/* What the device can do, and whether it is still there. */
#include "backend/d3d11/driver.h"

#define FORMS(name)                                                                                \
    {                                                                                              \
        DXGI_FORMAT_##name##_TYPELESS, DXGI_FORMAT_##name##_UNORM, DXGI_FORMAT_UNKNOWN             \
    }
#define FORMS_WITH_SRGB(name)                                                                      \
    {                                                                                              \
        DXGI_FORMAT_##name##_TYPELESS, DXGI_FORMAT_##name##_UNORM, DXGI_FORMAT_##name##_UNORM_SRGB \
    }

static const ag_d3d11_forms formats[] = {
    [AG_FORMAT_RGBA8] = FORMS_WITH_SRGB(R8G8B8A8),
    [AG_FORMAT_BGRA8] = FORMS_WITH_SRGB(B8G8R8A8),
    [AG_FORMAT_R8] = FORMS(R8),
    [AG_FORMAT_RG8] = FORMS(R8G8),
    [AG_FORMAT_RGBA16F] = {DXGI_FORMAT_R16G16B16A16_TYPELESS, DXGI_FORMAT_R16G16B16A16_FLOAT,
                           DXGI_FORMAT_UNKNOWN},
    [AG_FORMAT_BC1] = FORMS_WITH_SRGB(BC1),
    [AG_FORMAT_BC2] = FORMS_WITH_SRGB(BC2),
    [AG_FORMAT_BC3] = FORMS_WITH_SRGB(BC3),
    [AG_FORMAT_BC4] = FORMS(BC4),
    [AG_FORMAT_BC5] = FORMS(BC5),
    [AG_FORMAT_BC6H] = {DXGI_FORMAT_BC6H_TYPELESS, DXGI_FORMAT_BC6H_UF16, DXGI_FORMAT_UNKNOWN},
    [AG_FORMAT_BC7] = FORMS_WITH_SRGB(BC7),
};

static const char *name_of_reason(HRESULT reason)
{
    switch (reason) {
    case DXGI_ERROR_DEVICE_HUNG:
        return "DXGI_ERROR_DEVICE_HUNG";
    case DXGI_ERROR_DEVICE_REMOVED:
        return "DXGI_ERROR_DEVICE_REMOVED";
    case DXGI_ERROR_DEVICE_RESET:
        return "DXGI_ERROR_DEVICE_RESET";
    case DXGI_ERROR_DRIVER_INTERNAL_ERROR:
        return "DXGI_ERROR_DRIVER_INTERNAL_ERROR";
    case DXGI_ERROR_INVALID_CALL:
        return "DXGI_ERROR_INVALID_CALL";
    default:
        return "an unknown reason";
    }
}

ag_status ag_d3d11_check_removal(const ag_d3d11 *d3d11)
{
    HRESULT reason = ID3D11Device_GetDeviceRemovedReason(d3d11->desc.device);
    if (SUCCEEDED(reason))
        return AG_OK;
    return AG_REFUSE(&d3d11->gpu.logger, AG_DEVICE_LOST,
                     "the Direct3D 11 device was removed: %s (0x%08lx)", name_of_reason(reason),
                     (unsigned long)reason);
}

static ag_status need_level(const ag_d3d11 *d3d11, const char *what, D3D_FEATURE_LEVEL needed)
{
    unsigned level = ID3D11Device_GetFeatureLevel(d3d11->desc.device);
    if (level >= (unsigned)needed)
        return AG_OK;
    return AG_REFUSE(&d3d11->gpu.logger, AG_UNSUPPORTED,
                     "%s needs feature level %u_0, but the device has %u_%u", what,
                     (unsigned)needed >> 12, level >> 12, level >> 8 & 0xf);
}

/* The levels below have no arrays or predicates, and restrict sides that are not powers of two. */
ag_status ag_d3d11_check_level(const ag_d3d11 *d3d11)
{
    return need_level(d3d11, "the Direct3D 11 back end", D3D_FEATURE_LEVEL_10_0);
}

static const char *lacking_support(const ag_d3d11 *d3d11)
{
    UINT support = 0;
    if (FAILED(ID3D11Device_CheckFormatSupport(d3d11->desc.device, d3d11->format, &support)) ||
        !(support & D3D11_FORMAT_SUPPORT_TEXTURE2D))
        return "TEXTURE2D";
    if (!(support & D3D11_FORMAT_SUPPORT_SHADER_SAMPLE))
        return "SHADER_SAMPLE";
    return d3d11->gpu.spec.levels > 1 && !(support & D3D11_FORMAT_SUPPORT_MIP) ? "MIP" : NULL;
}

static ag_status choose_format(ag_d3d11 *d3d11)
{
    const ag_page_spec *spec = &d3d11->gpu.spec;
    char storage[32];
    const char *name = ag_gpu_format_name(spec, storage);
    bool listed = (size_t)spec->format < sizeof formats / sizeof *formats;
    d3d11->forms = listed ? formats[spec->format] : (ag_d3d11_forms){0};
    d3d11->format = spec->flags & AG_PAGES_SRGB ? d3d11->forms.srgb : d3d11->forms.linear;
    if (d3d11->format == DXGI_FORMAT_UNKNOWN)
        return AG_REFUSE(&d3d11->gpu.logger, AG_UNSUPPORTED, "Direct3D 11 does not have %s", name);
    if ((spec->format == AG_FORMAT_BC6H || spec->format == AG_FORMAT_BC7) &&
        need_level(d3d11, name, D3D_FEATURE_LEVEL_11_0) != AG_OK)
        return AG_UNSUPPORTED;
    const char *lacking = lacking_support(d3d11);
    if (lacking)
        return AG_REFUSE(&d3d11->gpu.logger, AG_UNSUPPORTED,
                         "the device lacks D3D11_FORMAT_SUPPORT_%s for %s", lacking, name);
    return AG_OK;
}

ag_status ag_d3d11_check(ag_gpu *gpu)
{
    static const ag_gpu_extent at_10 = {8192, 8192, 512}, from_11 = {16384, 16384, 2048};
    ag_d3d11 *d3d11 = ag_d3d11_of(gpu);
    ag_status status = ag_d3d11_check_removal(d3d11);
    if (status == AG_OK)
        status = choose_format(d3d11);
    if (status != AG_OK)
        return status;
    bool has_11 = ID3D11Device_GetFeatureLevel(d3d11->desc.device) >= D3D_FEATURE_LEVEL_11_0;
    return ag_gpu_check_extent(gpu, has_11 ? from_11 : at_10);
}
