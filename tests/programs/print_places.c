/* print_places FILE: prints what a reader knows of samples and class loads that no view shows. */
#include "read/input.h"

#include <stdio.h>

static void print_event(void *unused, Batch *batch)
{
    (void)unused;
    if (batch->kind == BATCH_SPAN) {
        printf("load %s\n", batch->span->name);
        return;
    }
    const StackEvent *sample = batch->stack;
    printf("%s", sample->state == THREAD_STATE_RUNNING ? "running" : "other");
    for (size_t i = 0; sample->places && i < sample->depth; i++) {
        if (sample->places[i].has_offset)
            printf(" %u%s", sample->places[i].offset, sample->places[i].is_inlined ? "i" : "");
    }
    putchar('\n');
}

int main(int count, char **arguments)
{
    g_autoptr(Profile) profile = profile_new();
    EventSink sink = {BATCH_SAMPLE | BATCH_SPAN, print_event, .wants_every_time = TRUE,
                      .wants_places = TRUE};
    return count != 2 || !input_read(arguments[1], profile, &sink, (Progress){0}, NULL);
}
