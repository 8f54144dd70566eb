#include "agent/core/os/command_line.h"

#include "agent/core/os/descriptor.h"

#include <stdio.h>
#include <string.h>

CommandLine command_line_read(void)
{
    CommandLine command = {0};
    descriptors_fill_standard();
    FILE *file = fopen("/proc/self/cmdline", "re");
    descriptors_free_standard();
    if (!file)
        return command;
    FILE *copy = open_memstream(&command.bytes, &command.size);
    if (copy) {
        char block[4096];
        for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
            fwrite(block, 1, size, copy);
        fclose(copy);
    }
    fclose(file);
    return command;
}

void command_line_drop(CommandLine *command, const char *suffix)
{
    size_t kept = 0;
    for (size_t at = 0, length; at < command->size; at += length + 1) {
        const char *word = command->bytes + at;
        length = strlen(word);
        if (length < strlen(suffix) || strcmp(word + length - strlen(suffix), suffix) != 0) {
            memmove(command->bytes + kept, word, length + 1);
            kept += length + 1;
        }
    }
    command->size = kept;
}

void command_line_list_lengths(const CommandLine *command, char *text, size_t size)
{
    size_t used = 0;
    *text = '\0';
    for (size_t at = 0, length; at < command->size && size - used > sizeof "18446744073709551615 ";
         at += length + 1) {
        length = strlen(command->bytes + at);
        used += (size_t)snprintf(text + used, size - used, "%zu ", length);
    }
}

void command_line_join(CommandLine *command)
{
    for (size_t i = 0; i + 1 < command->size; i++) {
        if (command->bytes[i] == '\0')
            command->bytes[i] = ' ';
    }
}
