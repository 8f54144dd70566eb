/* Native code for samples to land in. The busy function is in the symbol table, and not exported.
 */
__attribute__((visibility("default"))) void spin(long turns);

__attribute__((noinline)) static void native_hot_loop(long turns)
{
    for (volatile long turn = 0; turn < turns; turn++)
        continue;
}

void spin(long turns)
{
    native_hot_loop(turns);
}
