// Timed CASE: calls whose counts and stacks are known. Each case prints what it has worked out.
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

public class Timed {
    static final Object lock = new Object();
    static long state;

    static void leaf() { state++; }
    static void caught() {}
    static void cleanup() {}
    static void after() {}
    static int fail() { throw new IllegalStateException("planted"); }

    static void passes() { fail(); }
    static synchronized void synchronizedMethod() { fail(); }
    static void synchronizedBlock() { synchronized (lock) { leaf(); fail(); } }
    static void withFinally() { try { passes(); } finally { cleanup(); } }

    static void exceptions(int rounds) {
        for (int i = 0; i < rounds; i++) {
            try { withFinally(); } catch (IllegalStateException e) { caught(); }
            try { synchronizedMethod(); } catch (IllegalStateException e) { caught(); }
            try { synchronizedBlock(); } catch (IllegalStateException e) { caught(); }
        }
    }

    static class Base { Base(int fault) { if (fault == 2) fail(); } }
    static class Middle extends Base { Middle(int fault) { super(fault); } }

    // Fails before super(), in it, after it, or not at all.
    static class Derived extends Middle {
        Derived(int fault) {
            super(fault == 1 ? fail() : new Base(0) != null ? fault : 0);
            if (fault == 3)
                fail();
        }
    }

    // The JDK's constructor throws, so no timed frame sees the exception leave this one.
    static class Sized extends ArrayList<Object> { Sized() { super(-1); } }
    static class Deep extends Derived { Deep() { super(2); } }
    static class Item { public int hashCode() { return 1; } }
    static class Copy extends HashSet<Item> { Copy(Collection<Item> items) { super(items); } }

    static void constructors(int rounds) {
        Callable<Object> sized = Sized::new, deep = Deep::new;
        List<Item> items = Arrays.asList(new Item());
        for (int i = 0; i < rounds; i++) {
            for (int fault = 0; fault < 4; fault++) {
                try { new Derived(fault); } catch (IllegalStateException e) { caught(); }
            }
            try {
                try { new Sized(); } finally { cleanup(); }
            } catch (IllegalArgumentException e) {
                caught();
            }
            // The JDK catches these two.
            new FutureTask<>(sized).run();
            new FutureTask<>(deep).run();
            after();
            new Copy(items);
        }
    }

    static int entered, finished;
    static void descend() { entered++; try { descend(); } finally { finished++; } }

    // A thread that has just made many calls has its steps written by Java code.
    static void overflow(int rounds, int busyness) throws Exception {
        Thread thread = new Thread(null, () -> {
            for (int i = 0; i < rounds; i++) {
                if (busyness > 0)
                    fibonacci(busyness);
                try { descend(); } catch (StackOverflowError e) { caught(); }
            }
        }, "diver", 256 << 10);
        thread.start();
        thread.join();
        System.out.println(entered + " " + finished);
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    // The ids of the first two are 16,384 apart, so they want the same slot.
    static void threads(int n) throws Exception {
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            int size = n + i;
            threads[i] = new Thread(() -> fibonacci(size), "worker " + i);
            for (int skipped = 1; i == 0 && skipped < 16384; skipped++)
                new Thread();
        }
        for (Thread thread : threads)
            thread.start();
        for (Thread thread : threads)
            thread.join();
    }

    static void nap(long milliseconds) throws Exception { Thread.sleep(milliseconds); }
    static void naps(int milliseconds) throws Exception { nap(milliseconds); after(); }

    static void inner(CountDownLatch everyone) throws Exception {
        leaf();
        Thread.yield();
        everyone.countDown();
        everyone.await();
        synchronized (lock) { leaf(); }
        try { Thread.sleep(1); fail(); } finally { Thread.yield(); cleanup(); }
    }

    static void outer(CountDownLatch everyone) {
        try { inner(everyone); } catch (Exception e) { caught(); }
    }

    // All of them wait at once, in the middle of their frames.
    static void virtual(int count) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        CountDownLatch everyone = new CountDownLatch(count);
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++)
            threads[i] = (Thread) start.invoke(null, (Runnable) () -> outer(everyone));
        for (Thread thread : threads)
            thread.join();
    }

    static void run(String name, int size) throws Exception {
        switch (name) {
        case "exceptions": exceptions(size); break;
        case "constructors": constructors(size); break;
        case "overflow": overflow(size, 0); break;
        case "busy-overflow": overflow(size, 30); break;
        case "threads": threads(size); break;
        case "naps": naps(size); break;
        case "virtual": virtual(size); break;
        case "fibonacci": fibonacci(size); break;
        default: throw new IllegalArgumentException(name);
        }
    }

    // With no arguments it reads cases from its input, and answers each, as Server does.
    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            run(arguments[0], Integer.parseInt(arguments[1]));
            return;
        }
        java.util.Scanner input = new java.util.Scanner(System.in);
        for (System.out.println("ready"); input.hasNext(); System.out.println("done"))
            run(input.next(), input.nextInt());
    }
}
