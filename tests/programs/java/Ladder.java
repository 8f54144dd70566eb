// Each rung is called only by the one before it, and in a different way, so a stack that has a rung
// must have all those before it, once each. The rungs do so little that most samples fall in
// prologs, epilogs, adapters and stubs.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.zip.CRC32;

public class Ladder {
    interface Fourth { int rung4(int n); }
    static class A implements Fourth { public int rung4(int n) { return rung5(n + 1); } }
    static class B implements Fourth { public int rung4(int n) { return rung5(n + 2); } }
    static class C implements Fourth { public int rung4(int n) { return rung5(n + 4); } }

    static final Fourth[] fourths = {new A(), new B(), new C()};
    static final RuntimeException thrown = new RuntimeException();
    static final CRC32 checksum = new CRC32();
    static final byte[] bytes = new byte[256];
    static final Object[] kept = new Object[64];
    static MethodHandle sixth;
    static Method eighth;
    static int turn;

    static int rung1(int n) { return rung2(n, 1, 2, 3, 4, 5, 6, 7, 8) + 1; }
    static int rung2(int n, int a, int b, int c, long d, long e, int f, int g, int h) { return rung3(n + h) + g; }
    static synchronized int rung3(int n) { return fourths[n % 3].rung4(n); }

    static int rung5(int n) {
        try {
            return (int) sixth.invokeExact(n);
        } catch (Throwable expected) {
            return 0;
        }
    }

    static int rung6(int n) throws Exception { return rung7(n) + 1; }
    static int rung7(int n) throws Exception { return n % 8 == 0 ? (Integer) eighth.invoke(null, n) : n; }
    static int rung8(int n) { return rung9(n) + 1; }

    static int rung9(int n) {
        switch (++turn % 128) {
        case 0: throw thrown;
        case 1: return new Throwable().hashCode();
        }
        kept[n % 32] = new int[n % 200];
        System.arraycopy(kept, 0, kept, 32, 32);
        checksum.update(bytes);
        return (int) Math.pow(n, 0.3) + Thread.currentThread().hashCode();
    }

    public static void main(String[] arguments) throws Exception {
        sixth = MethodHandles.lookup().findStatic(Ladder.class, "rung6", MethodType.methodType(int.class, int.class));
        eighth = Ladder.class.getDeclaredMethod("rung8", int.class);
        long end = Long.parseLong(arguments[0]) * 1_000_000;
        long sum = 0;
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 10_000; i++)
                sum += rung1(i);
        }
        System.out.println(sum != 0 ? "climbed" : "fell");
    }
}
