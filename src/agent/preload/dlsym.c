/* The launcher, and most programs that embed a JVM, find JNI_CreateJavaVM with dlsym. */
#include "agent/preload/interposing.h"
#include "agent/preload/jvm_start.h"

#include <dlfcn.h>
#include <string.h>

INTERPOSE(dlsym_before_glibc_2_34, dlsym, FIRST_GLIBC);
INTERPOSE(dlsym_since_glibc_2_34, dlsym, "GLIBC_2.34");

/* What dlsym finds depends on who calls it, which it tells by its return address. The last call
 * must therefore be a jump, as it is at the level of optimisation that this library is always built
 * at. */
void *dlsym_since_glibc_2_34(void *handle, const char *name)
{
    void *creator = handle != RTLD_NEXT && strcmp(name, "JNI_CreateJavaVM") == 0
                        ? jvm_start_wrap_creator(handle)
                        : NULL;
    if (creator)
        return creator;
    return find_next_dlsym()(handle, name);
}

void *dlsym_before_glibc_2_34(void *handle, const char *name)
{
    return dlsym_since_glibc_2_34(handle, name);
}
