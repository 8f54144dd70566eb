#include "record/endings.h"

sigset_t endings_set(void)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    return endings;
}

void endings_block(void)
{
    sigset_t endings = endings_set();
    sigprocmask(SIG_BLOCK, &endings, NULL);
}

void endings_unblock(void)
{
    sigset_t endings = endings_set();
    sigprocmask(SIG_UNBLOCK, &endings, NULL);
}

gboolean endings_wait(gint64 wait_us)
{
    sigset_t endings = endings_set();
    struct timespec timeout = {wait_us / G_USEC_PER_SEC, wait_us % G_USEC_PER_SEC * 1000};
    return sigtimedwait(&endings, NULL, &timeout) > 0;
}
