"""Writes random C# programs whose output shows when each static constructor runs."""

import random

CLASSES = 5
INLINING = ["", "", "", "[MethodImpl(MethodImplOptions.AggressiveInlining)]"]
PREAMBLE = """using System;
using System.Runtime.CompilerServices;
static class Log {
    public static bool Never;
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Say(object text) { Console.Write(text + " "); return 1; }
}
"""


def use(chance, names):
    name = chance.choice(names)
    forms = ["{}.Value", "{}.Get()", "{}.One()", "{}.Other()", "new {}().Mine()", "{}.Maybe()"]
    return chance.choice(forms).format(name)


def write_class(chance, name, later, everyone):
    """Methods use only later classes, so they end. Initializers may form cycles."""
    inner = (lambda: use(chance, later)) if later else (lambda: "Value")
    said = f'Log.Say("{name}")'
    start = chance.choice(
        [said, said, f"{said} + {chance.choice(everyone)}.Value", "new int[3].Length"]
    )
    field = chance.choice(
        [f"Value = {start};"] * 3 + [f"Value; static {name}() {{ Value = {start}; }}", "Value;"]
    )
    members = [
        "static int Get() { return Value; }",
        "static int One() { return 1; }",
        f"static int Other() {{ return {inner()}; }}",
        f"static int Maybe() {{ return Log.Never ? {inner()} : 0; }}",
        f"int Mine() {{ return {chance.choice(['Value', '2', inner()])}; }}",
    ]
    body = "".join(f"    {chance.choice(INLINING)} public {member}\n" for member in members)
    return (
        f"{chance.choice(['class', 'struct'])} {name} {{\n    public static int {field}\n{body}}}\n"
    )


def write_method(chance, name, names):
    forms = [
        "Log.Say({});",
        "Log.Say({});",
        "if (Log.Never) Log.Say({});",
        'if (Log.Never) throw new Exception("" + {});',
        "try {{ Log.Say(0); }} catch {{ Log.Say({}); }}",
        "try {{ Log.Say(0); }} finally {{ Log.Say({}); }}",
        "for (int i = 0; i < 2; i += 1 + 0 * {}) Log.Say(i);",
    ]
    steps = [chance.choice(forms).format(use(chance, names)) for _ in range(chance.randint(1, 3))]
    return f'    static void {name}() {{ Log.Say("{name}"); {" ".join(steps)} }}\n'


def source(seed, cases):
    """Each case has classes of its own, and prints one line."""
    chance, text, main = random.Random(seed), PREAMBLE, ""
    for case in range(cases):
        names = [f"C{case}_{number}" for number in range(CLASSES)]
        for number, name in enumerate(names):
            text += write_class(chance, name, names[number + 1 :], names)
        methods = "".join(write_method(chance, name, names) for name in ("First", "Second"))
        run = f'    public static void Run() {{ Log.Say("case {case}"); First(); Second(); }}\n'
        text += f"static class Case{case} {{\n{methods}{run}}}\n"
        main += f"Case{case}.Run(); Console.WriteLine();\n"
    return f"{text}static class Program {{ static void Main() {{\n{main}}} }}\n"
