/* Reads a library's .eh_frame and .eh_frame_hdr, to say where a function has put its caller's
 * registers. The bytes need not be sound, and may change meanwhile: nothing outside them is read.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* By their numbers in DWARF. */
enum {
#if defined(__aarch64__)
    REGISTER_BX = 19,
    REGISTER_FP = 29,
    REGISTER_RETURN = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
#else
    REGISTER_BX = 3,
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_RETURN = 16,
    REGISTER_PC = 16,
#endif
    /* Not registers, but a Place may start from them. The CFA is the caller's stack pointer. */
    BASE_CFA = 254,
    BASE_ZERO = 255,
};

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uintptr_t address; /* where the library has them, since `bytes` may be a copy */
} UnwindSection;

typedef struct {
    UnwindSection index;  /* .eh_frame_hdr */
    UnwindSection frames; /* .eh_frame, and whatever follows it */
} UnwindTable;

typedef enum {
    PLACE_UNCHANGED,
    PLACE_UNDEFINED,
    PLACE_UNSUPPORTED,
    PLACE_COMPUTED, /* base + offset */
    PLACE_LOADED,   /* the word at base + offset, plus the addend */
} PlaceKind;

/* Where a value is. This form covers every expression that compilers, linkers and the usual
 * hand-written assembly put in a table. */
typedef struct {
    uint8_t kind;
    uint8_t base;
    int16_t addend;
    int32_t offset;
} Place;

typedef enum {
    RULE_NONE, /* the table does not cover the address, or is damaged */
    RULE_CALL,
    RULE_SIGNAL, /* the code that a signal handler returns to */
} RuleKind;

typedef struct {
    Place cfa;
    Place return_address;
    Place fp;
    Place bx;
    RuleKind kind;
} FrameRule;

/* The address of .eh_frame, or 0. */
uintptr_t frame_rule_locate_frames(UnwindSection index);
FrameRule frame_rule_find(const UnwindTable *table, uintptr_t address);
