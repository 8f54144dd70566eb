#include "agent/mono/warm/compiler_notes.h"

#include "agent/mono/warm/fidelity.h"
#include "agent/mono/warm/il.h"
#include "agent/mono/warm/needs.h"

#include <limits.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/tokentype.h>
#include <stdio.h>
#include <string.h>

static FILE *notes;
static const char *own_path;
static MonoImage *own_image;

static struct {
    MonoMethod *method;
    WarmNeeds needs; /* of what it may have inlined */
    bool needs_jit;
} being_compiled;

static void write_note(WarmNote note, const char *text)
{
    fwrite(&note, sizeof note, 1, notes);
    fwrite(text, 1, note.text_size, notes);
}

static void note_assembly(MonoImage *image)
{
    char text[WARM_MVID_SIZE + PATH_MAX] = {0};
    snprintf(text, WARM_MVID_SIZE, "%s", mono_image_get_guid(image));
    snprintf(text + WARM_MVID_SIZE, PATH_MAX, "%s", mono_image_get_filename(image));
    write_note((WarmNote){.kind = WARM_NOTE_ASSEMBLY,
                          .text_size = WARM_MVID_SIZE + strlen(text + WARM_MVID_SIZE)},
               text);
}

static MonoImage *image_of(MonoMethod *method)
{
    return mono_class_get_image(mono_method_get_class(method));
}

/* The image is looked up late, since the compiler must be the first to open it. */
static bool find_own_image(void)
{
    if (!own_image && (own_image = mono_image_open(own_path, NULL)))
        needs_start(own_image, note_assembly);
    return own_image != NULL;
}

static void on_compiling(MonoProfiler *profiler, MonoMethod *method)
{
    (void)profiler;
    being_compiled.method = find_own_image() ? method : NULL;
    being_compiled.needs = 0;
    being_compiled.needs_jit = false;
}

/* Mono asks this last before it inlines, and inlines no method that a profiler wants events of.
 * This kind of event needs no code. It also asks about the method that it compiles. */
static MonoProfilerCallInstrumentationFlags on_inlining(MonoProfiler *profiler, MonoMethod *callee)
{
    (void)profiler;
    MonoMethod *caller = being_compiled.method;
    if (!caller || callee == caller)
        return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
    CallVerdict verdict = fidelity_judge_call(caller, callee);
    being_compiled.needs |= needs_of_method(callee);
    being_compiled.needs_jit |= verdict == CALL_NEEDS_JIT;
    return verdict == CALL_MAY_BE_INLINED ? MONO_PROFILER_CALL_INSTRUMENTATION_NONE
                                          : MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE;
}

/* `data` is the method as it was compiled, and so as its code is named. */
static void on_code(MonoProfiler *profiler, const mono_byte *code, uint64_t size,
                    MonoProfilerCodeBufferType type, const void *data)
{
    (void)profiler;
    (void)code;
    (void)size;
    if (type != MONO_PROFILER_CODE_BUFFER_METHOD || !being_compiled.method)
        return;
    MonoMethod *method = (MonoMethod *)data;
    bool needs_jit = being_compiled.needs_jit || fidelity_needs_jit(method);
    char *name = mono_method_full_name(method, true);
    uint32_t token = image_of(method) == own_image ? mono_method_get_token(method) : 0;
    write_note((WarmNote){.needs = being_compiled.needs | needs_of_method(method),
                          .kind = needs_jit ? WARM_NOTE_JIT_ONLY : WARM_NOTE_METHOD,
                          .row = mono_metadata_token_index(token),
                          .text_size = strlen(name)},
               name);
    mono_free(name);
    being_compiled.method = NULL;
}

static void finish(MonoProfiler *profiler)
{
    (void)profiler;
    if (!find_own_image())
        return;
    uint32_t rows = (uint32_t)mono_image_get_table_rows(own_image, MONO_TABLE_TYPEDEF);
    for (uint32_t row = 1; row <= rows; row++) {
        WarmNeeds needs = needs_of_class(il_class(own_image, MONO_TOKEN_TYPE_DEF | row, NULL));
        if (needs)
            write_note((WarmNote){.needs = needs, .kind = WARM_NOTE_CLASS, .row = row}, "");
    }
    if (!ferror(notes))
        write_note((WarmNote){.kind = WARM_NOTE_END}, "");
    fflush(notes);
}

void compiler_notes_start(const char *path)
{
    if (!path || !(notes = fopen(WARM_TASK_NOTES, "we")))
        return;
    own_path = path;
    MonoProfilerHandle profiler = mono_profiler_create(NULL);
    mono_profiler_set_jit_begin_callback(profiler, on_compiling);
    mono_profiler_set_call_instrumentation_filter_callback(profiler, on_inlining);
    mono_profiler_set_jit_code_buffer_callback(profiler, on_code);
    mono_profiler_set_runtime_shutdown_begin_callback(profiler, finish);
}
