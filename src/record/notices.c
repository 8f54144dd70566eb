#include "record/notices.h"

#include "base/phrase.h"
#include "record/local_socket.h"

#include <string.h>
#include <unistd.h>

struct Notices {
    char token[NOTICE_TOKEN_LENGTH + 1];
    int listener; /* or -1 */
    GPtrArray *unrecorded;
    GPtrArray *maybe_missed;
};

/* Each notice waits in the socket's backlog, so nobody has to listen while the command runs. */
static int listen_for(const char *token)
{
    struct sockaddr_un address;
    socklen_t size = bystander_notice_address(token, &address);
    return local_socket_listen(&address, size);
}

static GPtrArray *new_sentences(void)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sentences, NULL);
    return sentences;
}

Notices *notices_new(void)
{
    Notices *notices = g_new0(Notices, 1);
    for (size_t i = 0; i < NOTICE_TOKEN_LENGTH; i++)
        notices->token[i] = (char)g_random_int_range('a', 'z' + 1);
    notices->listener = listen_for(notices->token);
    notices->unrecorded = new_sentences();
    notices->maybe_missed = new_sentences();
    return notices;
}

void notices_free(Notices *notices)
{
    if (notices->listener >= 0)
        close(notices->listener);
    g_ptr_array_unref(notices->unrecorded);
    g_ptr_array_unref(notices->maybe_missed);
    g_free(notices);
}

const char *notices_token(const Notices *notices)
{
    return notices->token;
}

static GPtrArray *sentences_of(const Notices *notices, NoticeKind kind)
{
    return kind == NOTICE_UNRECORDED ? notices->unrecorded : notices->maybe_missed;
}

static void receive(Notices *notices, int sender)
{
    char notice[NOTICE_MOST_BYTES + 1] = "";
    if (recv(sender, notice, NOTICE_MOST_BYTES, MSG_DONTWAIT) <= NOTICE_TOKEN_LENGTH ||
        memcmp(notice, notices->token, NOTICE_TOKEN_LENGTH) != 0)
        return;
    GPtrArray *sentences = sentences_of(notices, (NoticeKind)notice[NOTICE_TOKEN_LENGTH]);
    g_autofree char *sentence = printable(notice + NOTICE_TOKEN_LENGTH + 1);
    if (!g_strv_contains((const char **)sentences->pdata, sentence))
        g_ptr_array_insert(sentences, (gint)sentences->len - 1, g_steal_pointer(&sentence));
}

const char *const *notices_of_kind(Notices *notices, NoticeKind kind)
{
    /* The loop is bounded, since a process that outlives the command could go on sending. */
    for (int count = 0, sender;
         count <= SOMAXCONN && (sender = accept4(notices->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         count++) {
        receive(notices, sender);
        close(sender);
    }
    return (const char *const *)sentences_of(notices, kind)->pdata;
}
