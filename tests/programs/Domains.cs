// Loads, runs and unloads a different assembly in each of several domains. What is freed at one
// unload is reused by the next.
using System;
using System.Reflection;
using System.Reflection.Emit;

public class Visitor : MarshalByRefObject
{
    static void Shared() { }

    public void Visit(string path, int calls)
    {
        var work = (Action)Delegate.CreateDelegate(typeof(Action), Assembly.LoadFrom(path).GetTypes()[0], "Work");
        for (int i = 0; i < calls; i++) {
            work();
            Shared();
        }
    }
}

static class Domains
{
    static string SavePlugin(int n)
    {
        string name = "Plugin" + n;
        var assembly = AppDomain.CurrentDomain.DefineDynamicAssembly(new AssemblyName(name), AssemblyBuilderAccess.Save);
        var type = assembly.DefineDynamicModule(name + ".dll").DefineType(name, TypeAttributes.Public);
        type.DefineMethod("Work", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator().Emit(OpCodes.Ret);
        type.CreateType();
        assembly.Save(name + ".dll");
        return System.IO.Path.GetFullPath(name + ".dll");
    }

    static void Main()
    {
        for (int n = 1; n <= 12; n++) {
            var domain = AppDomain.CreateDomain("plugin");
            var visitor = (Visitor)domain.CreateInstanceAndUnwrap(typeof(Visitor).Assembly.FullName, "Visitor");
            visitor.Visit(SavePlugin(n), 100 * n);
            AppDomain.Unload(domain);
        }
    }
}
