#include "agent/jvmti/heap/class_fields.h"

#include "agent/core/os/pages.h"
#include "agent/core/trace/names.h"
#include "agent/jvmti/naming.h"

#include <string.h>

enum {
    ACCESS_STATIC = 0x08,
    LOCAL_REFERENCES = 64,
};

/* JVMTI numbers a class's fields in this order: those of all its interfaces, each once, and then
 * those of the classes from Object down. */
typedef struct {
    ClassFacts facts;
    uint32_t next_index;
    Pages interfaces; /* jclass */
    size_t interface_count;
} Numbering;

static KeyMap described; /* by type: its ClassFacts */

static bool is_new_interface(JNIEnv *jni, Numbering *numbering, jclass interface)
{
    for (size_t i = 0; i < numbering->interface_count; i++) {
        if (JNI(IsSameObject, ((jclass *)numbering->interfaces.bytes)[i], interface))
            return false;
    }
    if (!pages_reserve(&numbering->interfaces, (numbering->interface_count + 1) * sizeof(jclass)))
        return false;
    ((jclass *)numbering->interfaces.bytes)[numbering->interface_count++] = interface;
    return true;
}

static void count_interface_fields(JNIEnv *jni, Numbering *numbering, jclass class)
{
    jint count = 0;
    jclass *interfaces = NULL;
    JVMTI(GetImplementedInterfaces, class, &count, &interfaces);
    for (jint i = 0; i < count; i++) {
        if (!is_new_interface(jni, numbering, interfaces[i]))
            continue;
        jint field_count = 0;
        jfieldID *fields = NULL;
        JVMTI(GetClassFields, interfaces[i], &field_count, &fields);
        vm_free(fields);
        numbering->next_index += (uint32_t)field_count;
        count_interface_fields(jni, numbering, interfaces[i]);
    }
    vm_free(interfaces);
}

static void describe_field(Numbering *numbering, jclass class, jfieldID field,
                           bool is_of_reference_class)
{
    uint32_t index = numbering->next_index++;
    char *name = NULL;
    char *signature = NULL;
    jint access = 0;
    if (JVMTI(GetFieldName, class, field, &name, &signature, NULL) &&
        JVMTI(GetFieldModifiers, class, field, &access) && strchr("L[", *signature)) {
        jvm_text_to_utf8(name);
        Field fields[] = {field_number(numbering->facts.type),
                          field_number((access & ACCESS_STATIC) != 0), field_number(index),
                          field_number(0), field_text(name)};
        names_add(RECORD_FIELD, fields, FIELD_COUNT(fields));
        if (is_of_reference_class && strcmp(name, "referent") == 0)
            numbering->facts.weak_field = index;
    }
    vm_free(name);
    vm_free(signature);
}

static void describe_fields(JNIEnv *jni, Numbering *numbering, jclass class)
{
    count_interface_fields(jni, numbering, class);
    jclass superclass = JNI(GetSuperclass, class);
    if (superclass)
        describe_fields(jni, numbering, superclass);
    char *signature = vm_class_signature(class);
    jint count = 0;
    jfieldID *fields = NULL;
    if (signature && JVMTI(GetClassFields, class, &count, &fields)) {
        for (jint i = 0; i < count; i++)
            describe_field(numbering, class, fields[i],
                           strcmp(signature, "Ljava/lang/ref/Reference;") == 0);
        /* Until memory runs short, a soft reference holds on like any other. */
        if (strcmp(signature, "Ljava/lang/ref/SoftReference;") == 0)
            numbering->facts.weak_field = NO_FIELD;
    }
    vm_free(fields);
    vm_free(signature);
}

ClassFacts class_fields_describe(JNIEnv *jni, jclass class)
{
    uint32_t type = naming_add_type(class);
    ClassFacts known = type ? class_facts_get(&described, type) : (ClassFacts){0};
    if (known.type || !type)
        return known;
    Numbering numbering = {.facts = {.type = type, .weak_field = NO_FIELD}};
    JNI(PushLocalFrame, LOCAL_REFERENCES);
    describe_fields(jni, &numbering, class);
    JNI(PopLocalFrame, NULL);
    pages_release(&numbering.interfaces);
    class_facts_put(&described, type, numbering.facts);
    return numbering.facts;
}
