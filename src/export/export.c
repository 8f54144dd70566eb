#include "export/export.h"

#include "base/error.h"

gboolean export_read(const Export *export, const EventSink *sink, GError **error)
{
    return input_read_all(export->inputs, export->sources.profile, sink, export->progress, error);
}

Profile *export_profile_to_pass_on(const Export *export)
{
    if (!export->shows_arguments)
        profile_hide_arguments(export->sources.profile);
    return export->sources.profile;
}

gboolean export_check_selection(const Selection *selection, EventSet topic, GError **error)
{
    EventSet threadless = selection_threadless(selection) & topic;
    return selection_check(selection, error) &&
           (!threadless ||
            fail(error, "the recording has no threads for %s, so --thread cannot be applied",
                 event_list(threadless).text));
}

const char *export_advice_when_empty(const Export *export)
{
    const Criteria *criteria = &export->criteria;
    if (criteria->threads || criteria->processes || criteria->from_ns > 0 ||
        criteria->to_ns < G_MAXINT64)
        return " in the part of the run that was chosen; choose more of it";
    return export->view ? "; leave --view out to get one that has"
                        : "; record for longer, or other events with -e";
}
