/* Writes the bytecode of the counter class. Memory outside the heap is reached through the JDK's
 * Unsafe, whose methods are native: they cannot call a probe in their turn, and the compilers make
 * plain loads and stores of them. */
#pragma once

#include "agent/jvmti/classes/constants.h"
#include "agent/jvmti/classes/opcodes.h"

enum {
    MOST_PENDING_JUMPS = 8
};

typedef struct {
    Buffer code;
    Constants *pool;
    MemberName unsafe; /* the static field that holds it */
    const char *unsafe_class;
    size_t pending_jumps[MOST_PENDING_JUMPS];
    size_t pending_count;
} Assembler;

typedef enum {
    OF_BYTE,
    OF_CHAR,
    OF_INT,
    OF_LONG,
    OF_LONG_RELEASE, /* a store that others see only after the stores before it */
} MemoryAccess;

#define EMIT(assembler, ...)             \
    buffer_add_bytes(&(assembler)->code, \
                     bytes_of((const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})))

void emit_int(Assembler *assembler, int16_t number);
void emit_long(Assembler *assembler, uint64_t number);
void emit_call(Assembler *assembler, uint8_t opcode, MemberName method);
void emit_unsafe(Assembler *assembler);

/* An access is emit_address, any code that adds to the address, and then emit_load; or the value
 * and emit_store. `base` is a long local. */
void emit_address(Assembler *assembler, uint8_t base, uint64_t offset);
void emit_load(Assembler *assembler, MemoryAccess access);
void emit_store(Assembler *assembler, MemoryAccess access);

/* A conditional jump to the place of the next emit_otherwise. */
void emit_unless(Assembler *assembler, uint8_t opcode);
void emit_otherwise(Assembler *assembler);
