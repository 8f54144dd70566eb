/* rewrite_class FIRST_COUNTER PROBES <IN >OUT: gives each method of a class file those probes. */
#include "agent/jvmti/classes/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static uint8_t in[1 << 20];
    ClassFile file;
    if (argc != 3 || !class_file_parse(&file, in, fread(in, 1, sizeof in, stdin)))
        return 1;
    for (uint32_t i = 0; i < file.method_count; i++) {
        file.methods[i].counter = (uint32_t)strtoul(argv[1], NULL, 10) + i;
        file.methods[i].probes = (unsigned)strtoul(argv[2], NULL, 10);
    }
    Buffer out = {0};
    ByteCursor result = rewrite_class(&file, &out) ? buffer_contents(&out) : file.whole;
    return fwrite(result.next, 1, bytes_left(result), stdout) != bytes_left(result);
}
