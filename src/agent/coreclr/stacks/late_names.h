/* A signal handler cannot ask for a method's name. It only gives the code a number, and wakes the
 * agent's thread, which says what method that number stands for. */
#pragma once

#include "agent/coreclr/stacks/code.h"

/* These two are safe in a signal handler. The first gives 0 if the code has no number yet, or has
 * been unloaded since; the second only once recording has stopped. */
uint32_t late_names_find(uintptr_t key);
uint32_t late_names_number(const ManagedCode *code);

void late_names_catch_up(void);
/* Before the runtime frees code. Its number is not used again. */
void late_names_forget(uintptr_t key);
void late_names_forget_all(void);
