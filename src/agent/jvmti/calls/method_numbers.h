/* Rewritten code knows a method by its counter, which lasts as long as the VM. A trace knows it by
 * a number, which it gets with its name at its first call in each recording. */
#pragma once

#include <stdint.h>

/* By counter; 0 until the method is named. It is NULL before method_numbers_table. */
extern uint32_t *method_numbers __attribute__((visibility("hidden")));

/* Makes that table, once. NULL if there is no memory. */
uint32_t *method_numbers_table(void);
/* Inside a callback. Returns the number, or 0 once recording has stopped. */
uint32_t method_numbers_add(uint32_t counter);
/* After a recording, once no callback is running. */
void method_numbers_forget(void);
