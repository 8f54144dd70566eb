#include "analyze/first_use.h"

typedef struct {
    gint64 time_ns;
    const MethodIdentity *method;
} Use;

struct FirstUse {
    EventSink sink;
    GArray *uses;
};

static void consume(void *state, Batch *batch)
{
    const CompileEvent *compile = batch->compile;
    Use use = {batch->time_ns + compile->total_ns, compile->identity};
    if (use.method && compile->outcome != COMPILE_FAILED)
        g_array_append_val(((FirstUse *)state)->uses, use);
}

FirstUse *first_use_new(void)
{
    FirstUse *uses = g_new(FirstUse, 1);
    *uses = (FirstUse){{BATCH_COMPILE, consume, uses, .wants_identities = TRUE},
                       g_array_new(FALSE, FALSE, sizeof(Use))};
    return uses;
}

void first_use_free(FirstUse *uses)
{
    g_array_unref(uses->uses);
    g_free(uses);
}

const EventSink *first_use_sink(FirstUse *uses)
{
    return &uses->sink;
}

static int compare_uses(const void *a, const void *b)
{
    gint64 left = ((const Use *)a)->time_ns;
    gint64 right = ((const Use *)b)->time_ns;
    return (left > right) - (left < right);
}

GPtrArray *first_use_methods(FirstUse *uses)
{
    g_array_sort(uses->uses, compare_uses);
    GPtrArray *methods = g_ptr_array_new();
    for (guint i = 0; i < uses->uses->len; i++)
        g_ptr_array_add(methods, (void *)g_array_index(uses->uses, Use, i).method);
    return methods;
}
