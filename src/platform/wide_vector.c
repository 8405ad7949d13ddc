#include "platform/wide_vector.h"

#if AG_WIDE_VECTORS
bool ag_has_wide_vectors(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#endif
