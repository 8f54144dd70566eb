/* embeds_jvm OPTION...: makes a JVM with those options, and runs Server in it. It is linked to the
 * JVM, or with -DLIBRARY=PATH loads that. */
#include <dlfcn.h>
#include <jni.h>

int main(int count, char **words)
{
#ifdef LIBRARY
    __typeof__(JNI_CreateJavaVM) *create = dlsym(dlopen(LIBRARY, RTLD_LAZY), "JNI_CreateJavaVM");
#else
    __typeof__(JNI_CreateJavaVM) *create = JNI_CreateJavaVM;
#endif
    JavaVMOption options[count];
    for (int i = 1; i < count; i++)
        options[i - 1] = (JavaVMOption){words[i]};
    JavaVM *java;
    JNIEnv *jni;
    if (create(&java, (void **)&jni, &(JavaVMInitArgs){JNI_VERSION_1_6, count - 1, options}))
        return 1;
    jclass server = (*jni)->FindClass(jni, "Server");
    jmethodID run = (*jni)->GetStaticMethodID(jni, server, "main", "([Ljava/lang/String;)V");
    (*jni)->CallStaticVoidMethod(jni, server, run, NULL);
    return (*java)->DestroyJavaVM(java);
}
