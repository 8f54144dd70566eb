/* The constants that are added at the end of a class's pool. Each function returns an index, and
 * adds nothing if it has added the same before. */
#pragma once

#include "agent/jvmti/classes/buffer.h"
#include "agent/jvmti/classes/class_file.h"

enum {
    MOST_CONSTANTS = 65535
};

typedef struct {
    Buffer entries;
    uint32_t first; /* the index of the first entry */
    uint32_t next;  /* past MOST_CONSTANTS, the pool cannot be written */
} Constants;

typedef struct {
    const char *owner;
    const char *name;
    const char *descriptor;
} MemberName;

uint32_t constants_add_text(Constants *pool, const char *text);
uint32_t constants_add_class(Constants *pool, ByteCursor name);
/* `tag` is CONSTANT_FIELD or CONSTANT_METHOD. */
uint32_t constants_add_member(Constants *pool, ConstantTag tag, MemberName member);
uint32_t constants_add_integer(Constants *pool, uint32_t number);
uint32_t constants_add_long(Constants *pool, uint64_t number);
