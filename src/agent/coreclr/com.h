/* As much of COM as .NET's profiling API needs. An object is a pointer to a table of functions, and
 * a method is called by its place there. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Negative for a failure. */
typedef int32_t HResult;
typedef int32_t ComBool;
typedef uint16_t ComChar; /* UTF-16 */

#define COM_OK 0
#define COM_NO_INTERFACE ((HResult)0x80004002)
#define COM_FAILED ((HResult)0x80004005)
#define COM_NO_CLASS ((HResult)0x80040111)

typedef struct {
    uint32_t first;
    uint16_t second;
    uint16_t third;
    uint8_t rest[8];
} Guid;

typedef void (*ComFunction)(void);

typedef struct {
    const ComFunction *functions;
} ComObject;

enum {
    COM_QUERY_INTERFACE = 0,
    COM_ADD_REFERENCE = 1,
    COM_RELEASE = 2,
};

/* The function in a slot of `object`, given the types of its parameters after the object itself. */
#define COM_METHOD(object, slot, ...) \
    ((HResult(*)(ComObject *, __VA_ARGS__))(object)->functions[slot])

static inline bool guid_equals(const Guid *a, const Guid *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* NULL if the object lacks that interface. */
static inline ComObject *com_query(ComObject *object, const Guid *interface)
{
    ComObject *found = NULL;
    HResult result = COM_METHOD(object, COM_QUERY_INTERFACE, const Guid *,
                                ComObject **)(object, interface, &found);
    return result >= 0 ? found : NULL;
}

static inline void com_release(ComObject *object)
{
    if (object)
        ((uint32_t(*)(ComObject *))object->functions[COM_RELEASE])(object);
}
