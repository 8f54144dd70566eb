/* Decides which image each method goes into. */
#pragma once

#include "model/aot_identities.h"
#include "model/warm_result.h"
#include "read/assembly_set.h"
#include "warm/program.h"

typedef enum {
    /* The whole of the program's own assemblies, and of any whose installed image is replaced, so
     * that no other path through the program gets slower. */
    SCOPE_AUTO,
    SCOPE_USED,
    SCOPE_ALL,
} Scope;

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
    gboolean is_gated; /* see format/warm_gates.h */
} PlannedImage;

typedef struct Plan Plan;

/* `is_exact` says that the methods are of these very builds, and not of any with their names. */
Plan *plan_new(const Program *program, AssemblySet *assemblies, Scope scope, gboolean is_exact);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* In order of first use. Returns why it cannot be precompiled, or JITTED_NEVER. */
JitReason plan_add(Plan *plan, const MethodIdentity *method);
/* Of PlannedImage *, in order of first use. */
GPtrArray *plan_images(const Plan *plan);
/* Once the images are made: why a method was JITted all the same. */
JitReason plan_explain(Plan *plan, const MethodIdentity *method);
