/* ThreadSanitizer does not see mremap, and takes an address that one thread moved out of and
 * another moved into for a race. This is the same move, in calls that it does see. */
#include <string.h>
#include <sys/mman.h>

void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
    (void)flags;
    void *moved = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (moved != MAP_FAILED) {
        memcpy(moved, old, old_size);
        munmap(old, old_size);
    }
    return moved;
}
