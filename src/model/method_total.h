/* A method's calls over all recordings, and when they came. */
#pragma once

#include "model/symbols.h"

typedef struct {
    gint64 calls;
    InexactReason inexact;
    gboolean ran_in_startup;
    gboolean ran_after_startup;
} MethodTotal;
