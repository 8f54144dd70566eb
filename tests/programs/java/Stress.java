// Everything at once: threads that start and end, collections, exceptions, lambdas and classes that
// are unloaded. Each worker makes 2,000 Nodes and throws 20 times. Stress.cs does the same.
import java.net.URL;
import java.net.URLClassLoader;

public class Stress implements Runnable {
    static class Node { Node next; byte[] data; }
    static class Timeout extends RuntimeException {}

    static final Node[] survivors = new Node[64];

    static Node Make(Node next, int size) {
        Node node = new Node();
        node.next = next;
        node.data = new byte[size];
        return node;
    }

    public void run() {
        for (int round = 0; round < 20; round++) {
            Node list = null;
            for (int i = 0; i < 100; i++)
                list = Make(list, i == 0 ? 20000 : 300);
            survivors[((hashCode() >>> 8) + round) % survivors.length] = list;
            try { throw new Timeout(); } catch (Timeout expected) {}
        }
        ((Runnable) () -> {}).run();
    }

    static void runGuest() throws Exception {
        URL[] path = {Stress.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("Stress").getConstructor().newInstance()).run();
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round < 4; round++) {
            Thread[] threads = new Thread[8];
            for (int i = 0; i < threads.length; i++)
                (threads[i] = new Thread(new Stress())).start();
            runGuest();
            System.gc();
            for (Thread thread : threads)
                thread.join();
        }
        System.out.println("done");
    }
}
