/* Where a frame of managed code keeps its return address, at each of its instructions. */
#pragma once

#include "agent/coreclr/stacks/code.h"

#include <stddef.h>

enum {
    FP_IS_UNSAVED = UINT32_MAX,
    /* Enough for the longest epilog. */
    FRAME_SHAPE_CODE_BYTES = 32,
    FRAME_SHAPE_INFO_BYTES = 4 + 2 * 255,
};

/* The offsets are from rsp, or else from rbp. */
typedef struct {
    uint32_t return_offset;
    uint32_t fp_offset;
    bool is_by_fp;
} FrameShape;

/* At `pc` in `code`, from a copy of its UNWIND_INFO. For an interrupted frame, `instructions` is a
 * copy of those at `pc`; for one that is in a call, NULL. A funclet's frame is taken for that of
 * its method, so it leads to that method's caller. False if the information is malformed. */
bool frame_shape_at(const ManagedCode *code, uintptr_t pc, const uint8_t *info, size_t info_size,
                    const uint8_t instructions[FRAME_SHAPE_CODE_BYTES], FrameShape *shape);
