#include "agent/jvmti/vm_facts.h"

#include "agent/core/os/command_line.h"
#include "format/handover/archive_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool vm_is_art(void)
{
    char *name = NULL;
    bool is_art = JVMTI(GetSystemProperty, "java.vm.name", &name) && strcmp(name, "Dalvik") == 0;
    vm_free(name);
    return is_art;
}

static VmVersion version_from(const char *text)
{
    VmVersion version;
    snprintf(version.text, sizeof version.text, "%.*s", (int)strcspn(text, "+-"), text);
    return version;
}

/* Up to Java 8 the VM has a number of its own, such as 25.472, and JVMTI shows only that. */
static VmVersion version_of_class_library(JNIEnv *jni)
{
    jclass holder = JNI(FindClass, "sun/misc/Version");
    jfieldID field =
        holder ? JNI(GetStaticFieldID, holder, "java_version", "Ljava/lang/String;") : NULL;
    jstring value = vm_has_thrown(jni) ? NULL : JNI(GetStaticObjectField, holder, field);
    const char *text = value ? JNI(GetStringUTFChars, value, NULL) : NULL;
    VmVersion version = version_from(text ? text : "1.8");
    if (text)
        JNI(ReleaseStringUTFChars, value, text);
    return version;
}

VmVersion vm_version(JNIEnv *jni)
{
    if (vm.java_version == 8)
        return version_of_class_library(jni);
    char *text = NULL;
    VmVersion version =
        version_from(JVMTI(GetSystemProperty, "java.vm.version", &text) ? text : "");
    vm_free(text);
    return version;
}

/* Whether the VM was given an option that `is_wanted` accepts. It is false where the VM does not
 * list its options, as on Java 8. */
static bool has_option(JNIEnv *jni, bool (*is_wanted)(const char *option))
{
    /* This lists the options from every source: the command, the environment, files and the image.
     */
    jobjectArray (*get_options)(JNIEnv * jni);
    *(void **)&get_options = vm_symbol("JVM_GetVmArguments");
    jobjectArray options = get_options ? get_options(jni) : NULL;
    if (!get_options || vm_has_thrown(jni) || !options)
        return false;
    bool is_found = false;
    for (jsize i = 0; !is_found && i < JNI(GetArrayLength, options); i++) {
        jstring option = JNI(GetObjectArrayElement, options, i);
        const char *text = vm_has_thrown(jni) ? NULL : JNI(GetStringUTFChars, option, NULL);
        if (text) {
            is_found = is_wanted(text);
            JNI(ReleaseStringUTFChars, option, text);
        }
        JNI(DeleteLocalRef, option);
    }
    JNI(DeleteLocalRef, options);
    return is_found;
}

/* -XX:+AutoCreateSharedArchive writes nothing while its archive is still good. Up to Java 21,
 * JVM_IsCDSDumpingEnabled tells whether it will; later, the lowest two bits of
 * JVM_GetCDSConfigStatus do. */
static bool denies_dumping(JNIEnv *jni)
{
    jboolean (*is_dumping)(JNIEnv * jni);
    jint (*get_status)(void);
    *(void **)&is_dumping = vm_symbol("JVM_IsCDSDumpingEnabled");
    *(void **)&get_status = vm_symbol("JVM_GetCDSConfigStatus");
    return is_dumping ? !is_dumping(jni) : get_status && (get_status() & 3) == 0;
}

static bool asks_for_archive(const char *option)
{
    return archive_writing_by_option(option) != ARCHIVE_NOT_WRITTEN;
}

bool vm_writes_archive(JNIEnv *jni)
{
    return has_option(jni, asks_for_archive) && !denies_dumping(jni);
}

static bool asks_for_checks(const char *text)
{
    return text && (strstr(text, "-Xcheck:jni") || strstr(text, "+CheckJNICalls"));
}

bool vm_watches_signal_handlers(JNIEnv *jni)
{
    if (vm.java_version > 8)
        return has_option(jni, asks_for_checks);
    CommandLine command = command_line_read();
    command_line_join(&command);
    bool watches = asks_for_checks(command.bytes) || asks_for_checks(getenv("JAVA_TOOL_OPTIONS")) ||
                   asks_for_checks(getenv("_JAVA_OPTIONS"));
    free(command.bytes);
    return watches;
}
