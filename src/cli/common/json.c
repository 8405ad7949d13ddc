#include "cli/common/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

json_t *rounded_json(double value, int decimals)
{
    if (!isfinite(value))
        return json_null();
    double scale = pow(10, decimals), rounded = nearbyint(value * scale) / scale;
    return decimals == 0 ? json_integer((json_int_t)rounded) : json_real(rounded);
}

bool write_json(FILE *file, json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(value);
    if (!text)
        return false;
    fprintf(file, "%s\n", text);
    free(text);
    return true;
}
