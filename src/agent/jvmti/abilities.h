/* Which events the VM can give, and asking it for them. */
#pragma once

#include "agent/core/options/options.h"

EventSet abilities_of_vm(void);
/* Events that the VM refuses after all are said, and taken out of `options`. */
void abilities_claim(AgentOptions *options);
