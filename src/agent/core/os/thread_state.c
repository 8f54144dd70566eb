#include "agent/core/os/thread_state.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

bool thread_is_gone(pid_t id)
{
    int saved_errno = errno;
    bool is_gone = syscall(SYS_tgkill, getpid(), id, 0) != 0 && errno == ESRCH;
    errno = saved_errno;
    return is_gone;
}
