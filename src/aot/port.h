/* Fetches the profile from an AOT recorder that listens on a loopback port. */
#pragma once

#include <glib.h>

/* With `through_adb`, the port is first forwarded to an Android device. */
GByteArray *aot_port_fetch(guint16 port, gboolean through_adb, GError **error);
