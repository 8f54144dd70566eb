#include "agent/jvmti/heap/heap_walk.h"

#include "agent/core/key_map.h"
#include "agent/core/os/clock.h"
#include "agent/core/os/pages.h"
#include "agent/core/trace/heap_writer.h"
#include "agent/jvmti/events/gc_events.h"
#include "agent/jvmti/heap/class_fields.h"

/* JVMTI shows no addresses, so each object is tagged with a number, from 1. That number times WORD
 * serves as its address in the trace. The graph is kept in memory until the walk is over, since
 * only then can the VM be asked about classes. */
typedef struct {
    uint32_t class; /* the number of its class's object; 0 if it is itself a class */
    uint32_t words : 31;
    uint32_t is_used_class : 1;
    uint32_t first_edge; /* the head of its list of edges, which count from 1 */
} Object;

typedef struct {
    uint32_t target;
    uint32_t field;
    uint32_t next;
} Edge;

typedef struct {
    Pages objects, edges, roots;
    uint32_t object_count, edge_count, root_count;
    bool is_too_large;
} Graph;

enum {
    WORD = 8,
    REFERENCES_AT_ONCE = 256,
};

static HeapWriter writer;
static KeyMap facts_by_class; /* the number of a class's object, plus 1 -> ClassFacts */

static Object *object_at(const Graph *graph, uint64_t number)
{
    return (Object *)graph->objects.bytes + number;
}

static bool make_room(Graph *graph)
{
    graph->is_too_large =
        graph->object_count == INT32_MAX || graph->edge_count == INT32_MAX ||
        !pages_reserve(&graph->objects, ((size_t)graph->object_count + 2) * sizeof(Object)) ||
        !pages_reserve(&graph->edges, ((size_t)graph->edge_count + 2) * sizeof(Edge)) ||
        !pages_reserve(&graph->roots, ((size_t)graph->root_count + 1) * sizeof(HeapRoot));
    return !graph->is_too_large;
}

static void add_root(Graph *graph, RootKind kind, uint32_t owner, uint32_t field, uint32_t target)
{
    ((HeapRoot *)graph->roots.bytes)[graph->root_count++] =
        (HeapRoot){kind, owner, field, .object = (uintptr_t)target * WORD};
}

static void add_reference(Graph *graph, jvmtiHeapReferenceKind kind, uint32_t source,
                          uint32_t field, uint32_t target)
{
    switch (kind) {
    case JVMTI_HEAP_REFERENCE_CLASS:
        object_at(graph, source)->class = target;
        /* The VM keeps a class, and with it its loader, for as long as it has an instance. */
        if (!object_at(graph, target)->is_used_class)
            add_root(graph, ROOT_RUNTIME, 0, 0, target);
        object_at(graph, target)->is_used_class = true;
        break;
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        add_root(graph, ROOT_STATIC, source, field, target);
        break;
    case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
        add_root(graph, ROOT_HANDLE, 0, 0, target);
        break;
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
    case JVMTI_HEAP_REFERENCE_THREAD:
        add_root(graph, ROOT_STACK, 0, 0, target);
        break;
    default:
        if (!source) {
            add_root(graph, ROOT_RUNTIME, 0, 0, target);
            break;
        }
        uint32_t *first = &object_at(graph, source)->first_edge;
        ((Edge *)graph->edges.bytes)[++graph->edge_count] =
            (Edge){.target = target, .field = field, .next = *first};
        *first = graph->edge_count;
    }
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong source_class_tag, jlong size, jlong *tag,
                                 jlong *source_tag, jint length, void *graph_pointer)
{
    (void)class_tag;
    (void)source_class_tag;
    (void)length;
    Graph *graph = graph_pointer;
    if (!make_room(graph))
        return JVMTI_VISIT_ABORT;
    if (!*tag) {
        *tag = ++graph->object_count;
        uint64_t words = ((uint64_t)size + WORD - 1) / WORD;
        object_at(graph, (uint64_t)*tag)->words =
            (words < INT32_MAX ? words : INT32_MAX) & INT32_MAX;
    }
    bool is_field = kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    add_reference(graph, kind, source_tag ? (uint32_t)*source_tag : 0,
                  is_field ? (uint32_t)info->field.index : NO_FIELD, (uint32_t)*tag);
    return JVMTI_VISIT_OBJECTS;
}

static void note_class(JNIEnv *jni, jclass class, uint32_t number)
{
    class_facts_put(&facts_by_class, (uint64_t)number + 1, class_fields_describe(jni, class));
}

static ClassFacts facts_of(uint32_t class)
{
    return class_facts_get(&facts_by_class, (uint64_t) class + 1);
}

static void describe_classes(JNIEnv *jni, jvmtiEnv *tags, const Graph *graph, VmClasses loaded)
{
    for (uint32_t i = 0; i < graph->root_count; i++) {
        uint32_t owner = ((HeapRoot *)graph->roots.bytes)[i].owner;
        object_at(graph, owner)->is_used_class = true;
    }
    key_map_forget_all(&facts_by_class);
    for (jint i = 0; i < loaded.count; i++) {
        jlong tag = 0;
        (*tags)->GetTag(tags, loaded.classes[i], &tag);
        if (tag && object_at(graph, (uint64_t)tag)->is_used_class)
            note_class(jni, loaded.classes[i], (uint32_t)tag);
    }
    /* The class of all classes, java.lang.Class, goes under the number 0. */
    if (loaded.count > 0)
        note_class(jni, JNI(GetObjectClass, loaded.classes[0]), 0);
}

static void write_object(const Graph *graph, uint32_t number)
{
    const Object *object = object_at(graph, number);
    ClassFacts facts = facts_of(object->class);
    uint64_t size = (uint64_t)object->words * WORD;
    uint32_t next = object->first_edge;
    do {
        static void *targets[REFERENCES_AT_ONCE];
        static uintptr_t fields[REFERENCES_AT_ONCE];
        size_t count = 0;
        while (next && count < REFERENCES_AT_ONCE) {
            const Edge *edge = (Edge *)graph->edges.bytes + next;
            targets[count] = (void *)((uintptr_t)edge->target * WORD);
            fields[count] = edge->field;
            /* A weak reference keeps nothing alive, so the next edge takes its place. */
            count += edge->field == NO_FIELD || edge->field != facts.weak_field;
            next = edge->next;
        }
        heap_write_object(&writer, (void *)((uintptr_t)number * WORD), facts.type, size, count,
                          targets, fields);
        /* A size of 0 adds more references to the same object. */
        size = 0;
    } while (next);
}

static void write_graph(const Graph *graph)
{
    for (uint32_t number = 1; number <= graph->object_count; number++)
        write_object(graph, number);
    for (uint32_t i = 0; i < graph->root_count; i++) {
        HeapRoot root = ((HeapRoot *)graph->roots.bytes)[i];
        root.owner = root.owner ? facts_of(root.owner).type : 0;
        heap_write_root(&writer, &root);
    }
}

void heap_walk_begin(void)
{
    writer = (HeapWriter){0};
}

const char *heap_walk_take_snapshot(JNIEnv *jni, SnapshotFlags flags)
{
    /* Ending an environment is the quick way to drop its tags. */
    jvmtiEnv *tags = vm_new_environment();
    if (!tags)
        return "its VM is shutting down";
    Graph graph = {0};
    uint64_t start_ns = clock_ns();
    uint64_t collection = gc_events_last_collection();
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    bool is_walked =
        jvmti_succeeded(
            (*tags)->AddCapabilities(tags, &(jvmtiCapabilities){.can_tag_objects = 1})) &&
        jvmti_succeeded((*tags)->FollowReferences(tags, 0, NULL, NULL, &callbacks, &graph)) &&
        !graph.is_too_large && graph.object_count > 0;
    if (is_walked) {
        VmClasses loaded = vm_loaded_classes(jni);
        describe_classes(jni, tags, &graph, loaded);
        vm_classes_clear(jni, &loaded);
        write_graph(&graph);
        heap_write_end(&writer, collection, start_ns,
                       flags | SNAPSHOT_IS_MAJOR | SNAPSHOT_HAS_DEAD);
    }
    (*tags)->DisposeEnvironment(tags);
    pages_release(&graph.objects);
    pages_release(&graph.edges);
    pages_release(&graph.roots);
    return is_walked ? NULL : "its heap is too large, or its VM cannot walk it";
}
