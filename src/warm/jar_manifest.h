/* What a jar's manifest adds to the class path. */
#pragma once

#include <glib.h>

/* The absolute paths in its Class-Path. None if the jar cannot be read. */
char **jar_class_path(const char *jar);
