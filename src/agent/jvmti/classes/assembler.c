#include "agent/jvmti/classes/assembler.h"

#include <assert.h>

#if defined(__x86_64__)
#define RELEASING_STORE "putLong" /* the processor keeps stores in order */
#else
#define RELEASING_STORE "putLongVolatile"
#endif

#define ACCESSORS(name, store, type)                                                      \
    {                                                                                     \
        "get" name, "(Ljava/lang/Object;J)" type, store, "(Ljava/lang/Object;J" type ")V" \
    }

static const struct {
    const char *load;
    const char *load_descriptor;
    const char *store;
    const char *store_descriptor;
} accessors[] = {
    [OF_BYTE] = ACCESSORS("Byte", "putByte", "B"),
    [OF_CHAR] = ACCESSORS("Char", "putChar", "C"),
    [OF_INT] = ACCESSORS("Int", "putInt", "I"),
    [OF_LONG] = ACCESSORS("Long", "putLong", "J"),
    [OF_LONG_RELEASE] = ACCESSORS("Long", RELEASING_STORE, "J"),
};

static void emit_with(Assembler *assembler, uint8_t opcode, uint32_t operand)
{
    buffer_add(&assembler->code, opcode, 1);
    buffer_add(&assembler->code, operand, 2);
}

void emit_int(Assembler *assembler, int16_t number)
{
    emit_with(assembler, OP_SIPUSH, (uint16_t)number);
}

void emit_long(Assembler *assembler, uint64_t number)
{
    emit_with(assembler, OP_LDC2_W, constants_add_long(assembler->pool, number));
}

void emit_call(Assembler *assembler, uint8_t opcode, MemberName method)
{
    emit_with(assembler, opcode, constants_add_member(assembler->pool, CONSTANT_METHOD, method));
}

void emit_unsafe(Assembler *assembler)
{
    emit_with(assembler, OP_GETSTATIC,
              constants_add_member(assembler->pool, CONSTANT_FIELD, assembler->unsafe));
}

void emit_address(Assembler *assembler, uint8_t base, uint64_t offset)
{
    emit_unsafe(assembler);
    EMIT(assembler, OP_ACONST_NULL, OP_LLOAD, base);
    if (offset) {
        emit_long(assembler, offset);
        EMIT(assembler, OP_LADD);
    }
}

void emit_load(Assembler *assembler, MemoryAccess access)
{
    emit_call(assembler, OP_INVOKEVIRTUAL,
              (MemberName){assembler->unsafe_class, accessors[access].load,
                           accessors[access].load_descriptor});
}

void emit_store(Assembler *assembler, MemoryAccess access)
{
    emit_call(assembler, OP_INVOKEVIRTUAL,
              (MemberName){assembler->unsafe_class, accessors[access].store,
                           accessors[access].store_descriptor});
}

void emit_unless(Assembler *assembler, uint8_t opcode)
{
    assert(assembler->pending_count < MOST_PENDING_JUMPS);
    assembler->pending_jumps[assembler->pending_count++] = assembler->code.size;
    emit_with(assembler, opcode, 0);
}

void emit_otherwise(Assembler *assembler)
{
    while (assembler->pending_count > 0) {
        size_t jump = assembler->pending_jumps[--assembler->pending_count];
        buffer_set(&assembler->code, jump + 1, assembler->code.size - jump, 2);
    }
}
