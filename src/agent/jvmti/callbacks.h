/* Keeps a recording's memory alive for as long as a callback of the VM may be using it. */
#pragma once

#include <stdbool.h>

/* A callback that writes to the trace does so between these, unless the first returns false. They
 * nest, and are safe in a signal handler. */
bool vm_enter_callback(void);
void vm_leave_callback(void);
/* After recording has stopped. */
void vm_wait_for_callbacks(void);
