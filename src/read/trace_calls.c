#include "read/trace_calls.h"

#include "format/call_steps.h"

#include <string.h>

/* In TraceProcess.word_methods: this word has no method yet, or is not one. */
#define LOOK_UP G_MAXUINT32

typedef struct {
    TraceProcess *process;
    const guint16 *word;
    const guint16 *words_end;
    guint64 anchor_ns; /* as in the trace */
    gint64 base_ns;    /* the anchor, as in the profile */
    guint64 since_base; /* in 65536ths of a nanosecond */
    guint64 time_unit;
    guint32 depth;
} Decoder;

static gint64 current_time(const Decoder *decoder)
{
    return decoder->base_ns + (gint64)(decoder->since_base >> STEP_UNIT_FRACTION_BITS);
}

/* Units come from another clock than anchors, and may have run slightly ahead of it. */
static void set_anchor(Decoder *decoder, guint64 anchor_ns)
{
    gint64 time_ns = trace_process_time(decoder->process, anchor_ns);
    decoder->base_ns = MAX(time_ns, current_time(decoder));
    decoder->anchor_ns = anchor_ns;
    decoder->since_base = 0;
}

static gboolean decode_any_step(Decoder *decoder, guint8 step, CallEvent *event)
{
    guint64 units = step >> STEP_UNITS_SHIFT;
    if (units == STEP_ANCHOR) {
        guint64 elapsed_ns;
        if (!(decoder->word = words_get_anchor(decoder->word, decoder->words_end, &elapsed_ns)))
            return FALSE;
        set_anchor(decoder, decoder->anchor_ns + elapsed_ns);
    } else {
        decoder->since_base += units * decoder->time_unit;
    }
    *event = (CallEvent){current_time(decoder), METHOD_NONE, 1};
    if (!(step & STEP_ENTER)) {
        if (decoder->depth == 0)
            return FALSE;
        decoder->depth--;
        return TRUE;
    }
    guint32 number;
    if (!(decoder->word = words_get_method(decoder->word, decoder->words_end, &number)) || !number)
        return FALSE;
    event->method = trace_process_method(decoder->process, number);
    if (method_fits_one_word(number))
        decoder->process->word_methods[number] = event->method;
    decoder->depth++;
    return TRUE;
}

/* Decodes steps up to the first that needs more, and returns how many. Whether a step enters or
 * leaves is hard to predict, so no branch here depends on it. */
static size_t decode_plain_steps(Decoder *decoder, const guint8 *steps, size_t count,
                                 CallEvent *restrict events)
{
    const MethodId *word_methods = decoder->process->word_methods;
    Decoder at = *decoder;
    size_t done = 0;
    for (; done < count; done++) {
        guint32 enter = steps[done] & STEP_ENTER;
        guint32 units = steps[done] >> STEP_UNITS_SHIFT;
        MethodId method = word_methods[*at.word] & -enter;
        if (G_UNLIKELY(units == STEP_ANCHOR || method == LOOK_UP || at.word == at.words_end ||
                       at.depth == 0))
            break;
        at.word += enter;
        at.depth += 2 * enter - 1;
        at.since_base += units * at.time_unit;
        events[done] = (CallEvent){current_time(&at), method, 1};
    }
    *decoder = at;
    return done;
}

/* Enters or leaves frames that the trace does not show, until the thread is `depth` deep. */
static void force_depth(TraceProcess *process, TraceThread *thread, guint32 depth, gint64 time_ns)
{
    CallBuffer buffer = {.sink = process->input->sink, .thread = thread->id};
    for (; thread->depth > depth; thread->depth--)
        call_buffer_add(&buffer, (CallEvent){time_ns, METHOD_NONE, 0});
    for (; thread->depth < depth; thread->depth++)
        call_buffer_add(&buffer, (CallEvent){time_ns, METHOD_LOST, 0});
    call_buffer_flush(&buffer);
}

static gboolean decode_steps(Decoder *decoder, ThreadId thread, const guint8 *steps, size_t count, guint32 cost_ps)
{
    CallEvent events[BATCH_CAPACITY];
    gboolean is_sound = TRUE;
    for (size_t start = 0; is_sound && start < count; start += BATCH_CAPACITY) {
        size_t wanted = MIN(count - start, BATCH_CAPACITY);
        size_t done = 0;
        while (is_sound && done < wanted) {
            done += decode_plain_steps(decoder, steps + start + done, wanted - done, events + done);
            if (done < wanted &&
                (is_sound = decode_any_step(decoder, steps[start + done], &events[done])))
                done++;
        }
        sink_send(decoder->process->input->sink, (Batch){BATCH_CALLS, thread, done, .calls = events, .cost_ps = cost_ps});
    }
    return is_sound;
}

/* The cost was measured at start-up, perhaps on a busier processor. It is not allowed to explain
 * nearly all of the time between events, which would leave the busiest methods with none. */
static guint32 event_cost(const TraceProcess *process, const TraceThread *thread, gboolean is_ticked)
{
    guint32 measured_ps = is_ticked ? process->ticked_cost_ps : process->exact_cost_ps;
    return thread->gap_ps ? (guint32)MIN(measured_ps, thread->gap_ps / 5 * 4) : measured_ps;
}

gboolean trace_calls_decode(TraceProcess *process, const ChunkLabel *label, const Lanes *lanes,
                            gboolean follows)
{
    if (label->position > CALLS_MAX_DEPTH)
        return FALSE;
    if (!process->word_methods) {
        size_t size = (G_MAXUINT16 + 1) * sizeof(MethodId);
        process->word_methods = memset(g_malloc(size), 0xff, size);
    }
    process->has_ticked_calls |= label->time_unit == 0;
    TraceThread *thread = trace_process_thread(process, label->thread);
    const guint16 *words = (const guint16 *)lanes->bytes[1];
    Decoder decoder = {.process = process,
                       .word = words,
                       .words_end = words + lanes->length[1] / sizeof *words,
                       .base_ns = thread->calls_ns,
                       .time_unit = label->time_unit,
                       .depth = label->position};
    set_anchor(&decoder, label->base_ns);
    if (!follows || thread->depth != label->position) {
        force_depth(process, thread, 0, thread->calls_ns);
        force_depth(process, thread, label->position, decoder.base_ns);
    }
    gint64 start_ns = decoder.base_ns;
    gboolean is_sound = decode_steps(&decoder, thread->id, lanes->bytes[0], lanes->length[0],
                                     event_cost(process, thread, label->time_unit == 0));
    thread->gap_ps = (guint64)(current_time(&decoder) - start_ns) * 1000 / MAX(lanes->length[0], 1);
    thread->depth = decoder.depth;
    thread->calls_ns = current_time(&decoder);
    process->process->end_ns = MAX(process->process->end_ns, thread->calls_ns);
    return is_sound;
}

void trace_calls_finish(TraceProcess *process)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, process->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        TraceThread *thread = value;
        /* After a loss, a frame may have been left long before the process ended. */
        gboolean saw_everything = !process->trouble && !process->has_lost_data;
        if (thread->depth > 0)
            force_depth(process, thread, 0,
                        saw_everything ? process->process->end_ns : thread->calls_ns);
    }
}
