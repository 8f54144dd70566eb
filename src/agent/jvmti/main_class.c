#include "agent/jvmti/main_class.h"

#include <string.h>

enum {
    /* There are fewer frames than this between a caller of System.exit and the VM. */
    EXIT_FRAMES = 8
};

static bool property_starts_with(const char *name, const char *prefix)
{
    char *value = NULL;
    bool does = JVMTI(GetSystemProperty, name, &value) && *value &&
                strncmp(value, prefix, strlen(prefix)) == 0;
    vm_free(value);
    return does;
}

static bool launcher_loaded_no_class(JNIEnv *jni)
{
    jclass helper = JNI(FindClass, "sun/launcher/LauncherHelper");
    jfieldID field = helper ? JNI(GetStaticFieldID, helper, "appClass", "Ljava/lang/Class;") : NULL;
    JNI(ExceptionClear);
    return field && !JNI(GetStaticObjectField, helper, field);
}

static bool is_in(const char *signature, const char *package)
{
    return strncmp(signature + 1, package, strlen(package)) == 0;
}

/* The launcher calls System.exit for a class with no main method, and for a source file that does
 * not compile. */
static bool launcher_gave_up(void)
{
    jvmtiFrameInfo frames[EXIT_FRAMES];
    jint count = 0;
    JVMTI(GetStackTrace, NULL, 0, EXIT_FRAMES, frames, &count);
    bool gave_up = false;
    bool is_exiting = true;
    for (jint i = 0; is_exiting && i < count; i++) {
        jclass class;
        char *signature = JVMTI(GetMethodDeclaringClass, frames[i].method, &class)
                              ? vm_class_signature(class)
                              : NULL;
        is_exiting = signature && is_in(signature, "java/lang/");
        gave_up = signature && (is_in(signature, "sun/launcher/") ||
                                is_in(signature, "com/sun/tools/javac/launcher/"));
        vm_free(signature);
    }
    return gave_up;
}

bool main_class_never_ran(JNIEnv *jni)
{
    /* There is no command under `java -version`. */
    return property_starts_with("sun.java.launcher", "SUN_STANDARD") &&
           (!property_starts_with("sun.java.command", "") || launcher_loaded_no_class(jni) ||
            launcher_gave_up());
}
