#include "model/report.h"

void report_free(Report *report)
{
    g_ptr_array_unref(report->tables);
    if (report->findings)
        g_ptr_array_unref(report->findings);
    g_free(report);
}

GPtrArray *report_remarks(const Report *report, gboolean notes)
{
    GPtrArray *texts = g_ptr_array_new();
    for (guint i = 0; i < report->profile->remarks->len; i++) {
        const Remark *remark = &g_array_index(report->profile->remarks, Remark, i);
        if ((remark->level == REMARK_NOTE) == notes && (remark->topic & report->topic))
            g_ptr_array_add(texts, (void *)remark->text);
    }
    return texts;
}
