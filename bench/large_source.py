"""Writes a large C# file, to give the compiler something to do."""

import sys
from pathlib import Path

HEAD = """using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
interface IPriced { decimal Price(int quantity); }
static class Program { static void Main() { Console.WriteLine(new Item0().Describe(3)); } }
"""

CLASS = """
class Item{n} : IPriced, IComparable<Item{n}> {{
    readonly Dictionary<string, List<int>> stock = new Dictionary<string, List<int>>();
    public string Name {{ get; set; }} = "item {n}";
    public int CompareTo(Item{n} other) => string.CompareOrdinal(Name, other?.Name);
    public decimal Price(int quantity) {{
        switch (quantity % 4) {{
            case 0: return {n}m;
            case 1: return quantity * 1.5m + new Item{previous}().Price(0);
            default: return Math.Max(quantity, {n}) / 3m;
        }}
    }}
    public IEnumerable<int> Batches(int size) {{
        foreach (var pair in stock)
            for (int i = 0; i < pair.Value.Count; i += size)
                yield return pair.Value[i] * {n};
    }}
    public string Describe(int limit) {{
        var text = new StringBuilder($"{{Name}}: {{Price(limit)}}");
        try {{
            foreach (var x in Batches(2).Where(b => b > limit).Select(b => b + {n}).Take(limit))
                text.Append(x).Append(',');
        }} catch (InvalidOperationException e) when (e.Message != null) {{
            text.Append(e.Message);
        }}
        return text.ToString();
    }}
}}
"""


def write(path: Path, classes: int) -> None:
    body = (CLASS.format(n=n, previous=max(n - 1, 0)) for n in range(classes))
    path.write_text(HEAD + "".join(body))


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]))
