// Raises a little of every event, so that its recordings are small enough to be seeds.
using System;

class Small<T> {
    public static Small<T> Kept;
    public Small<T> Next = Kept;
}

static class Small {
    static int Descend(int depth) => depth == 0 ? throw new Exception() : Descend(depth - 1) + 1;

    static void Main() {
        for (int round = 0; round < 3; round++) {
            Small<int[]>.Kept = new Small<int[]>();
            try {
                Descend(3);
            } catch (Exception) {
                for (int end = Environment.TickCount + 10; Environment.TickCount < end;) { }
            }
            GC.Collect();
        }
    }
}
