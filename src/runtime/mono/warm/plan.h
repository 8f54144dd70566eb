/* Decides which image each method goes into. */
#pragma once

#include "clr/assembly_set.h"
#include "read/aot/identities.h"
#include "runtime/mono/warm/outcome.h"
#include "runtime/mono/warm/program.h"
#include "warm/warm.h"

/* A block is the code of one method in an image. These keys are what both a method's identity and
 * the compiler's output can give. */
char *block_key_of_row(guint32 row);
char *block_key_of_instance(const char *name, gsize length);

typedef struct {
    Assembly *assembly;
    gboolean is_framework;
    AotProfile profile;   /* what the compiler is told */
    GHashTable *ranks;    /* a block's key -> its place in the order of first use, from 1 */
    GHashTable *spanning; /* the keys of the instances that need another assembly */
    GHashTable *compiled; /* the key of each block that came out -> why it may yet be JITted */
    GPtrArray *needed;    /* the paths of the other assemblies that its code was made from */
    ImageResult result;
    gboolean is_gated; /* see format/warm/gates.h */
} PlannedImage;

typedef struct Plan Plan;

/* `is_exact` says that the methods are of these very builds, and not of any with their names. */
Plan *plan_new(const Program *program, AssemblySet *assemblies, Scope scope, gboolean is_exact);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Add methods in order of first use. Returns why this one cannot be precompiled, or JITTED_NEVER.
 */
JitReason plan_add(Plan *plan, const MethodIdentity *method);
/* Returns each PlannedImage *, in order of first use. */
GPtrArray *plan_images(const Plan *plan);
/* Says why a method was JITted all the same. The images must have been made. */
JitReason plan_explain(Plan *plan, const MethodIdentity *method);
