/* The calling thread's managed stack, as the runtime walks it. It needs CLR_ALLOW_STACK_WALKS. */
#pragma once

#include "agent/core/threads.h"

/* Writes a record of an allocation or a throw, with that stack. Only from a listener. */
void own_stack_write(AgentThread *thread, const AgentOptions *options, RecordTag tag, uint32_t type,
                     uint64_t size);
