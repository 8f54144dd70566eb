#include "write/warnings.h"

#include "base/plain.h"

void say_profile_warnings(const Profile *profile, EventSet topic)
{
    fflush(stdout);
    g_autoptr(GPtrArray) warnings = profile_remarks(profile, topic, FALSE);
    for (guint i = 0; i < warnings->len; i++)
        say("warning: %s", (char *)warnings->pdata[i]);
}
