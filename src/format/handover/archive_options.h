/* The options by which a JVM writes a class archive or an AOT cache. HotSpot does not start if an
 * agent is named beside them. It needs only libc, and does not allocate. */
#pragma once

#include <stddef.h>

/* In rising order: of several options, the greatest counts. */
typedef enum {
    ARCHIVE_NOT_WRITTEN,
    ARCHIVE_AFTER_PROGRAM,
    ARCHIVE_IN_PLACE_OF_PROGRAM,
} ArchiveWriting;

/* One option, of the VM or of its launcher. If it names a file of options, that is read. */
ArchiveWriting archive_writing_by_option(const char *option);
/* Options between white space, with or without quotes. */
ArchiveWriting archive_writing_by_text(const char *text, size_t size);
/* The variables that the VM itself reads. */
ArchiveWriting archive_writing_by_environment(char *const *environment);

static inline ArchiveWriting archive_writing_of_both(ArchiveWriting a, ArchiveWriting b)
{
    return a > b ? a : b;
}
