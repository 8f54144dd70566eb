#include "agent/core/sampling/switch.h"

#include "agent/core/threads.h"

void sampler_use_signal(int signal)
{
    wall_sampler_stop();
    spool_lock();
    uint32_t wall_rate = sampler_set_signal(signal);
    threads_follow_settings();
    spool_unlock();
    if (wall_rate)
        wall_sampler_start(wall_rate);
}
