/* Keeps samples out of the runtime's handler of SIGSEGV, by which it throws NullReferenceException.
 * That starts on an alternate stack with no room for a second signal. */
#pragma once

/* Before the first sample. It stays up after a recording, like the handler of samples. */
void fault_shield_raise(void);
