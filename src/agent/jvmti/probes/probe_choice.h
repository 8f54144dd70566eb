/* The methods of the JDK that need other probes than the rest, or must have none. */
#pragma once

#include "agent/jvmti/classes/class_file.h"
#include "format/trace/records.h"

/* Why the method cannot have PROBES_COUNT or PROBES_TIME, or INEXACT_NOT. */
InexactReason probe_choice_obstacle(const ClassFile *file, const ClassMethod *method,
                                    Probes probes);
/* Asks for the probes that record throws, in each method that has code. */
void probe_choice_add_throws(ClassFile *file);
