/* Reduces a DWARF expression to a Place, once for an address and not at every walk. */
#pragma once

#include "agent/core/unwind/frame_rule.h"
#include "format/bytes.h"

/* Signed numbers are kept in two's complement, so that arithmetic on them wraps. */
static inline uint64_t take_signed_le(ByteCursor *in, size_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (take_wide_le(in, width) ^ sign) - sign;
}

/* PLACE_UNSUPPORTED if the numbers do not fit. */
Place place_at(PlaceKind kind, uint64_t base, uint64_t offset);
/* The word that `address` points at. */
Place place_load(Place address);
/* The value that the expression has when the code is at `pc`. */
Place expression_reduce(ByteCursor expression, uintptr_t pc, bool starts_with_cfa);
