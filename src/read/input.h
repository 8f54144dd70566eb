/* Reads any supported file, known by its content, into a profile and a stream of events. */
#pragma once

#include "model/events.h"

typedef struct {
    void (*update)(void *state, double fraction); /* may be NULL */
    void *state;
} Progress;

typedef struct InputFormat InputFormat;

/* What a reader is given. */
typedef struct {
    const char *name; /* for messages */
    const char *path; /* NULL if the input was a pipe */
    int fd;           /* seekable, even so */
    Profile *profile;
    const EventSink *sink;
    Progress progress;
    const InputFormat *format; /* NULL until it is known */
} Input;

/* `path` may be "-". Damage that can be read around is a remark in the profile, not an error. */
gboolean input_read(const char *path, Profile *profile, const EventSink *sink, Progress progress,
                    GError **error);

/* Sets the name, path and fd. The caller closes the fd. Damaged gzip is a remark if there is a
 * profile. */
gboolean input_open(const char *path, Input *input, GError **error);
gboolean input_read_opened(const Input *input, GError **error);
/* Whether it is an AOT profile or a token file, which have no events. */
gboolean input_lists_methods(Input *input);

static inline void input_progress(const Input *input, guint64 done, guint64 total)
{
    if (input->progress.update && total > 0)
        input->progress.update(input->progress.state, (double)done / (double)total);
}
