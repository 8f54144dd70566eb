/* Tells the program in a command line from its arguments, which may hold secrets. */
#pragma once

#include <glib.h>

/* `lengths` has those of the first words, in decimal with spaces between. Where it is empty, a
 * space may as well lie inside a word, and less can be told. */
typedef struct {
    const char *text;
    const char *lengths;
} CommandText;

/* As "java shop.Main" or "dotnet Shop.dll", with no folders. Where there is any doubt about which
 * word is the program, only the executable is named. */
char *command_program(CommandText command);
/* Adds a copy of every other word that is no option, and of each option's value. */
void command_add_values(CommandText command, GPtrArray *values);
