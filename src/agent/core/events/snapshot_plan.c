#include "agent/core/events/snapshot_plan.h"

#include "agent/core/os/clock.h"
#include "agent/core/os/descriptor.h"
#include "agent/core/os/message.h"
#include "agent/core/pause.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    SnapshotOptions options;
    uint64_t remaining;
    uint64_t major_collections;
    uint64_t last_ns;
    struct stat commands; /* the file of commands, when it was last read */
    atomic_bool is_demanded;
} plan;

static void obey(const char *word)
{
    char *end;
    uint64_t number = strtoull(word, &end, 10);
    if (strcasecmp(word, "all") == 0)
        plan.remaining = UINT64_MAX;
    else if (strcasecmp(word, "none") == 0)
        plan.remaining = 0;
    else if (*word >= '0' && *word <= '9' && !*end)
        plan.remaining = number;
    else
        agent_say("%s: '%s' is left out; the file should hold a number, all or none, in ASCII",
                  plan.options.commands, word);
}

static void read_commands_if_changed(void)
{
    int saved_errno = errno;
    int fd = descriptor_open(plan.options.commands, O_RDONLY | O_NONBLOCK, 0);
    struct stat now;
    if (fd >= 0 && fstat(fd, &now) == 0 &&
        (now.st_ino != plan.commands.st_ino || now.st_size != plan.commands.st_size ||
         memcmp(&now.st_mtim, &plan.commands.st_mtim, sizeof now.st_mtim) != 0)) {
        plan.commands = now;
        char text[128] = "";
        char word[sizeof text];
        /* An empty file is one that is being written. */
        if (read(fd, text, sizeof text - 1) > 0 && sscanf(text, "%127s", word) == 1)
            obey(word);
    }
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
}

void snapshot_plan_start(const AgentOptions *options)
{
    plan.options = options->snapshots;
    plan.major_collections = 0;
    plan.commands = (struct stat){0};
    plan.last_ns = clock_ns();
    bool is_planned = (options->events & EVENT_HEAP) && !plan.options.on_demand_only;
    plan.remaining = plan.options.commands || !is_planned ? 0
                     : plan.options.first                 ? plan.options.first
                                                          : UINT64_MAX;
    if (plan.options.commands)
        read_commands_if_changed();
}

void snapshot_plan_demand(void)
{
    plan.is_demanded = true;
}

static bool is_due(void)
{
    return plan.remaining > 0 && !pause_is_on() &&
           clock_ns() - plan.last_ns >= (uint64_t)plan.options.every_ms * 1000000;
}

bool snapshot_plan_may_take(void)
{
    if (plan.options.commands)
        read_commands_if_changed();
    return plan.is_demanded || is_due();
}

bool snapshot_plan_takes(bool is_major)
{
    if (is_major && atomic_exchange(&plan.is_demanded, false))
        return true;
    uint32_t every = plan.options.every_majors;
    if (!is_due() || (every && (!is_major || plan.major_collections++ % every != 0)))
        return false;
    plan.remaining--;
    plan.last_ns = clock_ns();
    return true;
}
