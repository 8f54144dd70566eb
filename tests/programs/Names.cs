// Names that are awkward in a terminal, a spreadsheet or JSON.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

static class Names
{
    static void Größe日本() { }

    static void Main()
    {
        var module = AppDomain.CurrentDomain
            .DefineDynamicAssembly(new AssemblyName("Odd"), AssemblyBuilderAccess.Run).DefineDynamicModule("Odd");
        var type = module.DefineType("=Odd");
        type.DefineMethod("tab\there\nquote\"\u001b[31m</script>", MethodAttributes.Public | MethodAttributes.Static)
            .GetILGenerator().Emit(OpCodes.Ret);
        type.CreateType().GetMethods()[0].Invoke(null, null);
        var thread = new Thread(Größe日本) { Name = "@thread\t1" };
        thread.Start();
        thread.Join();
    }
}
