/* Loads the library that argv[1] names, as a host loads a plug-in, reads a snapshot on a thread,
 * and unloads the library while that thread lives. */
#include <atlasgate/gate.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define CALL(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static void *use_and_unload(void *library)
{
    ag_gate *gate;
    if (CALL(library, ag_gate_create)(NULL, &gate) != AG_OK)
        return "no gate";
    const ag_snapshot *first = CALL(library, ag_read_begin)(CALL(library, ag_gate_mapping)(gate));
    uint64_t epoch = CALL(library, ag_snapshot_epoch)(first);
    CALL(library, ag_read_end)(first);
    if (epoch != 0 || CALL(library, ag_gate_destroy)(gate) != AG_OK)
        return "the gate misbehaved";
    return dlclose(library) == 0 ? NULL : "dlclose failed";
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    void *error = library ? "no thread" : dlerror();
    pthread_t thread;
    if (library && pthread_create(&thread, NULL, use_and_unload, library) == 0)
        pthread_join(thread, &error);
    if (error)
        fprintf(stderr, "%s\n", (const char *)error);
    return !library || error;
}
