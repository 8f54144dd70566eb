#include "agent/preload/jvm_start.h"

#include "agent/preload/image_options.h"
#include "agent/preload/interposing.h"
#include "format/handover/bystander.h"
#include "format/handover/variables.h"

#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AGENT_OPTION "-agentpath:"

/* For a program that is linked to the JVM. */
INTERPOSE(create_linked_vm, JNI_CreateJavaVM, "SUNWprivate_1.1");

typedef jint (*Creator)(JavaVM **java, void **jni, void *arguments);

static Creator creator_found_by_dlsym;

static void say_unrecorded(const char *cause, const char *detail)
{
    const char *name = program_invocation_short_name;
    const char *parts[] = {name, " was not recorded: ", cause, detail, NULL};
    if (!bystander_notify(environ, NOTICE_UNRECORDED, parts))
        dprintf(STDERR_FILENO, "jitwick: %s is not recorded: %s%s\n", name, cause, detail);
}

static void note(const char *text)
{
    bystander_notify(environ, NOTICE_MAYBE_MISSED, (const char *[]){text, NULL});
}

static ArchiveWriting archive_writing_of(Creator create, const JavaVMInitArgs *arguments)
{
    ArchiveWriting writing = archive_writing_of_both(archive_writing_by_environment(environ),
                                                     archive_writing_by_image((void *)create));
    for (jint i = 0; i < arguments->nOptions; i++)
        writing = archive_writing_of_both(
            writing, archive_writing_by_option(arguments->options[i].optionString));
    return writing;
}

/* A JVM that starts another often passes its own options on, and ours with them. */
static JavaVMInitArgs arguments_with(const JavaVMInitArgs *given, JavaVMOption *options,
                                     char *agent_option, bool names_agent)
{
    JavaVMInitArgs arguments = {.version = given->version,
                                .options = options,
                                .ignoreUnrecognized = given->ignoreUnrecognized};
    if (names_agent)
        options[arguments.nOptions++] = (JavaVMOption){agent_option};
    for (jint i = 0; i < given->nOptions; i++) {
        if (strcmp(given->options[i].optionString, agent_option) != 0)
            options[arguments.nOptions++] = given->options[i];
    }
    return arguments;
}

/* A JVM that writes a class archive refuses an agent that is named in its options, but not one that
 * starts afterwards. */
static void start_late(void *agent, JavaVM *java)
{
    AttachResult (*start)(JavaVM * java) = next_dlsym(agent, JVM_LATE_START);
    if (start && start(java) == ATTACH_UNSUPPORTED)
        say_unrecorded("it writes a class archive, which would keep the code that counts calls",
                       "; record other events, or leave that option out");
}

static jint create_with_agent(Creator create, JavaVM **java, void **jni, JavaVMInitArgs *given)
{
    /* The VM may keep pointers to these. */
    static char agent_option[PATH_MAX + sizeof AGENT_OPTION];
    static JavaVMOption *options;
    const char *agents = getenv(HANDOVER_AGENTS_VARIABLE);
    if (options || !agents || !getenv(HANDOVER_VARIABLE) || !given ||
        given->version < JNI_VERSION_1_2 ||
        !(options = calloc((size_t)given->nOptions + 1, sizeof *options)))
        return create(java, jni, given);

    snprintf(agent_option, sizeof agent_option, AGENT_OPTION "%s/" JVM_AGENT, agents);
    ArchiveWriting writing = archive_writing_of(create, given);
    void *agent = NULL;
    if (writing == ARCHIVE_IN_PLACE_OF_PROGRAM)
        note("the JVM only wrote a class archive, and ran no program");
    else if ((agent = dlopen(agent_option + strlen(AGENT_OPTION), RTLD_LAZY)))
        note("the JVM ended before it had started, or its agent could not record; its output has "
             "the cause");
    else
        say_unrecorded("it cannot load the agent: ", dlerror());

    bool starts_late = writing == ARCHIVE_AFTER_PROGRAM;
    JavaVMInitArgs arguments = arguments_with(given, options, agent_option, agent && !starts_late);
    jint result = create(java, jni, &arguments);
    if (result == JNI_OK && agent && starts_late)
        start_late(agent, *java);
    return result;
}

static jint JNICALL create_found_vm(JavaVM **java, void **jni, void *arguments)
{
    return create_with_agent(creator_found_by_dlsym, java, jni, arguments);
}

void *jvm_start_wrap_creator(void *library)
{
    /* GraalVM's compiler and its native images have a JNI_CreateJavaVM too, and take no agent. */
    if (!next_dlsym(library, "JVM_CurrentTimeMillis"))
        return NULL;
    Creator creator = (Creator)next_dlsym(library, "JNI_CreateJavaVM");
    if (!creator_found_by_dlsym)
        creator_found_by_dlsym = creator;
    return creator && creator == creator_found_by_dlsym ? (void *)create_found_vm : NULL;
}

jint JNICALL create_linked_vm(JavaVM **java, void **jni, void *arguments)
{
    /* The JVM is found by its file's name, since its symbols may be private to a plug-in that is
     * linked to it. */
    void *library = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
    Creator create = (Creator)(library ? next_dlsym(library, "JNI_CreateJavaVM")
                                       : next_function("JNI_CreateJavaVM"));
    return create ? create_with_agent(create, java, jni, arguments) : JNI_ERR;
}
