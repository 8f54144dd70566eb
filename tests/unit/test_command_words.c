#include "model/command_words.h"
#include "unit.h"

#include <string.h>

/* `line` has a bar between arguments. `guessed` is the answer where their lengths are not known. */
static const struct {
    const char *line;
    const char *exact;
    const char *guessed;
} cases[] = {
    {"/opt/jdk/bin/java|shop.Main|secret", "java shop.Main", "java shop.Main"},
    {"java|-cp|x|-Dk=secret|--add-opens|a=secret|Main|secret", "java Main", "java"},
    {"java|-Dk=my secret|Main", "java Main", "java"},
    {"java|-cp|my secret|Main", "java Main", "java"},
    {"java|-Xmx1g|-jar|-ea|/srv/shop.jar|secret.jar", "java shop.jar", "java shop.jar"},
    {"java|-p|mods|-m|shop/shop.Main|secret", "java shop.Main", "java"},
    {"java|--module=shop/shop.Main|secret", "java shop.Main", "java shop.Main"},
    {"java|--source|21|Script.java|secret", "java Script.java", "java"},
    {"java|@options|secret", "java", "java"},
    {"java|-cp|@options|secret", "java", "java"},
    {"java|--new-option|secret|Main", "java", "java"},
    {"java|-cp", "java", "java"},
    {"/my jdk/bin/java||secret", "java", "my"},
    {"javac|secret", "javac", "javac"},
    {"mono-sgen|--debug|/srv/app.exe|secret.exe", "mono-sgen app.exe", "mono-sgen app.exe"},
    {"mono|--config|secret.exe|app.exe", "mono app.exe", "mono app.exe"},
    {"mono|--profile=x:key=my secret.exe|app.exe", "mono app.exe", "mono"},
    {"mono|app|secret.exe", "mono", "mono"},
    {"dotnet|exec|--depsfile|secret|/srv/app.dll|secret.dll", "dotnet app.dll", "dotnet app.dll"},
    {"dotnet|nuget|push|secret.dll", "dotnet", "dotnet"},
    {"/srv/Shop|secret.dll", "Shop", "Shop"},
    {"\"C:\\Program Files\\dotnet.exe\"|a.dll|secret", "dotnet.exe a.dll", "dotnet.exe a.dll"},
    {"worker --token=a/secret", "worker", "worker"},
    {"", "", ""},
};

TEST(only_the_program_is_named)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = g_strsplit(cases[i].line, "|", -1);
        g_autofree char *text = g_strjoinv(" ", words);
        g_autoptr(GString) lengths = g_string_new(NULL);
        for (char **word = words; *word; word++)
            g_string_append_printf(lengths, "%zu ", strlen(*word));
        g_autofree char *exact = command_program((CommandText){text, lengths->str});
        g_autofree char *guessed = command_program((CommandText){text, ""});
        assert_string_equal(exact, cases[i].exact);
        assert_string_equal(guessed, cases[i].guessed);
    }
}

TEST(lengths_that_do_not_fit_are_not_trusted)
{
    g_autofree char *program = command_program((CommandText){"java -Dk=my secret Main", "4 99 4"});
    assert_string_equal(program, "java");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_program_is_named),
        cmocka_unit_test(lengths_that_do_not_fit_are_not_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
