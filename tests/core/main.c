#include "groups.h"

int main(void)
{
    return run_scenarios() + run_promises() + run_plans() + run_atlas() + run_ordering() +
               run_threads() !=
           0;
}
