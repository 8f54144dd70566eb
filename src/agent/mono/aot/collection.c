#include "agent/mono/aot/collection.h"

#include "agent/core/os/descriptor.h"
#include "agent/core/os/message.h"
#include "agent/mono/reflection.h"
#include "format/aot/profile.h"
#include "format/aot/tokens.h"

#include <errno.h>
#include <mono/metadata/debug-helpers.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A method is turned into records at once, since its assembly may be gone when they are written.
 * The runtime is never called under this lock. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static AotProfile profile;
static AotTokens tokens;
static size_t verdicts[AOT_VERDICT_COUNT];

/* A type such as Pair<T, T> doubles the number of types at every level of nesting. */
enum {
    MOST_TYPES_OF_A_METHOD = 4096
};

typedef struct Described {
    struct Described *next;
    TypeIdentity type;
    ImageIdentity image;
    TypeName name;
    const TypeIdentity *arguments[MOST_GENERIC_ARGUMENTS];
} Described;

/* The types of one method's identity. Blocks this large slow malloc down for the JIT too, so the
 * first few are on the stack. */
typedef struct {
    Described first[6];
    size_t used;
    Described *more;
} Descriptions;

static Described *new_description(Descriptions *all)
{
    if (all->used < sizeof all->first / sizeof *all->first)
        return &all->first[all->used++];
    Described *new = all->used < MOST_TYPES_OF_A_METHOD ? malloc(sizeof *new) : NULL;
    if (new) {
        all->used++;
        new->next = all->more;
        all->more = new;
    }
    return new;
}

static const TypeIdentity *describe_type(MonoClass *type, unsigned nesting, Descriptions *all);

static GenericArguments describe_arguments(TypeArguments arguments, const TypeIdentity **room,
                                           unsigned nesting, Descriptions *all)
{
    for (size_t i = 0; i < arguments.count; i++) {
        MonoType *type = arguments.types[i];
        room[i] = type ? describe_type(mono_class_from_mono_type(type), nesting + 1, all) : NULL;
    }
    return (GenericArguments){arguments.count, room};
}

static const TypeIdentity *describe_type(MonoClass *type, unsigned nesting, Descriptions *all)
{
    Described *new = nesting <= MOST_TYPE_NESTING ? new_description(all) : NULL;
    if (!new)
        return NULL;
    MonoImage *image = mono_class_get_image(type);
    const char *name = mono_image_get_name(image);
    new->image = (ImageIdentity){
        name, !name || mono_image_is_dynamic(image) ? "" : mono_image_get_guid(image)};
    reflect_type_name(type, &new->name);
    new->type = (TypeIdentity){
        &new->image, new->name.name_space, new->name.path, reflect_shape(type),
        describe_arguments(reflect_type_arguments(type), new->arguments, nesting, all)};
    return &new->type;
}

/* Returns whether it was new. */
static bool add_identity(const MethodIdentity *method, const AotSettings *settings)
{
    pthread_mutex_lock(&mutex);
    size_t before = profile.counts[AOT_METHOD];
    verdicts[aot_profile_add_method(&profile, method)]++;
    if (settings->tokens_folder)
        aot_tokens_add(&tokens, method);
    bool is_new = profile.counts[AOT_METHOD] > before;
    pthread_mutex_unlock(&mutex);
    return is_new;
}

void collection_add(MonoMethod *method, const AotSettings *settings)
{
    /* Wrappers and dynamic methods have no row in the metadata. The full name would tell too, but
     * costs more than all the rest. */
    uint32_t token = mono_method_get_token(method);
    if ((token & 0xffffff) == 0) {
        add_identity(&(MethodIdentity){.origin = METHOD_STUB}, settings);
        return;
    }
    Descriptions all;
    all.used = 0;
    all.more = NULL;
    const TypeIdentity *arguments[MOST_GENERIC_ARGUMENTS];
    char *signature = reflect_signature(method, "");
    MethodIdentity identity = {METHOD_MANAGED,
                               describe_type(mono_method_get_class(method), 0, &all), token,
                               mono_method_get_name(method), signature ? signature : ""};
    identity.arguments = describe_arguments(reflect_method_arguments(method), arguments, 0, &all);
    if (add_identity(&identity, settings) && settings->verbose) {
        char *full_name = mono_method_full_name(method, true);
        agent_say("%s", full_name);
        mono_free(full_name);
    }
    mono_free(signature);
    for (Described *next; all.more; all.more = next) {
        next = all.more->next;
        free(all.more);
    }
}

EncodedProfile collection_encode(void)
{
    EncodedProfile encoded;
    pthread_mutex_lock(&mutex);
    encoded.bytes = aot_profile_encode(&profile, &encoded.size);
    size_t length = (size_t)snprintf(encoded.summary, sizeof encoded.summary, "%zu methods",
                                     profile.counts[AOT_METHOD]);
    aot_describe_omissions(verdicts, encoded.summary + length, sizeof encoded.summary - length);
    pthread_mutex_unlock(&mutex);
    return encoded;
}

static void announce(const char *path)
{
    agent_say("Creating output file: %s", path);
}

void collection_write_tokens(const char *folder)
{
    pthread_mutex_lock(&mutex);
    descriptors_fill_standard();
    bool is_written = aot_tokens_write(&tokens, folder, announce);
    descriptors_free_standard();
    if (!is_written)
        agent_say("cannot write token files in %s: %s", folder, strerror(errno));
    pthread_mutex_unlock(&mutex);
}
