/* A Mono profiler that logs every method as .NET's interpreter does under MONO_VERBOSE_METHOD=*:*,
 * with the two functions that the interpreter uses. Mono 6 takes no wildcard for a method's name.
 *
 *     mono --profile=verbose:FILE
 */
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/profiler.h>
#include <stdio.h>
#include <string.h>

void mono_profiler_init_verbose(const char *description);

static char *list_code(MonoMethod *method, const char *name)
{
    uint32_t size;
    MonoMethodHeader *header = *name == '(' ? NULL : mono_method_get_header(method);
    const mono_byte *code = header ? mono_method_header_get_code(header, &size, NULL) : NULL;
    return code ? mono_disasm_code(NULL, method, code, code + size) : NULL;
}

static void on_jit_done(MonoProfiler *file, MonoMethod *method, MonoJitInfo *code)
{
    char *name = mono_method_full_name(method, 1);
    char *listing = list_code(method, name);
    fprintf((FILE *)file, "Method %s, original code:\n%s\nRuntime method: %s %p\n", name,
            listing ? listing : "", name, (void *)code);
    fflush((FILE *)file);
    mono_free(listing);
    mono_free(name);
}

void mono_profiler_init_verbose(const char *description)
{
    FILE *file = fopen(description + strlen("verbose:"), "w");
    if (file)
        mono_profiler_set_jit_done_callback(mono_profiler_create((MonoProfiler *)file),
                                            on_jit_done);
}
