/* rewrite_class FIRST_COUNTER <IN >OUT: gives each method of a class file a counter. */
#include "agent/jvmti/classes/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static uint8_t in[1 << 20];
    ClassFile file;
    if (argc != 2 || !class_file_parse(&file, in, fread(in, 1, sizeof in, stdin)))
        return 1;
    for (uint32_t i = 0; i < file.method_count; i++) {
        ClassMethod *method = &file.methods[i];
        if (method->code_attribute.next && !rewrite_is_done(&file, method))
            method->counter = (uint32_t)strtoul(argv[1], NULL, 10) + i;
    }
    uint8_t *out = malloc(rewrite_most_bytes(&file));
    size_t size = rewrite_class(&file, out);
    return size == 0 || fwrite(out, 1, size, stdout) != size;
}
