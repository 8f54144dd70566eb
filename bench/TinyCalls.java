// TinyCalls.java loop|recursion CALLS THREADS EARLIER: each thread makes about that many calls of a few
// instructions. EARLIER thread ids are used up first.
public class TinyCalls {
    static volatile long sink;

    static long mix(long state) { return (state ^ state >>> 7) * 6364136223846793005L + 1; }
    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static long loop(long state) {
        for (int i = 0; i < 21_891; i++)
            state = mix(state);
        return state;
    }

    public static void main(String[] arguments) throws Exception {
        boolean recurses = arguments[0].equals("recursion");
        long rounds = Long.parseLong(arguments[1]) / 21_891;
        for (int skipped = Integer.parseInt(arguments[3]); skipped > 0; skipped--)
            new Thread();
        Thread[] threads = new Thread[Integer.parseInt(arguments[2])];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                long state = 1;
                for (long round = 0; round < rounds; round++)
                    state += recurses ? fibonacci(20) : loop(state);
                sink = state;
            });
            threads[i].start();
        }
        for (Thread thread : threads)
            thread.join();
    }
}
