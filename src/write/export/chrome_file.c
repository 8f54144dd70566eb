#include "write/export/chrome_file.h"

#include "base/dense.h"
#include "base/plain.h"
#include "model/table.h"

struct ChromeTrack {
    char *place;  /* the JSON members that put an event on this track */
    guint input;  /* the latest that has used it */
    GArray *held; /* Slice: the latest, all with the same times, innermost first */
};

struct ChromeFile {
    FILE *file;
    guint input;
    gint64 offset_ns;
    gint64 event_count;
    GPtrArray *tracks;
    GHashTable *tracks_by_key;
    GHashTable *named_processes;
    GHashTable *quoted; /* name -> its JSON */
};

static void free_track(void *data)
{
    ChromeTrack *track = data;
    g_free(track->place);
    g_array_unref(track->held);
    g_free(track);
}

ChromeFile *chrome_file_new(FILE *file)
{
    ChromeFile *out = g_new(ChromeFile, 1);
    *out = (ChromeFile){
        .file = file,
        .tracks = g_ptr_array_new_with_free_func(free_track),
        .tracks_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .named_processes = g_hash_table_new(NULL, NULL),
        .quoted = json_quotes_new(),
    };
    fputs("{\"traceEvents\":[", file);
    return out;
}

void chrome_file_free(ChromeFile *out)
{
    g_ptr_array_unref(out->tracks);
    g_hash_table_unref(out->tracks_by_key);
    g_hash_table_unref(out->named_processes);
    g_hash_table_unref(out->quoted);
    g_free(out);
}

static void write_microseconds(ChromeFile *out, gint64 ns)
{
    fprintf(out->file, "%" G_GINT64_FORMAT ".%03d", ns / 1000, (int)(ns % 1000));
}

static gint64 file_time(const ChromeFile *out, gint64 time_ns)
{
    return MAX(cell_sum(out->offset_ns, time_ns), 0);
}

/* A viewer adds start and length as doubles, and drops a slice that then crosses another by a
 * rounding error. Ties round to even, so only an even double can be arrived at from every start. */
static double viewers_time(gint64 ns)
{
    union {
        double microseconds;
        guint64 bits;
    } time = {(double)ns / 1000};
    time.bits &= ~(guint64)1;
    return time.microseconds;
}

static void write_all_digits(ChromeFile *out, double microseconds)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    fputs(g_ascii_dtostr(digits, sizeof digits, microseconds), out->file);
}

static void begin_event(ChromeFile *out, const ChromeTrack *track, char phase, const char *name,
                        gint64 file_ns)
{
    fprintf(out->file, "%s\n{\"ph\":\"%c\",%s,\"name\":%s,\"ts\":", out->event_count++ ? "," : "",
            phase, track->place, json_quote(out->quoted, name));
    if (phase != 'X' || viewers_time(file_ns) == (double)file_ns / 1000)
        write_microseconds(out, file_ns);
    else
        write_all_digits(out, viewers_time(file_ns));
}

/* Writes the length with all the digits that it takes to arrive exactly at the end. */
static void write_length(ChromeFile *out, gint64 start_ns, gint64 end_ns)
{
    double start = viewers_time(start_ns);
    double end = viewers_time(end_ns);
    if (start + (double)(end_ns - start_ns) / 1000 == end)
        write_microseconds(out, end_ns - start_ns);
    else
        write_all_digits(out, end - start);
}

static void write_slice(ChromeFile *out, const ChromeTrack *track, const Slice *slice)
{
    gint64 start_ns = file_time(out, slice->start_ns);
    begin_event(out, track, 'X', slice->name, start_ns);
    fputs(",\"dur\":", out->file);
    write_length(out, start_ns, MAX(file_time(out, slice->end_ns), start_ns));
    if (slice->detail_key)
        fprintf(out->file, ",\"args\":{\"%s\":%" G_GINT64_FORMAT "}", slice->detail_key,
                slice->detail);
    fputc('}', out->file);
}

/* Of slices with the same times, a viewer takes the first for the outermost. */
static void write_held(ChromeFile *out, ChromeTrack *track)
{
    for (guint i = track->held->len; i-- > 0;)
        write_slice(out, track, &g_array_index(track->held, Slice, i));
    g_array_set_size(track->held, 0);
}

void chrome_file_add_slice(ChromeFile *out, ChromeTrack *track, Slice slice)
{
    const Slice *held = (Slice *)track->held->data;
    if (track->held->len > 0 && (held->start_ns != slice.start_ns || held->end_ns != slice.end_ns ||
                                 slice.start_ns == slice.end_ns))
        write_held(out, track);
    g_array_append_val(track->held, slice);
}

void chrome_file_next_input(ChromeFile *out, gint64 offset_ns)
{
    for (guint i = 0; i < out->tracks->len; i++)
        write_held(out, out->tracks->pdata[i]);
    out->input++;
    out->offset_ns = offset_ns;
}

static void write_name(ChromeFile *out, const ChromeTrack *track, const char *kind,
                       const char *name)
{
    begin_event(out, track, 'M', kind, 0);
    fprintf(out->file, ",\"args\":{\"name\":%s}}", json_quote(out->quoted, name));
}

ChromeTrack *chrome_file_add_track(ChromeFile *out, const Process *process, const char *name,
                                   const char *category)
{
    char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s %s", process->pid, category, name);
    ChromeTrack *track = g_hash_table_lookup(out->tracks_by_key, key);
    if (!track || track->input == out->input) {
        g_ptr_array_add(out->tracks, track = g_new(ChromeTrack, 1));
        *track =
            (ChromeTrack){g_strdup_printf("\"pid\":%" G_GINT64_FORMAT ",\"tid\":%u,\"cat\":\"%s\"",
                                          process->pid, out->tracks->len, category),
                          .held = dense_new(Slice)};
        write_name(out, track, "thread_name", name);
    }
    track->input = out->input;
    g_hash_table_replace(out->tracks_by_key, key, track);
    if (*process->command && g_hash_table_add(out->named_processes, GINT_TO_POINTER(process->pid)))
        write_name(out, track, "process_name", process->command);
    return track;
}

void chrome_file_add_instant(ChromeFile *out, ChromeTrack *track, const char *name, gint64 time_ns)
{
    begin_event(out, track, 'I', name, file_time(out, time_ns));
    fputs(",\"s\":\"t\"}", out->file);
}

void chrome_file_add_level(ChromeFile *out, ChromeTrack *track, const char *name, gint64 time_ns,
                           gint64 bytes)
{
    begin_event(out, track, 'C', name, file_time(out, time_ns));
    fprintf(out->file, ",\"args\":{\"bytes\":%" G_GINT64_FORMAT "}}", bytes);
}

gint64 chrome_file_finish(ChromeFile *out, const GPtrArray *warnings)
{
    chrome_file_next_input(out, 0);
    json_t *texts = json_texts(warnings);
    fputs("],\n\"otherData\":{\"warnings\":", out->file);
    json_dumpf(texts, out->file, 0);
    fputs("}}\n", out->file);
    json_decref(texts);
    return out->event_count;
}
