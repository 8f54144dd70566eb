// Obeys a command on each line of its input, and answers each with a line.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

public class Server {
    interface Limits { int MOST = 3; Object LOCK = new Object(); }
    static class Base implements Limits { long created; Object owner; }
    static class Session { final long[] data = new long[14]; }

    static class Cache extends Base {
        static final Cache shared = new Cache();
        int hits;
        final List<Session> sessions = new ArrayList<>();
    }

    // The shorter way to each Session, which keeps none alive.
    static final WeakReference<?>[] watched = new WeakReference<?>[100_000];
    static volatile Object sink;
    static long state = 1;

    static void early() {}
    static void always() {}
    static void late() {}

    static void leak() {
        for (int i = 0; i < 1000; i++) {
            Session session = new Session();
            watched[Cache.shared.sessions.size()] = new WeakReference<>(session);
            Cache.shared.sessions.add(session);
            sink = new int[100];
        }
    }

    static void spin(long milliseconds) {
        for (long end = System.nanoTime() + milliseconds * 1_000_000; System.nanoTime() < end;) {
            for (int i = 0; i < 100_000; i++)
                state = state * 6364136223846793005L + (state >>> 7);
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            String[] words = line.split(" ");
            for (int i = Integer.parseInt(words[1]); i > 0; i--) {
                switch (words[0]) {
                case "early": early(); break;
                case "always": always(); break;
                case "late": late(); break;
                case "lambda": ((Runnable) Server::late).run(); break;
                case "leak": leak(); break;
                case "spin": spin(1); break;
                case "collect": System.gc(); break;
                case "halt": Runtime.getRuntime().halt(i); break;
                default: throw new IllegalArgumentException(line);
                }
            }
        }
    }
}
