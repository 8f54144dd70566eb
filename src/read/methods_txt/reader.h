/* Reads the methods.txt that .NET for Android writes. docs/android.md has the rules.
 *
 * Each launch in the file is a process, whose pid is its number from 1. Methods get their numbers
 * in order of first mention, and a launch's compiles are sent in the order in which they began.
 * What may make a number wrong is remarked under TOPIC_ALL, and other oddities under EVENT_JIT. */
#pragma once

#include "read/input.h"

gboolean methods_txt_recognises(const guint8 *bytes, size_t size);
gboolean methods_txt_read(const Input *input, GError **error);
