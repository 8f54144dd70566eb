#include "agent/mono/aot/delivery.h"

#include "agent/core/os/descriptor.h"
#include "agent/core/os/message.h"
#include "agent/core/os/output_file.h"
#include "agent/core/os/quiet_write.h"
#include "agent/mono/reflection.h"
#include "format/aot/profile.h"

#include <errno.h>
#include <limits.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/attrdefs.h>
#include <mono/metadata/debug-helpers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECEIVER_SIGNATURE "void(byte&,int,string)"

/* These return the reason for a failure. */
static const char *write_to(int fd, const EncodedProfile *profile)
{
    return fd >= 0 && quiet_write(fd, profile->bytes, profile->size) ? NULL : strerror(errno);
}

static const char *write_to_command(const char *command, const EncodedProfile *profile)
{
    descriptors_fill_standard();
    FILE *pipe = popen(command, "we");
    descriptors_free_standard();
    const char *failure = write_to(pipe ? fileno(pipe) : -1, profile);
    /* pclose gives -1 if the program has reaped our child, and that is no failure. */
    return pipe && pclose(pipe) > 0 ? "the command failed" : failure;
}

static const char *write_to_output(const char *output, const EncodedProfile *profile)
{
    if (*output == '|')
        return write_to_command(output + 1, profile);
    if (*output != '#')
        return output_file_write(output, profile->bytes, profile->size);
    char *end;
    long fd = strtol(output + 1, &end, 10);
    return *end || end == output + 1 ? "that is no descriptor" : write_to((int)fd, profile);
}

static bool starts_as_profile(const char *start)
{
    return strncmp(start, AOT_MAGIC, strlen(AOT_MAGIC)) == 0;
}

void deliver_to_output(const EncodedProfile *profile, const char *output)
{
    char beside[PATH_MAX + 16];
    if (!output_file_may_replace(output, starts_as_profile)) {
        agent_say("%s is not an AOT profile, so it is left as it is", output);
        snprintf(beside, sizeof beside, "%s.%d", output, (int)getpid());
        output = beside;
    }
    const char *failure = write_to_output(output, profile);
    if (failure)
        agent_say("cannot write the AOT profile to %s: %s", output, failure);
    else
        agent_say("AOT profile written to %s: %s", output, profile->summary);
}

static bool can_receive(MonoMethod *method)
{
    char *signature = reflect_signature(method, "");
    char *full_name = mono_method_full_name(method, false);
    /* Invoking a method that still has type parameters aborts. */
    bool fits = signature && strcmp(signature, RECEIVER_SIGNATURE) == 0 &&
                (mono_method_get_flags(method, NULL) & MONO_METHOD_ATTR_STATIC) &&
                !strchr(full_name, '<');
    mono_free(signature);
    mono_free(full_name);
    return fits;
}

typedef struct {
    MonoMethodDesc *description;
    MonoMethod *method;
} Search;

static void search_assembly(void *assembly, void *data)
{
    Search *search = data;
    MonoImage *image = mono_assembly_get_image(assembly);
    if (!search->method && !mono_image_is_dynamic(image))
        search->method = mono_method_desc_search_in_image(search->description, image);
}

/* Of several overloads, it prefers one that can receive the profile. */
static MonoMethod *find_method(const char *name)
{
    Search search = {mono_method_desc_new(name, true), NULL};
    if (!search.description)
        return NULL;
    mono_assembly_foreach(search_assembly, &search);
    MonoClass *type = search.method ? mono_method_get_class(search.method) : NULL;
    void *position = NULL;
    for (MonoMethod *other; type && (other = mono_class_get_methods(type, &position));) {
        if (mono_method_desc_match(search.description, other) && can_receive(other))
            search.method = other;
    }
    mono_method_desc_free(search.description);
    return search.method;
}

/* Returns the reason for a failure. */
static const char *call_receiver(const EncodedProfile *profile, const AotSettings *settings)
{
    MonoMethod *method = find_method(settings->send_to);
    if (!method)
        return "no loaded assembly has it";
    if (!can_receive(method))
        return "it must be `static void M(ref byte data, int length, string arg)`";
    int32_t length = (int32_t)profile->size;
    MonoString *text = settings->send_argument
                           ? mono_string_new(mono_domain_get(), settings->send_argument)
                           : NULL;
    MonoObject *exception = NULL;
    mono_runtime_invoke(method, NULL, (void *[]){profile->bytes, &length, text}, &exception);
    return exception ? "it threw an exception" : NULL;
}

bool deliver_to_method(const EncodedProfile *profile, const AotSettings *settings)
{
    const char *failure = call_receiver(profile, settings);
    if (failure)
        agent_say("cannot send the AOT profile to %s: %s", settings->send_to, failure);
    else
        agent_say("AOT profile sent to %s: %s", settings->send_to, profile->summary);
    return !failure;
}
