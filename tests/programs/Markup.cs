// Markup.exe NAME: gives that name to an assembly, a type, a field, a method and a thread, and leaks the type.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

static class Markup
{
    static void Main(string[] args)
    {
        string name = args[0];
        var builder = AppDomain.CurrentDomain
            .DefineDynamicAssembly(new AssemblyName { Name = name.Replace("/", "") }, AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Odd").DefineType(name, TypeAttributes.Public);
        var last = builder.DefineField(name, builder, FieldAttributes.Public | FieldAttributes.Static);
        var next = builder.DefineField("next", builder, FieldAttributes.Public);
        var code = builder.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static).GetILGenerator();
        code.Emit(OpCodes.Newobj, builder.DefineDefaultConstructor(MethodAttributes.Public));
        code.Emit(OpCodes.Dup);
        code.Emit(OpCodes.Ldsfld, last);
        code.Emit(OpCodes.Stfld, next);
        code.Emit(OpCodes.Stsfld, last);
        code.Emit(OpCodes.Ldc_I4, 20);
        code.Emit(OpCodes.Call, typeof(Thread).GetMethod("Sleep", new[] { typeof(int) }));
        code.Emit(OpCodes.Ret);
        var leak = (Action)builder.CreateType().GetMethod(name).CreateDelegate(typeof(Action));
        var thread = new Thread(() => {
            for (int round = 0; round < 4; round++) {
                leak();
                GC.Collect();
            }
        }) { Name = name };
        thread.Start();
        thread.Join();
    }
}
