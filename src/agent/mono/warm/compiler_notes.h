/* In Mono's AOT compiler: keeps the calls that must not be inlined, and writes the notes of
 * format/warm/gates.h into the current folder. */
#pragma once

/* `path` is that of the assembly being compiled. */
void compiler_notes_start(const char *path);
