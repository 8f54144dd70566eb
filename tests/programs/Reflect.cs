// Reflect.exe ASSEMBLY: prints the runtime's own token, type, name and signature of every method, in
// Mono's spelling but with no modifiers, and with a function pointer as intptr.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

static class Reflect
{
    static readonly Dictionary<Type, string> words = new Dictionary<Type, string> {
        [typeof(void)] = "void", [typeof(bool)] = "bool", [typeof(uint)] = "uint", [typeof(int)] = "int",
        [typeof(long)] = "long", [typeof(ulong)] = "ulong", [typeof(string)] = "string", [typeof(object)] = "object",
        [typeof(TypedReference)] = "typedbyref",
    };

    static string Path(Type type) => type.IsNested ? Path(type.DeclaringType) + "/" + Bare(type) : type.Namespace + "." + Bare(type);

    static string Bare(Type type) => type.Name.Replace("\\", "");

    static string Spell(Type type)
    {
        if (type.IsArray && type.GetElementType().IsGenericTypeDefinition)
            return Path(type.GetElementType()).TrimStart('.') + "[]";
        if (type.HasElementType)
            return Spell(type.GetElementType()) +
                (type.IsByRef ? "&" : type.IsPointer ? "*" : "[" + new string(',', type.GetArrayRank() - 1) + "]");
        if (type.Name == "")
            return "intptr";
        if (type.IsGenericParameter)
            return type.Name;
        if (words.ContainsKey(type) || type.IsPrimitive)
            return words.ContainsKey(type) ? words[type] : type.Name.ToLowerInvariant();
        var arguments = type.GetGenericArguments().Select(Spell);
        return Path(type).TrimStart('.') + (type.IsGenericType ? "<" + string.Join(", ", arguments) + ">" : "");
    }

    static void Main(string[] args)
    {
        const BindingFlags all = (BindingFlags)62; // declared here: instance or static, public or not
        Assembly assembly = Assembly.Load(args[0]);
        Console.WriteLine(assembly.Location + "\t" + assembly.ManifestModule.ModuleVersionId);
        foreach (Type type in assembly.GetTypes()) {
            foreach (MethodBase method in type.GetMethods(all).Concat<MethodBase>(type.GetConstructors(all))) {
                string parameters = string.Join(",", method.GetParameters().Select(p => Spell(p.ParameterType)));
                string result = Spell((method as MethodInfo)?.ReturnType ?? typeof(void));
                Console.WriteLine($"{method.MetadataToken}\t{Path(type)}\t{method.Name}\t{result}({parameters})");
            }
        }
    }
}
