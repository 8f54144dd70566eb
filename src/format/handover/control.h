/* The control endpoint of a recorded process: a Unix socket, FOLDER/PID. A client sends one line
 * with a request, and reads one line that starts with CONTROL_OK or CONTROL_ERROR. */
#pragma once

/* The number is the user's id. The path ignores TMPDIR, because a process and its controller seldom
 * share an environment. */
#define CONTROL_FOLDER_FORMAT "/tmp/jitwick-%u"
#define CONTROL_OK "ok "
#define CONTROL_ERROR "error "

typedef struct {
    char path[32];
} ControlFolder;

/* Returns the folder of this process's user. */
ControlFolder control_folder(void);
/* Makes it if need be, and removes the sockets that killed processes left there. Returns an errno;
 * EPERM if the folder is not this user's alone. */
int control_folder_prepare(void);
