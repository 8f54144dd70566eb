// Spends its CPU 60/30/10 in three methods, beside 20 idle threads.
public class Split {
    static long state = 1;
    // It varies, so that the turns cannot keep in step with the samples.
    static int size;

    static void spin(int rounds) {
        for (int i = 0; i < rounds * size; i++)
            state = state * 6364136223846793005L + (state >>> 7);
    }

    static void sixty() { spin(6); }
    static void thirty() { spin(3); }
    static void ten() { spin(1); }

    static void idle() {
        try {
            Thread.sleep(100_000);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 20; i++) {
            Thread thread = new Thread(Split::idle, "idle");
            thread.setDaemon(true);
            thread.start();
        }
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
        while (System.nanoTime() < end) {
            size = 50_000 + (int) ((state >>> 1) % 100_000);
            sixty();
            thirty();
            ten();
        }
    }
}
