#include "agent/coreclr/pe_image.h"

enum {
    AT_HEADER = 0x3c,
    HEADER_MAGIC = 0x4550,
    AT_SECTION_COUNT = 6,
    AT_OPTIONAL_SIZE = 20,
    AT_OPTIONAL_HEADER = 24,
    MAGIC_OF_32_BITS = 0x10b,
    AT_IMAGE_SIZE = 80,
    AT_DIRECTORIES_32 = 120,
    AT_DIRECTORIES_64 = 136,
    DIRECTORY_SIZE = 8,
    SECTION_SIZE = 40,
    AT_SECTION_ADDRESS = 12,
    AT_SECTION_FILE_SIZE = 16,
    AT_SECTION_FILE_OFFSET = 20,
};

static uint16_t short_at(const PeImage *image, uintptr_t address)
{
    return (uint16_t)image->number_at(address);
}

static uintptr_t header_of(const PeImage *image)
{
    if (short_at(image, image->base) != PE_FIRST_BYTES)
        return 0;
    uintptr_t header = image->base + image->number_at(image->base + AT_HEADER);
    return image->number_at(header) == HEADER_MAGIC ? header : 0;
}

uint32_t pe_size(const PeImage *image)
{
    uintptr_t header = header_of(image);
    return header ? image->number_at(header + AT_IMAGE_SIZE) : 0;
}

/* Addresses in an image count as if its sections were spread out, as in a flat one they are not. */
static uintptr_t locate_in_flat(const PeImage *image, uint32_t address)
{
    uintptr_t header = header_of(image);
    if (!header)
        return 0;
    uintptr_t section = header + AT_OPTIONAL_HEADER + short_at(image, header + AT_OPTIONAL_SIZE);
    for (unsigned left = short_at(image, header + AT_SECTION_COUNT); left--;
         section += SECTION_SIZE) {
        uint32_t offset = address - image->number_at(section + AT_SECTION_ADDRESS);
        if (offset < image->number_at(section + AT_SECTION_FILE_SIZE))
            return image->base + image->number_at(section + AT_SECTION_FILE_OFFSET) + offset;
    }
    return 0;
}

uintptr_t pe_follow(const PeImage *image, uintptr_t place)
{
    uint32_t address = image->number_at(place);
    return !address ? 0 : image->is_flat ? locate_in_flat(image, address) : image->base + address;
}

uintptr_t pe_directory(const PeImage *image, PeDirectory directory)
{
    uintptr_t header = header_of(image);
    if (!header)
        return 0;
    bool has_32_bits = short_at(image, header + AT_OPTIONAL_HEADER) == MAGIC_OF_32_BITS;
    uintptr_t directories = header + (has_32_bits ? AT_DIRECTORIES_32 : AT_DIRECTORIES_64);
    return pe_follow(image, directories + (uintptr_t)directory * DIRECTORY_SIZE);
}
