#include "agent/coreclr/names/image_metadata.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"
#include "agent/coreclr/names/module_flags.h"
#include "agent/coreclr/pe_image.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    DISPENSER_OPEN_IN_MEMORY = 5,
    OPEN_READ_ONLY = 0x10,
    AT_METADATA = 8, /* in the CLR header */
};

const Guid metadata_import_id = {
    0xFCE5EFA0, 0x8BBA, 0x4F8E, {0xA0, 0x36, 0x8F, 0x20, 0x22, 0xB0, 0x84, 0x66}};

static ComObject *dispenser;
static KeyMap opened; /* module -> the two halves of its reader's address */

static void find_dispenser(void)
{
    static const Guid class = {
        0xE5CB7A31, 0x7512, 0x11D2, {0x89, 0xCE, 0x00, 0x80, 0xC7, 0x92, 0xE5, 0xD8}};
    static const Guid interface = {
        0x809C652E, 0x7396, 0x11D2, {0x97, 0x71, 0x00, 0xA0, 0xC9, 0xB4, 0xD5, 0x0C}};
    Dl_info runtime;
    /* In a single-file program, the runtime is the executable. */
    void *library = dladdr(clr.info->functions, &runtime)
                        ? dlopen(runtime.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    HResult (*get)(const Guid *, const Guid *, ComObject **) = NULL;
    *(void **)&get = dlsym(library ? library : RTLD_DEFAULT, "MetaDataGetDispenser");
    if (!get || get(&class, &interface, &dispenser) < 0)
        dispenser = NULL;
}

/* The runtime has checked the image, so its headers are trusted. */
static uint32_t number_at(uintptr_t address)
{
    uint32_t number;
    memcpy(&number, (const void *)address, sizeof number);
    return number;
}

static ComObject *open_image(const PeImage *image)
{
    uintptr_t header = pe_directory(image, PE_CLR_HEADER);
    uintptr_t start = header ? pe_follow(image, header + AT_METADATA) : 0;
    if (!start)
        return NULL;
    uint32_t size = number_at(header + AT_METADATA + 4);
    ComObject *reader = NULL;
    HResult result = COM_METHOD(dispenser, DISPENSER_OPEN_IN_MEMORY, uintptr_t, uint32_t, uint32_t,
                                const Guid *, ComObject **)(dispenser, start, size, OPEN_READ_ONLY,
                                                            &metadata_import_id, &reader);
    return result >= 0 ? reader : NULL;
}

static ComObject *find_opened(ClrModule module)
{
    KeyValue halves = key_map_get(&opened, module);
    return (ComObject *)(uintptr_t)((uint64_t)halves.id << 32 | halves.second);
}

static ComObject *keep_first(ClrModule module, ComObject *reader)
{
    uint64_t address = (uintptr_t)reader;
    agent_lock();
    ComObject *first = find_opened(module);
    if (!first)
        key_map_put(&opened, module, (KeyValue){(uint32_t)(address >> 32), (uint32_t)address});
    agent_unlock();
    if (first)
        com_release(reader);
    return first ? first : reader;
}

ComObject *image_metadata_of(ClrModule module)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ComObject *reader = module ? find_opened(module) : NULL;
    if (reader || !module)
        return reader;
    pthread_once(&once, find_dispenser);
    const uint8_t *image = NULL;
    uint32_t flags = 0;
    if (!dispenser || !module_image(module, &image, &flags) || !image ||
        (flags & (MODULE_IS_DYNAMIC | MODULE_IS_COLLECTIBLE)))
        return NULL;
    reader = open_image(&(PeImage){(uintptr_t)image, flags & MODULE_IS_FLAT, number_at});
    return reader ? keep_first(module, reader) : NULL;
}
