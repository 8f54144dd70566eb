/* The way to the diagnostic server of the agent's own process. One thread uses it at a time. */
#pragma once

#include "format/nettrace/eventpipe.h"

extern const EventPipeServer own_server;
