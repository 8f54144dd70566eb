/* Reads a method's IL inside Mono's compiler. Nothing here fails loudly: Mono's usual functions for
 * tokens abort on one that names a missing assembly, which a valid program may have. */
#pragma once

#include "format/bytes.h"

#include <mono/metadata/class.h>
#include <mono/metadata/opcodes.h>
#include <stdbool.h>

typedef struct {
    MonoOpcodeEnum opcode;
    bool branches;
    /* What the operand names. For a member, `klass` is its class. Each may be NULL. */
    MonoClass *klass;
    MonoMethod *method;
    bool is_unresolved;
} Instruction;

typedef struct {
    MonoMethod *method;
    MonoMethodHeader *header; /* NULL if it has no IL */
    ByteCursor code;
} IlReader;

IlReader il_open(MonoMethod *method);
bool il_next(IlReader *reader, Instruction *instruction);
void il_close(IlReader *reader);

bool il_accesses_static(const Instruction *instruction);
bool il_calls(const Instruction *instruction);

/* A TypeDef, TypeRef or TypeSpec; or NULL. `context` may be NULL. */
MonoClass *il_class(MonoImage *image, uint32_t token, MonoGenericContext *context);
/* Calls `visit` with each type argument of an instance. */
void il_class_arguments(MonoClass *klass, void (*visit)(MonoType *, void *), void *data);
void il_method_arguments(MonoMethod *method, void (*visit)(MonoType *, void *), void *data);
