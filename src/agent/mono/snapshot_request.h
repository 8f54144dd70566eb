/* Takes a heap snapshot for `jitwick ctl`, from a thread that is not Mono's. That is safe only
 * while the runtime is up. */
#pragma once

void snapshot_request_allow(void);
/* Waits for a request that is being served. */
void snapshot_request_forbid(void);
/* Returns the reason for a failure. */
const char *snapshot_request_serve(void);
