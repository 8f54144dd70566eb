// Four phases that get the same CPU time, in code of very different kinds: arithmetic, calls through
// an interface, and two of the VM's stubs. It prints each one's true time in milliseconds.
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.security.MessageDigest;

public class Uneven {
    interface Step { int apply(int x); }
    static class Add implements Step { public int apply(int x) { return x + 1; } }
    static class Flip implements Step { public int apply(int x) { return x ^ 3; } }
    static class Triple implements Step { public int apply(int x) { return x * 3; } }
    static class Lower implements Step { public int apply(int x) { return x - 7; } }

    static final Step[] steps = {new Add(), new Flip(), new Triple(), new Lower()};
    static final byte[] from = new byte[1 << 16], to = new byte[1 << 16];
    static MessageDigest sha;
    static volatile long sink;

    static void arithmetic() {
        long hash = sink;
        for (int i = 0; i < 400_000; i++)
            hash = hash * 31 + (hash >>> 7) + i;
        sink = hash;
    }

    static void dispatch() {
        int value = 0;
        for (int i = 0; i < 150_000; i++)
            value = steps[i & 3].apply(value);
        sink = value;
    }

    static void copy() {
        for (int i = 0; i < 400; i++)
            System.arraycopy(from, i & 7, to, 0, 60_000);
    }

    static void digest() {
        for (int i = 0; i < 12; i++)
            sha.update(from);
    }

    public static void main(String[] arguments) throws Exception {
        sha = MessageDigest.getInstance("SHA-256");
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        String[] names = {"arithmetic", "dispatch", "copy", "digest"};
        Runnable[] phases = {Uneven::arithmetic, Uneven::dispatch, Uneven::copy, Uneven::digest};
        long[] spent = new long[phases.length];
        long each = Long.parseLong(arguments[0]) * 1_000_000;
        for (int behind = 0; spent[behind] < each;) {
            long start = clock.getCurrentThreadCpuTime();
            phases[behind].run();
            spent[behind] += clock.getCurrentThreadCpuTime() - start;
            for (int i = 0; i < phases.length; i++)
                behind = spent[i] < spent[behind] ? i : behind;
        }
        for (int i = 0; i < phases.length; i++)
            System.out.println(names[i] + " " + spent[i] / 1_000_000);
    }
}
