/* The programs of a JDK that start a JVM: java, and tools such as javac. */
#pragma once

#include <glib.h>

/* These follow links. */
gboolean jdk_is_launcher(const char *path);
/* Of a launcher: whether it is java itself, and not a tool. */
gboolean jdk_is_java(const char *path);
/* A JVM option as that launcher takes it: a tool wants -J in front. */
char *jdk_vm_option(const char *path, const char *option);
