#include "agent/core/os/pages.h"

#include "agent/core/status.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

size_t pages_round_up(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page * page;
}

bool pages_reserve(Pages *pages, size_t size)
{
    if (size <= pages->size)
        return true;
    size = pages_round_up(size > 2 * pages->size ? size : 2 * pages->size);
    void *bytes =
        pages->bytes ? mremap(pages->bytes, pages->size, size, MREMAP_MAYMOVE)
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        status_fail("cannot get memory", errno);
        return false;
    }
    *pages = (Pages){bytes, size};
    return true;
}

void pages_release(Pages *pages)
{
    if (pages->bytes)
        munmap(pages->bytes, pages->size);
    *pages = (Pages){0};
}
