/* Writes compiles as the methods.txt of .NET for Android, with each process as a launch. */
#pragma once

#include "model/events.h"

typedef struct {
    EventSink sink;
    const Profile *profile;
    GArray *lines;
} MethodsTxt;

void methods_txt_start(MethodsTxt *log, const Profile *profile);
void methods_txt_clear(MethodsTxt *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MethodsTxt, methods_txt_clear)
/* The text is empty if no compile had a time. */
GString *methods_txt_finish(MethodsTxt *log);
