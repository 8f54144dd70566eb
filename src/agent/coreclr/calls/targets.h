/* The modules whose methods get probes, and the making of each method's new body. It is all under
 * one lock, whose holder may call the runtime. */
#pragma once

#include "agent/coreclr/calls/probes.h"

typedef enum {
    SITE_UNSEEN,
    SITE_LEFT_ALONE,
    SITE_CHOSEN,
    SITE_REWRITTEN,
    SITE_MAPPED, /* and the runtime knows where its instructions went */
} SiteState;

/* One method of a target. */
typedef struct {
    uint32_t index; /* for its probes */
    uint8_t state;  /* a SiteState */
    uint8_t layout; /* a ProbeLayout, once it is rewritten */
    ByteCursor original;
    void *body; /* the new one, if the runtime has only borrowed it; freed with the module */
} Site;

typedef struct Target {
    ClrModule module;
    Metadata *metadata;
    ModuleFacts facts;
    uint32_t image;
    uint32_t probe_signature;
    uint32_t row_count;
    Site *sites; /* by row, from 1 */
    bool has_chosen_methods;
    struct Target *next_unloaded;
} Target;

void targets_start(bool times_calls);
void targets_lock(void);
void targets_unlock(void);

/* Chooses the methods of a module, and lists those that can have no probes. NULL if it is there
 * already, or is of no interest. With `is_rewritable` false, all that are wanted are listed. */
Target *targets_add(ClrModule module, bool (*is_rewritable)(const ModuleFacts *));
Target *targets_find(ClrModule module);
void targets_remove(ClrModule module);
void targets_remove_all(void);

/* NULL if the method is left alone. The site lasts until the next call, since a module that is made
 * at run time can grow. */
Site *target_site(Target *target, uint32_t token);
/* Makes the method's new body. On failure it gives up on the method. Call il_free in any case. */
bool target_rewrite(Target *target, uint32_t token, RewrittenBody *result);
/* Leaves a method alone from now on, and lists it as inexact. */
void target_give_up(Target *target, uint32_t token);
