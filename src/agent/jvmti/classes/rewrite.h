/* Starts methods with a call of the counter class, and moves all that refers to their code. */
#pragma once

#include "agent/jvmti/classes/class_file.h"

/* False if the method would pass one of the VM's limits, and so be refused or never compiled. */
bool rewrite_has_room(const ClassFile *file, const ClassMethod *method);
/* Another agent may hand the VM a class that it got from us. */
bool rewrite_is_done(const ClassFile *file, const ClassMethod *method);

size_t rewrite_most_bytes(const ClassFile *file);
/* Rewrites the methods that have a counter. Returns the size, or 0 if the class is malformed. */
size_t rewrite_class(const ClassFile *file, uint8_t *out);
