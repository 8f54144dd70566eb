/* Puts probes, which are calls of the counter class, into the methods of a class file. */
#pragma once

#include "agent/jvmti/classes/buffer.h"
#include "agent/jvmti/classes/class_file.h"

/* Gives each method its `probes`, and returns whether the class changed. `out` then has the new
 * class file, and needs freeing either way. Afterwards `probes` are those that the method got.
 * Those that it needs and could not have are in `refused_probes`. */
bool rewrite_class(ClassFile *file, Buffer *out);
