/* A Java agent that spoils one field in HotSpot's tables, as another version of it might. Its
 * option is the field's name, to hide it; or a + and the name, to give it an offset that cannot be
 * read. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int Agent_OnLoad(void *vm, char *field, void *reserved);

static size_t number(const char *symbol)
{
    return (size_t) * (const uint64_t *)dlsym(RTLD_DEFAULT, symbol);
}

int Agent_OnLoad(void *vm, char *field, void *reserved)
{
    (void)vm;
    (void)reserved;
    char *row = *(char **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
    size_t stride = number("gHotSpotVMStructEntryArrayStride");
    size_t names = number("gHotSpotVMStructEntryFieldNameOffset");
    for (const char **name; *(name = (const char **)(row + names)); row += stride) {
        if (strcmp(*name, field) == 0)
            *name = "_renamed";
        else if (*field == '+' && strcmp(*name, field + 1) == 0)
            *(uint64_t *)(row + number("gHotSpotVMStructEntryOffsetOffset")) = UINT64_MAX / 2;
    }
    return 0;
}
