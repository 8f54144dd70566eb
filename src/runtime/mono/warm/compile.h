/* Runs Mono's AOT compiler, the assembler and the linker for every image of a plan. */
#pragma once

#include "model/profile.h"
#include "runtime/mono/warm/plan.h"
#include "warm/folder.h"

typedef struct {
    const Program *program;
    const WarmFolder *folder;
    Profile *remarks;
    gboolean orders;
    guint jobs;
    void (*tell)(const char *format, ...) G_GNUC_PRINTF(1, 2); /* from any thread */
} Compilation;

gboolean compile_check_tools(GError **error);
/* An image that cannot be made gets a failure in its result. Only a full disk fails them all. */
gboolean compile_images(const Compilation *compilation, GPtrArray *images, GError **error);
char *compile_image_path(const WarmFolder *folder, const PlannedImage *image);
