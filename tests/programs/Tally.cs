// Tally FILE: counts the events of a .nettrace file as TraceEvent, the makers' reader, sees them.
using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;

static class Tally
{
    static void Main(string[] arguments)
    {
        var counts = new SortedDictionary<string, long>();
        void Add(string name, long amount) => counts[name] = counts.GetValueOrDefault(name) + amount;

        using var source = new EventPipeEventSource(arguments[0]);
        source.Clr.MethodLoadVerbose += load => Add("compiles", load.IsJitted ? 1 : 0);
        source.Clr.GCStart += start => Add($"generation {start.Depth}", 1);
        source.Clr.ExceptionStart += thrown => Add($"thrown {thrown.ExceptionType}", 1);
        source.Clr.GCAllocationTick += tick => Add("allocated bytes", tick.AllocationAmount64);
        new SampleProfilerTraceEventParser(source).ThreadSample += sample => Add("samples", 1);
        source.Process();
        Console.WriteLine("{" + string.Join(",", counts.Select(c => $"\"{c.Key}\":{c.Value}")) + "}");
    }
}
