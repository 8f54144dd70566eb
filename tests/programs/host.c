/* Embeds Mono as a game server does: host PROFILER HOW ASSEMBLY [ARGUMENT...]. An empty PROFILER
 * loads none. HOW is a list of words: set-mode, no-aot, cleanup. */
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/profiler.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc < 4)
        return 100;
    if (strstr(argv[2], "no-aot"))
        mono_jit_parse_options(1, (char *[]){"-O=-aot"});
    if (*argv[1])
        mono_profiler_load(argv[1]);
    if (strstr(argv[2], "set-mode"))
        mono_jit_set_aot_mode(MONO_AOT_MODE_NORMAL);
    mono_config_parse(NULL);
    MonoDomain *domain = mono_jit_init("host");
    MonoAssembly *assembly = mono_domain_assembly_open(domain, argv[3]);
    if (!assembly)
        return 101;
    int status = mono_jit_exec(domain, assembly, argc - 3, argv + 3);
    if (strstr(argv[2], "cleanup"))
        mono_jit_cleanup(domain);
    return status;
}
