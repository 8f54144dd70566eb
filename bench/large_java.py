"""Writes a large Java file, to give the compiler something to do."""

from pathlib import Path

HEAD = """import java.util.*;
import java.util.stream.*;
interface Priced { double price(int quantity); }
"""

CLASS = """
class Item{n} implements Priced, Comparable<Item{n}> {{
    final Map<String, List<Integer>> stock = new HashMap<>();
    String name = "item {n}";
    public int compareTo(Item{n} other) {{ return name.compareTo(other.name); }}
    public double price(int quantity) {{
        switch (quantity % 4) {{
            case 0: return {n};
            case 1: return quantity * 1.5 + new Item{previous}().price(0);
            default: return Math.max(quantity, {n}) / 3.0;
        }}
    }}
    Stream<Integer> batches(int size) {{
        return stock.values().stream().flatMap(List::stream).filter(b -> b % size == 0);
    }}
    String describe(int limit) {{
        StringBuilder text = new StringBuilder(name + ": " + price(limit));
        try {{
            for (int x : batches(2).map(b -> b + {n}).limit(limit).collect(Collectors.toList()))
                text.append(x).append(',');
        }} catch (IllegalStateException e) {{
            text.append(e.getMessage());
        }}
        return text.toString();
    }}
}}
"""


def write(path: Path, classes: int) -> None:
    body = (CLASS.format(n=n, previous=max(n - 1, 0)) for n in range(classes))
    path.write_text(HEAD + "".join(body))
