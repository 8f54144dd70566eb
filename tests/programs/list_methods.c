/* list_methods ASSEMBLY: prints Mono's own token, type, name and signature of every method. */
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/class.h>
#include <mono/metadata/tokentype.h>
#include <stdio.h>

char *mono_signature_full_name(MonoMethodSignature *signature);

static void print_type(MonoClass *type)
{
    MonoClass *outer = mono_class_get_nesting_type(type);
    if (outer)
        print_type(outer);
    printf("%s%s%s", outer ? "" : mono_class_get_namespace(type), outer ? "/" : ".",
           mono_class_get_name(type));
}

int main(int argc, char **argv)
{
    MonoAssembly *assembly =
        argc == 2 ? mono_domain_assembly_open(mono_jit_init("list"), argv[1]) : NULL;
    if (!assembly)
        return 1;
    MonoImage *image = mono_assembly_get_image(assembly);
    for (int row = 1; row <= mono_image_get_table_rows(image, MONO_TABLE_METHOD); row++) {
        MonoMethod *method = mono_get_method(image, MONO_TOKEN_METHOD_DEF | (uint32_t)row, NULL);
        printf("%u\t", mono_method_get_token(method));
        print_type(mono_method_get_class(method));
        printf("\t%s\t%s\n", mono_method_get_name(method),
               mono_signature_full_name(mono_method_signature(method)));
    }
    return 0;
}
