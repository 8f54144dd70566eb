/* forbid_perf fail|kill|allow COMMAND...: runs it under a seccomp filter for perf_event_open. The
 * first is like Docker's, and the second like systemd's. */
#include "seccomp_filter.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count < 3 ||
        !filter_perf_event_open(strcmp(arguments[1], "fail") == 0   ? SECCOMP_RET_ERRNO | EPERM
                                : strcmp(arguments[1], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS
                                                                    : SECCOMP_RET_ALLOW))
        return 2;
    execvp(arguments[2], arguments + 2);
    return 127;
}
