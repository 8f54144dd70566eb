#include "agent/coreclr/calls/precompiled.h"

#include "agent/coreclr/calls/choice.h"

enum {
    /* The runtime has checked the image, so this only keeps a cursor's arithmetic in range. */
    LARGEST_IMAGE = INT32_MAX,
    PE_32 = 0x10b,
    DIRECTORY_OF_CLI_HEADER = 14,
    SECTION_SIZE = 40,
    READY_TO_RUN_MAGIC = 0x00525452,
    READY_TO_RUN_IN_COMPOSITE = 0x20,
};

static bool refuses_all;

/* `header` is the PE header. */
static ByteCursor at_address(const ModuleFacts *facts, ByteCursor header, uint32_t address)
{
    ByteCursor image = bytes_of(facts->image, LARGEST_IMAGE);
    if (!address || !facts->is_laid_out_as_file)
        return address ? bytes_from(image, address) : (ByteCursor){0};
    ByteCursor sections = bytes_from(header, 24 + (uint64_t)peek_le(header, 20, 2));
    for (uint32_t left = peek_le(header, 6, 2); left > 0; left--) {
        ByteCursor section = take_bytes(&sections, SECTION_SIZE);
        uint32_t offset = address - peek_le(section, 12, 4);
        if (offset < peek_le(section, 16, 4))
            return bytes_from(image, (uint64_t)peek_le(section, 20, 4) + offset);
    }
    return (ByteCursor){0};
}

/* The assemblies of a composite image may be inlined in each other. */
static bool is_in_composite(const ModuleFacts *facts)
{
    if (!facts->image)
        return false;
    ByteCursor image = bytes_of(facts->image, LARGEST_IMAGE);
    ByteCursor header = bytes_from(image, peek_le(image, 0x3c, 4));
    uint32_t directories = 24 + (peek_le(header, 24, 2) == PE_32 ? 96 : 112);
    ByteCursor cli =
        at_address(facts, header, peek_le(header, directories + 8 * DIRECTORY_OF_CLI_HEADER, 4));
    ByteCursor native = at_address(facts, header, peek_le(cli, 64, 4));
    return peek_le(native, 0, 4) == READY_TO_RUN_MAGIC &&
           (peek_le(native, 8, 4) & READY_TO_RUN_IN_COMPOSITE);
}

/* An application's assembly may have any other inlined in it, if it was built with --inputbubble,
 * and its header does not tell. Of the framework's, only the core library is inlined elsewhere. */
static bool may_hide_calls(const Target *target)
{
    return target->has_chosen_methods ||
           !assembly_is_of_framework(text_string(&target->facts.assembly));
}

void precompiled_note(const Target *target)
{
    refuses_all |=
        may_hide_calls(target) &&
        (assembly_is_core(text_string(&target->facts.assembly)) || is_in_composite(&target->facts));
}

bool precompiled_is_usable(const Target *target)
{
    return !refuses_all && !(target && may_hide_calls(target));
}
