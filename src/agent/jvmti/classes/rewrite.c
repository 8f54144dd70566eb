#include "agent/jvmti/classes/rewrite.h"

#include "agent/jvmti/classes/code_attributes.h"

#include <stdlib.h>

/* Writes the Code attribute from its length on, or nothing if there is no probe to add. */
static CodeOutcome put_code(ClassDraft *draft, const ClassFile *file, ClassMethod *method)
{
    ProbedCode code = {.draft = draft};
    if (!method_plan_make(&code.plan, file, method)) {
        code.outcome = CODE_MALFORMED;
    } else if (code.plan.probes) {
        buffer_add(&draft->out, 0, 4);
        size_t start = draft->out.size;
        probed_code_write(&code);
        if (code.outcome == CODE_WRITTEN)
            code_attributes_write(&code);
        buffer_set(&draft->out, start - 4, draft->out.size - start, 4);
    }
    method->probes = code.plan.probes;
    free(code.plan.places);
    return draft->pool.next > MOST_CONSTANTS ? CODE_TOO_LARGE : code.outcome;
}

static void go_back(ClassDraft *draft, const ClassDraft *before)
{
    draft->out.size = before->out.size;
    draft->pool.entries.size = before->pool.entries.size;
    draft->pool.next = before->pool.next;
    memcpy(draft->probe_constants, before->probe_constants, sizeof draft->probe_constants);
}

/* Returns whether it wrote the method. If not all probes fit, those of calls are given up first. */
static bool put_method(ClassDraft *draft, const ClassFile *file, ClassMethod *method)
{
    const ClassDraft before = *draft;
    while (method->probes) {
        CodeOutcome outcome = put_code(draft, file, method);
        if (outcome == CODE_WRITTEN)
            break;
        go_back(draft, &before);
        unsigned of_calls = method->probes & (PROBES_COUNT | PROBES_TIME);
        method->refused_probes |= of_calls ? of_calls : method->probes;
        method->probes &= ~method->refused_probes;
        method->is_too_large = outcome == CODE_TOO_LARGE;
    }
    return draft->out.size > before.out.size;
}

static void copy_up_to(ByteCursor *in, const uint8_t *place, Buffer *out)
{
    buffer_add_bytes(out, take_bytes(in, (size_t)(place - in->next)));
}

/* The pool comes first in the file, but is known last. */
static void assemble(const ClassFile *file, const ClassDraft *draft, Buffer *out)
{
    ByteCursor head = file->whole;
    copy_up_to(&head, file->constants_end, out);
    buffer_set(out, CONSTANT_COUNT_OFFSET, draft->pool.next, 2);
    buffer_add_bytes(out, buffer_contents(&draft->pool.entries));
    buffer_add_bytes(out, buffer_contents(&draft->out));
}

bool rewrite_class(ClassFile *file, Buffer *out)
{
    ClassDraft draft = {.pool = {.first = file->constant_count, .next = file->constant_count}};
    ByteCursor rest = bytes_from(file->whole, (size_t)(file->constants_end - file->whole.next));
    bool has_changed = false;
    for (uint32_t i = 0; i < file->method_count; i++) {
        ClassMethod *method = &file->methods[i];
        if (!method->probes || !method->code_attribute.next)
            continue;
        copy_up_to(&rest, method->code_attribute.next - 4, &draft.out);
        if (put_method(&draft, file, method)) {
            take_bytes(&rest, 4 + bytes_left(method->code_attribute));
            has_changed = true;
        }
    }
    if (has_changed) {
        buffer_add_bytes(&draft.out, rest);
        assemble(file, &draft, out);
    }
    bool has_failed = draft.out.has_failed || draft.pool.entries.has_failed || out->has_failed;
    for (uint32_t i = 0; has_failed && i < file->method_count; i++)
        file->methods[i].refused_probes |= file->methods[i].probes;
    free(draft.out.bytes);
    free(draft.pool.entries.bytes);
    return has_changed && !has_failed;
}
