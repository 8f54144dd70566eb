#include "aot/choice.h"

#include "aot/names.h"

typedef struct {
    const AotFilter *filter;
    AotChoice *choice;
    GPtrArray *names; /* by index; a match remembers a name by its address */
    guint8 *is_chosen;
} Chooser;

static gboolean judge(Chooser *chooser, const AotRecord *record, NameMatch *unwanted)
{
    NameMatch *wanted = chooser->filter->wanted[record->kind];
    char **name = (char **)&chooser->names->pdata[record->index];
    if (!*name && (wanted || unwanted))
        *name = aot_record_name(chooser->choice->profile, record);
    return name_match_accepts(wanted, *name) && !(unwanted && name_match_accepts(unwanted, *name));
}

static gboolean passes(Chooser *chooser, const AotRecord *record)
{
    return judge(chooser, record, chooser->filter->unwanted[record->kind]);
}

static void choose(Chooser *chooser, const AotRecord *record)
{
    if (!chooser->is_chosen[record->index])
        g_ptr_array_add(chooser->choice->records[record->kind], (void *)record);
    chooser->is_chosen[record->index] = TRUE;
}

static void choose_by_filter(Chooser *chooser)
{
    const AotFilter *filter = chooser->filter;
    const AotProfile *profile = chooser->choice->profile;
    guint64 matches = 0;
    for (size_t i = 0; i < profile->count; i++) {
        const AotRecord *method = profile->records[i];
        if (method->kind != AOT_METHOD)
            continue;
        const AotRecord *type = profile->records[method->owner];
        const AotRecord *image = profile->records[type->owner];
        if (!passes(chooser, image) || !passes(chooser, type) || !passes(chooser, method) ||
            matches++ < filter->skip_count ||
            matches > (guint64)filter->skip_count + filter->take_count)
            continue;
        choose(chooser, method);
        choose(chooser, type);
        choose(chooser, image);
    }
    /* A type that was asked for by name is shown even if it has no method. */
    for (size_t i = 0;
         filter->wanted[AOT_TYPE] && !filter->wanted[AOT_METHOD] && i < profile->count; i++) {
        if (profile->records[i]->kind == AOT_TYPE && judge(chooser, profile->records[i], NULL))
            choose(chooser, profile->records[i]);
    }
}

AotChoice *aot_choose(const AotProfile *profile, const AotFilter *filter)
{
    AotChoice *choice = g_new(AotChoice, 1);
    choice->profile = profile;
    gboolean filters = filter->skip_count > 0 || filter->take_count < G_MAXUINT;
    for (int kind = 0; kind < AOT_KIND_COUNT; kind++) {
        choice->records[kind] = g_ptr_array_new();
        filters |= filter->wanted[kind] || filter->unwanted[kind];
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(names, (int)profile->count);
    g_autofree guint8 *is_chosen = g_new0(guint8, profile->count + 1);
    Chooser chooser = {.filter = filter, .choice = choice, .names = names, .is_chosen = is_chosen};
    if (filters)
        choose_by_filter(&chooser);
    for (size_t i = 0; !filters && i < profile->count; i++)
        choose(&chooser, profile->records[i]);
    return choice;
}

void aot_choice_free(AotChoice *choice)
{
    for (int kind = 0; kind < AOT_KIND_COUNT; kind++)
        g_ptr_array_unref(choice->records[kind]);
    g_free(choice);
}
