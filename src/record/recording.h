/* The recorder as `record` and `attach` drive it, with what they tell the user. */
#pragma once

#include "record/recorder.h"

Recorder *recording_start(const char *path, Rotation rotation, SpoolKinds own_kinds,
                          GError **error);
/* Returns how many milliseconds to wait before the next poll. Trouble with the trace is told to the
 * user, and ends nothing. */
guint recording_poll(Recorder *recorder);
/* Says what was recorded, if anything was. False if the trace could not be written. */
gboolean recording_finish(Recorder *recorder, const ChildEnd *end, gboolean quiet,
                          RecorderResult *result);
