/* What `jitwick record` and the agent for .NET agree on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DOTNET_AGENT "libjitwick-coreclr.so"
#define DOTNET_HANDOVER_VARIABLE "JITWICK_RECORD_DOTNET"

/* The agent's class ids differ in their first number, whose low bits say what it is loaded as. */
#define DOTNET_CLASS_FORMAT "{%08X-6963-4B00-8000-636F7265636C}"
enum {
    DOTNET_CLASS = 0x6A697400,
    DOTNET_CLASS_IS_MAIN = 1,
    DOTNET_CLASS_IS_FOR_ATTACH = 2,
};

/* The agent's answers to an attach, beside success. The runtime passes on any HRESULT. */
#define DOTNET_ATTACH_PASSED_ON ((int32_t)0xA6A60001) /* to the profiler of an earlier attach */
#define DOTNET_ATTACH_BUSY ((int32_t)0xA6A60002)
#define DOTNET_ATTACH_FAILED ((int32_t)0xA6A60003)
#define DOTNET_ATTACH_UNABLE ((int32_t)0xA6A60005) /* to give all the events */
#define DOTNET_ATTACH_NEEDS_MAIN_PROFILER ((int32_t)0xA6A60004)

/* A second way to the runtime's diagnostic server, for when it could not make its own socket. The
 * runtime keeps trying to connect to this path, which means another file in each process, and
 * nothing until the agent puts a socket there. */
#define DOTNET_SPARE_PORT_FD 511
#define DOTNET_SPARE_PORT "/proc/self/fd/511,connect,nosuspend"

#if defined(__x86_64__)
#define DOTNET_AGENT_WALKS_STACKS true
#else
#define DOTNET_AGENT_WALKS_STACKS false
#endif

#define DOTNET_RATE_SETTING "EventPipeThreadSamplingRate"
/* 20 ms, in hexadecimal: each sample stops every thread, which costs far more than a signal does.
 * The zeros tell it from a value that the user chose. */
#define DOTNET_USUAL_INTERVAL "000014"

typedef struct {
    uint64_t run;
    uint32_t settings;   /* as in format/nettrace/stream.h; 0 asks only for a sign that .NET ran */
    bool forbids_stream; /* the options ask for what EventPipe cannot do */
    const char *folder;
} DotnetHandover;

#define DOTNET_HANDOVER_FORMAT "%llx,%x,%x,%s"

/* The folder points into `text`, which may be NULL. */
bool dotnet_handover_parse(const char *text, DotnetHandover *handover);

/* What an attach gives the agent: a key of 8 bytes, then two texts, each with its NUL. */
typedef struct {
    uint64_t key; /* as in format/nettrace/spool_name.h */
    const char *handover;
    const char *options;
} DotnetAttachment;

/* The texts point into `data`. */
bool dotnet_attachment_parse(const char *data, size_t size, DotnetAttachment *attachment);

/* The value of the runtime's setting `name`, under its new prefix or else its old one; or NULL. */
const char *dotnet_setting(char *const *environment, const char *name);
/* Whether that is a number, and `is_on` says whether it is not 0. */
bool dotnet_setting_is(char *const *environment, const char *name, bool is_on);
/* Whether the environment leaves the runtime its diagnostic server. */
bool dotnet_has_server(char *const *environment);
