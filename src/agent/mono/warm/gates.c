#include "agent/mono/warm/gates.h"

#include "agent/mono/warm/aot_module.h"

#include <malloc.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/class.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Mono exports these, and leaves them out of its public headers. */
void *mono_threads_enter_gc_safe_region_unbalanced(void **stack_data);
void mono_threads_exit_gc_safe_region_unbalanced(void *cookie, void **stack_data);

enum {
    PAUSE_NS = 200000,
    MOST_PAUSES = 25000,
};

typedef struct Loaded {
    struct Loaded *next;
    MonoImage *image;
    const char *mvid;
} Loaded;

typedef struct Image {
    struct Image *next;
    MonoAssembly *assembly;
    Loaded own;
    const WarmGates *table;
    ClassTable *classes;
    bool is_claimed;         /* by the thread on which Mono takes it */
    _Atomic bool is_settled; /* that thread is done, or is no longer waited for */
    /* These are set when it is opened. */
    AotModule *module;
    WarmNeeds missing;
} Image;

/* Nothing of Mono's is called under the lock: it could stop there for a collection, which would
 * wait in turn for a thread that waits for the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Image *images;
static Loaded *loaded;
static void (*tell_taken)(const char *name);

/* The image that Mono is taking on this thread, and whether on_search has made Mono mark it as out
 * of date. */
static _Thread_local Image *arriving;
static _Thread_local bool has_misled_mono;

static const WarmGate *method_gates(const WarmGates *table)
{
    return (const WarmGate *)(table + 1);
}

static const WarmGate *class_gates(const WarmGates *table)
{
    return method_gates(table) + table->methods;
}

static const char *mvid_of_need(const WarmGates *table, size_t number)
{
    return (const char *)(class_gates(table) + table->classes) + number * WARM_MVID_SIZE;
}

static MonoImage *find_loaded(const char *mvid)
{
    const Loaded *entry = loaded;
    while (entry && strcmp(entry->mvid, mvid) != 0)
        entry = entry->next;
    return entry ? entry->image : NULL;
}

/* Binds the dependencies that are loaded now, so that a later assembly of the same name cannot make
 * running code fail. Returns those that are still missing. */
static WarmNeeds bind_dependencies(const Image *image)
{
    AotModule *module = image->module;
    for (uint32_t i = 0; i < module->dependency_count; i++) {
        const char *mvid = module->dependency_mvids[i];
        if (!module->dependencies[i])
            module->dependencies[i] =
                strcmp(mvid, image->own.mvid) == 0 ? image->own.image : find_loaded(mvid);
    }
    WarmNeeds missing = 0;
    for (uint32_t i = 0; i < image->table->assemblies; i++) {
        if (!find_loaded(mvid_of_need(image->table, i)))
            missing |= (WarmNeeds)1 << (i < WARM_LAST_NEED ? i : WARM_LAST_NEED);
    }
    return missing;
}

/* Shows Mono each class and method whose needs are met. Nothing is ever hidden again. */
static void apply_gates(const Image *image)
{
    const WarmGates *table = image->table;
    AotModule *module = image->module;
    const WarmGate *gate = class_gates(table);
    for (size_t i = 0; i < class_table_size(image->classes); i++) {
        bool has_gate = gate < class_gates(table) + table->classes && gate->index == i;
        class_table_show(image->classes, i, !has_gate || !(gate->needs & image->missing));
        gate += has_gate;
    }
    for (gate = method_gates(table); gate < class_gates(table); gate++) {
        if (!(gate->needs & image->missing))
            __atomic_store_n(&module->methods[gate->index], module->code_start + gate->offset,
                             __ATOMIC_RELEASE);
    }
    /* To look one instance up, Mono decodes the others in its bucket, and loads what they name. An
     * old table is never freed, since another thread may be reading it. */
    const uint32_t *instances = image->missing
                                    ? aot_module_filter_instances(module, table->instance_table)
                                    : table->instance_table;
    if (instances)
        __atomic_store_n(&module->instance_table, instances, __ATOMIC_RELEASE);
}

/* This sorts all methods by address in Mono's place, since Mono would leave out those that are
 * hidden at the time. */
static bool sort_methods(AotModule *module, const WarmGates *table)
{
    size_t count = table->methods;
    void **code = malloc((count + 1) * (sizeof *code + sizeof *module->sorted_indexes));
    if (!code)
        return false;
    module->sorted_indexes = (uint32_t *)(code + count);
    for (size_t i = 0; i < count; i++) {
        code[i] = module->code_start + method_gates(table)[i].offset;
        module->sorted_indexes[i] = method_gates(table)[i].index;
    }
    module->sorted_count = (int)count;
    module->sorted_methods = code;
    return true;
}

static AotModule *find_module(const Image *image)
{
    return aot_module_find(image->own.image, image->table, image->classes);
}

static Loaded describe(MonoAssembly *assembly)
{
    MonoImage *image = mono_assembly_get_image(assembly);
    return (Loaded){.image = image, .mvid = mono_image_get_guid(image)};
}

static void open_gates(Loaded newcomer)
{
    Loaded *entry = find_loaded(newcomer.mvid) ? NULL : malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = newcomer;
    entry->next = loaded;
    loaded = entry;
    for (Image *image = images; image; image = image->next) {
        WarmNeeds missing = image->module ? bind_dependencies(image) : image->missing;
        if (missing != image->missing) {
            image->missing = missing;
            apply_gates(image);
        }
    }
}

void gates_settle(void)
{
    Image *image = arriving;
    arriving = NULL;
    AotModule *module = image ? find_module(image) : NULL;
    if (module && has_misled_mono)
        module->is_out_of_date = false;
    has_misled_mono = false;
    if (image)
        image->is_settled = true;
    if (!module || module->is_out_of_date || !sort_methods(module, image->table))
        return;
    pthread_mutex_lock(&lock);
    image->module = module;
    image->missing = bind_dependencies(image);
    apply_gates(image);
    pthread_mutex_unlock(&lock);
    tell_taken(module->name);
}

bool gates_are_misleading_mono(void)
{
    return has_misled_mono;
}

/* Threads that load one assembly at once would each take its image, and the second then crashes on
 * the addresses that the first has filled in. Mono passes over an image that is taken already. The
 * wait has an end, since nothing tells us if Mono refuses the image. */
static void wait_until_taken(Image *image)
{
    for (int pauses = 0; !image->is_settled && !find_module(image); pauses++) {
        void *stack_data[2] = {0};
        void *cookie = mono_threads_enter_gc_safe_region_unbalanced(stack_data);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        mono_threads_exit_gc_safe_region_unbalanced(cookie, stack_data);
        if (pauses == MOST_PAUSES)
            image->is_settled = true;
    }
}

/* Mono's next step is to take the assembly's image. Images serve only the first domain, and only
 * references by name: so not a copy that is there for reflection, or came from LoadFile. */
static void on_assembly_loaded(MonoAssembly *assembly, void *unused)
{
    (void)unused;
    gates_settle();
    Loaded newcomer = describe(assembly);
    if (!newcomer.mvid || mono_image_is_dynamic(newcomer.image) ||
        mono_domain_get() != mono_get_root_domain())
        return;
    bool is_bound = !mono_get_corlib() || newcomer.image == mono_get_corlib() ||
                    mono_assembly_loaded(mono_assembly_get_name(assembly)) == assembly;
    pthread_mutex_lock(&lock);
    if (is_bound)
        open_gates(newcomer);
    /* The newest, since an unloaded domain's assembly may have had the same address. */
    Image *image = images;
    while (image && image->assembly != assembly)
        image = image->next;
    if (image && !image->is_claimed) {
        image->is_claimed = true;
        arriving = image;
    }
    pthread_mutex_unlock(&lock);
    if (image && !arriving)
        wait_until_taken(image);
}

static bool lacks_a_dependency(const AotModule *module)
{
    for (uint32_t i = 0; i < module->dependency_count; i++) {
        if (!module->dependencies[i])
            return true;
    }
    return false;
}

/* Mono calls this for an assembly that is not loaded, before it looks on disk. Answering with the
 * wrong assembly stops it from loading an image's dependencies: it marks the image as out of date,
 * and gives up. gates_settle then takes that mark away. */
static MonoAssembly *on_search(MonoAssemblyName *name, void *unused)
{
    (void)name;
    (void)unused;
    const AotModule *module = arriving && !has_misled_mono ? find_module(arriving) : NULL;
    if (!module || module->is_out_of_date || !lacks_a_dependency(module))
        return NULL;
    has_misled_mono = true;
    return mono_image_get_assembly(mono_get_corlib());
}

/* There is no hook after Mono has taken an image, but one of these comes before its code runs. */
static void on_class_loading(MonoProfiler *profiler, MonoClass *klass)
{
    (void)profiler;
    (void)klass;
    gates_settle();
}

static void on_vtable_loading(MonoProfiler *profiler, MonoVTable *vtable)
{
    (void)profiler;
    (void)vtable;
    gates_settle();
}

/* A call between precompiled methods runs the callee's static constructor only until the callee is
 * marked as initialized, which happens even if that throws; the next call would go through. Without
 * the marks, it throws again, as under the JIT. Other methods just repeat their set-up. */
static void on_throw(MonoProfiler *profiler, MonoObject *exception)
{
    (void)profiler;
    MonoClass *klass = mono_object_get_class(exception);
    if (strcmp(mono_class_get_name(klass), "TypeInitializationException") != 0)
        return;
    pthread_mutex_lock(&lock);
    for (const Image *image = images; image; image = image->next) {
        uint32_t *marks = image->module ? image->module->initialized_methods : NULL;
        if (marks)
            memset(marks, 0, malloc_usable_size(marks));
    }
    pthread_mutex_unlock(&lock);
}

bool gates_add(MonoAssembly *assembly, void **header, const WarmGates *table)
{
    ClassTable *classes = aot_header_empty(header, table);
    Image *image = classes ? malloc(sizeof *image) : NULL;
    if (!image)
        return false;
    *image = (Image){
        .assembly = assembly, .own = describe(assembly), .table = table, .classes = classes};
    pthread_mutex_lock(&lock);
    image->next = images;
    images = image;
    pthread_mutex_unlock(&lock);
    return true;
}

void gates_start(MonoProfilerHandle profiler, void (*on_taken)(const char *name))
{
    tell_taken = on_taken;
    mono_install_assembly_load_hook(on_assembly_loaded, NULL);
    mono_install_assembly_search_hook(on_search, NULL);
    mono_profiler_set_class_loading_callback(profiler, on_class_loading);
    mono_profiler_set_vtable_loading_callback(profiler, on_vtable_loading);
    mono_profiler_set_exception_throw_callback(profiler, on_throw);
}
