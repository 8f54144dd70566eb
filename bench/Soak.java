// Soak SECONDS: a server on loopback, with a thread for each connection, and four clients that keep
// it busy. It prints how many requests it served.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

public class Soak {
    static final AtomicLong served = new AtomicLong();

    static String handle(String request) {
        served.incrementAndGet();
        try {
            return Arrays.stream(request.split(", ")).map(Integer::valueOf).sorted().toList().toString();
        } catch (NumberFormatException e) {
            return "bad";
        }
    }

    static Void serve(Socket connection) throws Exception {
        try (connection) {
            var input = new BufferedReader(new InputStreamReader(connection.getInputStream()));
            var output = new PrintWriter(connection.getOutputStream(), true);
            for (String line; (line = input.readLine()) != null;)
                output.println(handle(line));
        }
        return null;
    }

    static void ask(ServerSocket server) throws Exception {
        try (var connection = new Socket(server.getInetAddress(), server.getLocalPort())) {
            var input = new BufferedReader(new InputStreamReader(connection.getInputStream()));
            var output = new PrintWriter(connection.getOutputStream(), true);
            for (int i = 0; i < 100; i++) {
                var numbers = IntStream.range(i, i + 10).mapToObj(Integer::toString).toList();
                output.println(i == 50 ? "?" : String.join(", ", numbers));
                input.readLine();
                Thread.sleep(2);
            }
        }
    }

    static void start(Callable<Void> work) {
        new Thread(new FutureTask<>(work)).start();
    }

    public static void main(String[] arguments) throws Exception {
        var server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        start(() -> {
            for (;;) {
                Socket connection = server.accept();
                start(() -> serve(connection));
            }
        });
        long end = System.currentTimeMillis() + 1000L * Integer.parseInt(arguments[0]);
        Callable<Void> client = () -> {
            while (System.currentTimeMillis() < end)
                ask(server);
            return null;
        };
        for (var done : Executors.newFixedThreadPool(4).invokeAll(Collections.nCopies(4, client)))
            done.get();
        System.out.println(served);
        System.exit(0);
    }
}
