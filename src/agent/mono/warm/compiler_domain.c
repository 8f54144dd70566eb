#include "agent/mono/warm/compiler_domain.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/assembly.h>
#include <stdlib.h>

/* Mono's GSList. */
typedef struct Link {
    MonoAssembly *assembly;
    struct Link *next;
} Link;

enum {
    WORDS_SEARCHED = 64,
    /* In a MonoDomain, only the entry assembly lies between the list and the name. */
    WORDS_FROM_LIST_TO_NAME = 2,
};

static const WarmManifest *assemblies;
static Link **list;

static Link **find_list(MonoDomain *domain)
{
    void **words = (void **)domain;
    const char *name = mono_domain_get_friendly_name(domain);
    size_t at = WORDS_FROM_LIST_TO_NAME;
    while (at < WORDS_SEARCHED && words[at] != name)
        at++;
    Link **candidate = (Link **)(words + at - WORDS_FROM_LIST_TO_NAME);
    if (!name || at == WORDS_SEARCHED || *candidate)
        return NULL;
    /* Only an assembly that is in the list is found by its bare name. */
    Link corlib = {mono_image_get_assembly(mono_get_corlib())};
    *candidate = &corlib;
    MonoAssembly *found = mono_domain_assembly_open(domain, mono_image_get_name(mono_get_corlib()));
    *candidate = NULL;
    return found == corlib.assembly ? candidate : NULL;
}

static void fill_list(MonoProfiler *profiler)
{
    (void)profiler;
    MonoDomain *domain = mono_get_root_domain();
    if (!(list = find_list(domain)))
        return;
    for (size_t i = 0; i < assemblies->count; i++) {
        MonoAssembly *assembly = mono_domain_assembly_open(domain, assemblies->sources[i].path);
        Link *link = assembly ? malloc(sizeof *link) : NULL;
        if (link) {
            *link = (Link){assembly, *list};
            *list = link;
        }
    }
}

/* The list is emptied at the end, or Mono would close assemblies that it never counted as the
 * domain's. */
static void empty_list(MonoProfiler *profiler)
{
    (void)profiler;
    if (list)
        *list = NULL;
}

void compiler_domain_start(MonoProfilerHandle profiler, const WarmManifest *manifest)
{
    assemblies = manifest;
    mono_profiler_set_runtime_initialized_callback(profiler, fill_list);
    mono_profiler_set_runtime_shutdown_begin_callback(profiler, empty_list);
}
