/* The syntax of the stock log profiler's .mlpd files, data versions 13 to 17. Events have no
 * length, so each kind must be parsed to get past it; only those that jitwick has a use for are
 * kept. */
#pragma once

#include "format/bytes.h"

#include <glib.h>

enum {
    MLPD_MAGIC = 0x4d505a01,
    MLPD_BUFFER_MAGIC = 0x4d504c01,
    MLPD_BUFFER_HEADER_SIZE = 48,
    MLPD_OLDEST_VERSION = 13,
    MLPD_NEWEST_VERSION = 17,
    /* From this version on, objects have vtables in place of classes, and roots have addresses. */
    MLPD_VERSION_OF_VTABLES = 15,
};

/* Beside each kind is its subject and, after a semicolon, its details. */
typedef enum {
    MLPD_ENTER,          /* method */
    MLPD_LEAVE,          /* method */
    MLPD_METHOD,         /* method; code, its size, name */
    MLPD_CLASS,          /* class; name */
    MLPD_VTABLE,         /* vtable; class */
    MLPD_THREAD_NAME,    /* thread; name */
    MLPD_SYMBOL,         /* address; size, name */
    MLPD_THREAD_START,   /* thread */
    MLPD_THREAD_END,     /* thread */
    MLPD_ALLOCATION,     /* vtable; object, size, count, methods from the outermost */
    MLPD_THROW,          /* object; count, methods from the outermost */
    MLPD_SAMPLE,         /* thread; address, count, methods from the innermost */
    MLPD_GC,             /* MonoProfilerGCEvent; generation */
    MLPD_HEAP_SIZE,      /* bytes */
    MLPD_SNAPSHOT_START, /* nothing */
    MLPD_SNAPSHOT_END,   /* nothing */
    MLPD_OBJECT,         /* object; vtable, size, count, each offset and target */
    MLPD_ROOTS,          /* count; each address (or in old versions, kind) and object */
    MLPD_REGION,         /* start; size (0 if it is gone), MonoGCRootSource, key */
} MlpdKind;

typedef struct {
    guint64 time_ns;
    guint64 subject;
    guint32 details; /* the index of its first, in the buffer's details */
    MlpdKind kind;
} MlpdEvent;

/* One buffer, parsed. All zero is empty; it is reused from buffer to buffer. */
typedef struct {
    guint64 thread;
    MlpdEvent *events;
    gsize count;
    guint64 *details; /* a name is a pointer into the bytes */
    gsize capacity;   /* in bytes of input */
} MlpdBuffer;

/* `bytes` start with the buffer's header. False if an event is unknown or runs past the end; the
 * events before it are then there. */
gboolean mlpd_buffer_parse(MlpdBuffer *buffer, ByteCursor bytes, guint version);
void mlpd_buffer_clear(MlpdBuffer *buffer);

static inline const char *mlpd_text(guint64 detail)
{
    return (const char *)(guintptr)detail;
}
