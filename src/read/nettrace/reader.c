#include "read/nettrace/reader.h"

#include "base/error.h"
#include "read/nettrace/process.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

/* Between the wall clock and the monotonic one, in two streams of one process. */
#define MOST_DRIFT_NS 60e9

gboolean nettrace_recognises(const guint8 *bytes, size_t size)
{
    return size >= strlen(NETTRACE_MAGIC) &&
           memcmp(bytes, NETTRACE_MAGIC, strlen(NETTRACE_MAGIC)) == 0;
}

static gsize read_file(void *input, void *bytes, gsize size, guint64 offset)
{
    ssize_t got = pread(((const Input *)input)->fd, bytes, size, (off_t)offset);
    return (gsize)MAX(got, 0);
}

static gboolean open_first(const NettraceSource *source, NettraceStream *stream, GError **error)
{
    switch (nettrace_stream_open(source, 0, stream)) {
    case NETTRACE_HEADER_INTACT:
        return TRUE;
    case NETTRACE_HEADER_CUT:
        return fail(error,
                    "%s: byte %" G_GUINT64_FORMAT ": the file is cut short, inside its header",
                    source->name, source->size);
    case NETTRACE_HEADER_TOO_NEW:
        return fail(error, "%s: the .nettrace has version %u, and this jitwick reads 4 to %d",
                    source->name, stream->header.version, NETTRACE_NEWEST_VERSION);
    default:
        return fail(error, "%s: the header of the .nettrace is damaged", source->name);
    }
}

/* How long after the first the other started, or -1 if it is of another process. */
static gint64 delay_in_process(const NettraceHeader *first, const NettraceHeader *other)
{
    double delay_ns = (double)(gint64)(other->start_ticks - first->start_ticks) * 1e9 /
                      (double)first->ticks_per_second;
    double drift_ns = delay_ns - (double)(other->start_unix_ns - first->start_unix_ns);
    return other->pid == first->pid && delay_ns > 0 && delay_ns < (double)LARGEST_AMOUNT &&
                   fabs(drift_ns) < MOST_DRIFT_NS
               ? (gint64)delay_ns
               : -1;
}

/* A file may hold several streams, one after another, as `ctl PID heap` adds them. */
gboolean nettrace_read(const Input *input, GError **error)
{
    struct stat status;
    if (fstat(input->fd, &status) != 0)
        return fail_errno(error, input->name);
    NettraceSource source = {input->name, (guint64)status.st_size, read_file, (void *)input};
    ClrStream next = {.settings = NETTRACE_AS_FOUND};
    if (!open_first(&source, &next.stream, error))
        return FALSE;
    NettraceHeader first = next.stream.header;
    ClrProcess *process = clr_process_new(input, first.pid);
    for (;;) {
        WalkResult result = clr_process_add(process, &next);
        if (result.is_cut)
            profile_loss(input->profile,
                         "%s: byte %" G_GUINT64_FORMAT ": the trace has no end: the program was "
                         "killed or still runs, or the file is cut short",
                         input->name, result.cut_at);
        if (nettrace_stream_open(&source, result.end, &next.stream) != NETTRACE_HEADER_INTACT) {
            if (result.end < source.size)
                profile_loss(input->profile,
                             "%s: byte %" G_GUINT64_FORMAT ": damaged; the rest is left out",
                             input->name, result.end);
            break;
        }
        if ((next.start_ns = delay_in_process(&first, &next.stream.header)) < 0) {
            input->profile->duration_ns += clr_process_finish(process);
            first = next.stream.header;
            next.start_ns = 0;
            process = clr_process_new(input, first.pid);
        }
    }
    input->profile->duration_ns += clr_process_finish(process);
    return TRUE;
}

static void look_for_collectible(void *is_found, ClrEvent *event)
{
    enum {
        AT_FLAGS = 24,
        ASSEMBLY_IS_COLLECTIBLE = 0x8,
    };
    if (event->kind == CLR_ASSEMBLY_AT_END || event->kind == CLR_ASSEMBLY_LOAD ||
        event->kind == CLR_ASSEMBLY_UNLOAD)
        *(gboolean *)is_found |=
            (peek_le(event->payload, AT_FLAGS, 4) & ASSEMBLY_IS_COLLECTIBLE) != 0;
}

gboolean nettrace_has_collectible_assembly(int fd, guint64 offset)
{
    g_autoptr(Profile) profile = profile_new();
    Input input = {.name = "", .fd = fd, .profile = profile};
    NettraceSource source = {"", (guint64)MAX(lseek(fd, 0, SEEK_END), 0), read_file, &input};
    NettraceStream stream;
    gboolean is_found = FALSE;
    if (nettrace_stream_open(&source, offset, &stream) == NETTRACE_HEADER_INTACT)
        nettrace_walk(&input, &stream, (ClrVisitor){look_for_collectible, &is_found});
    return is_found;
}
