#include "agent/coreclr/events/tiers.h"

#include "agent/core/unwind/stack_bounds.h"
#include "agent/coreclr/names/metadata.h"
#include "agent/coreclr/stacks/peek.h"

enum {
    NEWEST_KNOWN_RUNTIME = 10,
    FARTHEST_REQUEST = 16 << 10,
    VERSION_IS_LATER = 1,
    VERSION_IS_FIRST = 2,

    IMPORT_GET_ATTRIBUTE = 60,
    TOKEN_OF_ASSEMBLY = 0x20000001,
    METHOD_FORBIDS_OPTIMIZING = 0x40,
};

struct CompileRequest {
    uintptr_t virtual_functions;
    ClrFunction function;
    uint32_t version_kind;
    uintptr_t version; /* the function again, or else a CodeVersion */
    uint32_t options[5];
    uint8_t is_for_multicore;
    uint8_t profiler_may_have_changed_it;
    uint8_t has_code;
    uint8_t tiering_was_off;
    uint8_t counts_calls;
    uint8_t fell_back_to_minimal;
    uint8_t went_on_to_full;
};

/* NativeCodeVersionNode. */
typedef struct {
    uintptr_t code;
    ClrFunction function;
    uintptr_t rejit;
    uintptr_t next;
    uint32_t id;
    uint32_t tier;
} CodeVersion;

static bool read_version(const CompileRequest *request, CodeVersion *version)
{
    return peek(request->version, version, sizeof *version) &&
           version->function == request->function;
}

/* What an earlier compile left on the stack has code already. */
bool tiers_is_request(const CompileRequest *request, ClrFunction function)
{
    if (request->function != function || request->has_code || request->counts_calls)
        return false;
    uint32_t bits = (uint32_t)request->is_for_multicore | request->profiler_may_have_changed_it |
                    request->tiering_was_off;
    for (size_t i = 0; i < sizeof request->options / sizeof *request->options; i++)
        bits |= request->options[i];
    CodeVersion version;
    return bits <= 3 && request->virtual_functions > UINT16_MAX &&
           (request->version_kind == VERSION_IS_FIRST
                ? request->version == function
                : request->version_kind == VERSION_IS_LATER && read_version(request, &version));
}

const CompileRequest *tiers_find_request(ClrFunction function)
{
    uintptr_t start = (uintptr_t)__builtin_frame_address(0);
    uintptr_t top = clr.major_version <= NEWEST_KNOWN_RUNTIME ? stack_bounds_from(start).high : 0;
    for (uintptr_t at = start; at + sizeof(CompileRequest) <= top && at - start < FARTHEST_REQUEST;
         at += sizeof at) {
        if (tiers_is_request((const CompileRequest *)at, function))
            return (const CompileRequest *)at;
    }
    return NULL;
}

/* In both forms of the attribute, its first byte turns debugging on, and its second turns
 * optimising off. */
static bool is_debug_build(Metadata *metadata)
{
    const uint8_t *value = NULL;
    uint32_t size = 0;
    return COM_METHOD(metadata, IMPORT_GET_ATTRIBUTE, uint32_t, const ComChar *, const uint8_t **,
                      uint32_t *)(metadata, TOKEN_OF_ASSEMBLY,
                                  u"System.Diagnostics.DebuggableAttribute", &value,
                                  &size) == COM_OK &&
           size >= 4 && (value[2] & 1) && value[3];
}

static CompileTier tier_outside_tiering(ClrFunction function)
{
    MethodDefinition method = definition_of(function);
    Metadata *metadata = method.module ? metadata_having(method.module, method.token) : NULL;
    MethodFacts facts;
    bool is_plain =
        metadata && metadata_method(metadata, method.token, &facts, NULL) &&
        ((facts.implementation & METHOD_FORBIDS_OPTIMIZING) || is_debug_build(metadata));
    return is_plain ? TIER_MINIMAL : TIER_FULL;
}

CompileResult tiers_result_of(const CompileRequest *request)
{
    static const CompileTier tiers[] = {TIER_0,    TIER_1,         TIER_1_OSR,
                                        TIER_FULL, TIER_0_COUNTED, TIER_1_COUNTED};
    CodeVersion version = {0};
    bool is_later = request->version_kind == VERSION_IS_LATER && read_version(request, &version);
    CompileTier tier =
        request->fell_back_to_minimal ? TIER_MINIMAL
        : request->went_on_to_full    ? TIER_FULL
        : is_later
            ? (version.tier < sizeof tiers / sizeof *tiers ? tiers[version.tier] : TIER_UNKNOWN)
        : request->counts_calls ? TIER_0
                                : tier_outside_tiering(request->function);
    return (CompileResult){tier, version.code};
}
