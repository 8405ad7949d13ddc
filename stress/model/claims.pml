/* What both models share. Each guards.pml numbers the guards of its protocol: scripts/check-model
 * takes out each in turn, and expects the claim that is named beside it to fail. */

/* Read from the environment before the search starts, so that one verifier serves every case. */
byte missing;
#define READ_MISSING_GUARD c_code { now.missing = atoi(getenv("MISSING_GUARD")); }
#define GUARD(name) (missing != name)

/* The verifier prints the expression that failed, so each claim is given a name. */
#define claim(name, condition) name = (condition); assert(name)
