/* The headers of a PE file in memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PE_FIRST_BYTES = 0x5a4d
};

typedef enum {
    PE_EXPORTS = 0,
    PE_CLR_HEADER = 14,
} PeDirectory;

typedef struct {
    uintptr_t base;
    bool is_flat; /* laid out as its file is */
    /* Reads 4 bytes. Only the caller knows whether they are sure to be there. */
    uint32_t (*number_at)(uintptr_t address);
} PeImage;

/* Each gives 0 if there is no such thing, or this is no PE file. */
uint32_t pe_size(const PeImage *image);
uintptr_t pe_directory(const PeImage *image, PeDirectory directory);
/* What the relative address that is stored at `place` points to. */
uintptr_t pe_follow(const PeImage *image, uintptr_t place);
