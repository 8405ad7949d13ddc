#include "groups.h"

int main(void)
{
    return run_random_tests() != 0;
}
