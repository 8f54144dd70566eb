#include "read/jfr/reader.h"

#include "base/error.h"
#include "base/phrase.h"
#include "read/jfr/process.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Input *input;
    JfrFile file;
    JfrMetadata *metadata; /* of the latest chunk that had any */
    JfrNames *names;
    JfrProcess *process;
    JfrDamage damage;
} Reader;

gboolean jfr_recognises(const guint8 *bytes, size_t size)
{
    return size >= JFR_MAGIC_SIZE && memcmp(bytes, JFR_MAGIC, JFR_MAGIC_SIZE) == 0;
}

static JfrMetadata *parse_metadata(JfrFile *file, const JfrRecord *record)
{
    return record->type == JFR_METADATA_RECORD ? jfr_metadata_parse(jfr_record_fields(file, record))
                                               : NULL;
}

/* The header leads to the last. If that is cut off or was never written, an earlier one will do.
 * Returns `latest` itself if the chunk has the same. */
static JfrMetadata *find_metadata(JfrFile *file, const JfrChunk *chunk, JfrMetadata *latest)
{
    JfrRecord record;
    gboolean is_there = jfr_record_at(file, chunk, chunk->metadata_at, &record) &&
                        record.type == JFR_METADATA_RECORD;
    if (is_there && latest && jfr_metadata_is_from(latest, jfr_record_fields(file, &record)))
        return latest;
    JfrMetadata *found = is_there ? parse_metadata(file, &record) : NULL;
    if (found)
        return found;
    JfrWalk walk = jfr_walk_start(file, chunk, &(JfrDamage){0});
    while (jfr_walk_next(&walk, &record)) {
        JfrMetadata *later = parse_metadata(file, &record);
        if (later) {
            g_clear_pointer(&found, jfr_metadata_free);
            found = later;
        }
    }
    return found;
}

static const char *fault_of(const JfrChunk *chunk)
{
    return chunk->state == JFR_CHUNK_CUT ? "is cut short"
           : chunk->state == JFR_CHUNK_UNFINISHED
               ? "was never finished: the JVM was killed or still runs"
               : "is damaged";
}

/* Ids of types hold within one JVM, and a chunk that starts as the last one ends is of the same. */
static gboolean may_borrow_metadata(const Reader *reader, const JfrChunk *chunk)
{
    const JfrProcess *process = reader->process;
    return process &&
           ABS(chunk->start_unix_ns - process->start_unix_ns - process->process->end_ns) < 1000000;
}

/* False if nothing of it can be read. */
static gboolean read_chunk(Reader *reader, const JfrChunk *chunk)
{
    const Input *input = reader->input;
    JfrMetadata *own = find_metadata(&reader->file, chunk, reader->metadata);
    if (own) {
        if (own != reader->metadata)
            g_clear_pointer(&reader->metadata, jfr_metadata_free);
        reader->metadata = own;
    } else if (!may_borrow_metadata(reader, chunk)) {
        return FALSE;
    } else if (chunk->state == JFR_CHUNK_WHOLE) {
        jfr_damage_add(&reader->damage, chunk->start, chunk->start + JFR_HEADER_SIZE);
    }
    JfrSurvey survey = jfr_survey(&reader->file, chunk, reader->metadata, input->profile->symbols,
                                  &reader->damage);
    if (reader->process && !jfr_process_owns(reader->process, chunk, reader->metadata, &survey))
        g_clear_pointer(&reader->process, jfr_process_finish);
    if (!reader->process)
        reader->process = jfr_process_new(input, reader->names, chunk);
    jfr_process_read(reader->process, &reader->file, chunk, reader->metadata, &survey,
                     &reader->damage);
    jfr_survey_clear(&survey);
    return TRUE;
}

static void remark_on_chunk(Reader *reader, const JfrChunk *chunk, gboolean is_read)
{
    if (chunk->state == JFR_CHUNK_WHOLE && chunk->end < chunk->next)
        jfr_damage_add(&reader->damage, chunk->end, chunk->next);
    if (chunk->state != JFR_CHUNK_WHOLE || !is_read)
        profile_loss(reader->input->profile, "%s: the chunk at byte %" G_GUINT64_FORMAT " %s; %s",
                     reader->input->name, chunk->start, fault_of(chunk),
                     is_read ? "its last events are missing"
                             : "it does not describe its events, so all of it is left out");
}

static gboolean check_first_header(const Input *input, guint64 size, GError **error)
{
    guint8 bytes[JFR_MAGIC_SIZE + 4] = {0};
    if (size < JFR_HEADER_SIZE || pread(input->fd, bytes, sizeof bytes, 0) != sizeof bytes)
        return fail(error, "%s: the file is cut short, inside its header", input->name);
    ByteCursor in = bytes_from(bytes_of(bytes, sizeof bytes), JFR_MAGIC_SIZE);
    guint major = take_be(&in, 2);
    return major == JFR_VERSION ||
           fail(error, "%s: the .jfr has version %u.%u%s, and this jitwick reads version %d",
                input->name, major, take_be(&in, 2),
                major < JFR_VERSION ? ", as from Oracle's Java 7 to 10" : "", JFR_VERSION);
}

gboolean jfr_read(const Input *input, GError **error)
{
    struct stat status;
    if (fstat(input->fd, &status) != 0)
        return fail_errno(error, input->name);
    Reader reader = {.input = input, .file = {.fd = input->fd, .size = (guint64)status.st_size}};
    if (!check_first_header(input, reader.file.size, error))
        return FALSE;
    reader.names = jfr_names_new(input->profile, input->sink->wants_places);
    guint64 at = jfr_find_chunk(&reader.file, 0);
    if (at > 0)
        jfr_damage_add(&reader.damage, 0, at);
    JfrChunk chunk = {0};
    while (at < reader.file.size) {
        chunk = jfr_chunk_open(&reader.file, at, &chunk);
        remark_on_chunk(&reader, &chunk, read_chunk(&reader, &chunk));
        at = chunk.next;
        jfr_chunk_clear(&chunk);
    }
    if (reader.damage.bytes)
        profile_loss(input->profile,
                     "%s: byte %" G_GUINT64_FORMAT ": damaged; %s in all are left out", input->name,
                     reader.damage.first_at, phrase_bytes((gint64)reader.damage.bytes).text);
    gboolean has_read = reader.process != NULL;
    g_clear_pointer(&reader.process, jfr_process_finish);
    g_clear_pointer(&reader.metadata, jfr_metadata_free);
    jfr_names_free(reader.names);
    jfr_file_clear(&reader.file);
    if (reader.file.read_errno)
        return fail(error, "%s: %s", input->name, g_strerror(reader.file.read_errno));
    return has_read || fail(error,
                            "%s: the recording %s; it lacks the description of its events, so "
                            "none can be read",
                            input->name, fault_of(&chunk));
}
