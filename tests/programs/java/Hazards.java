// Habits that rewriting could upset. The argument names one, and it prints "ok" if all is as usual.
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.Permission;

@SuppressWarnings({"removal", "deprecation"})
public class Hazards {
    static class Plain {
        @Override protected final void finalize() {}
    }

    public static class Guest implements Runnable {
        public void run() {}
    }

    public static class Manager extends SecurityManager {
        @Override public void checkPermission(Permission permission) {}
        @Override public void checkPackageAccess(String name) {}
    }

    static class Sandbox extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean link) throws ClassNotFoundException {
            if (name.equals("java.lang.Object") || name.equals("java.lang.Runnable"))
                return Class.forName(name);
            throw new ClassNotFoundException(name);
        }

        Class<?> admit(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    // An object that waits to be finalised survives its first collection.
    static boolean finalizer() throws Exception {
        ReferenceQueue<Plain> queue = new ReferenceQueue<>();
        PhantomReference<Plain> gone = new PhantomReference<>(new Plain(), queue);
        System.gc();
        return queue.remove(30_000) == gone;
    }

    static boolean sandbox() throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(Hazards.class.getResource("Hazards$Guest.class").toURI()));
        ((Runnable) new Sandbox().admit(bytes).getConstructor().newInstance()).run();
        return true;
    }

    static int descend() { return descend() + 1; }
    static void recover() {}

    static boolean overflow() {
        for (int i = 0; i < 20; i++) {
            try {
                descend();
            } catch (StackOverflowError e) {
                recover();
            }
        }
        return true;
    }

    public static void main(String[] arguments) throws Exception {
        String name = arguments[0];
        if (name.equals("finalizer") ? finalizer() : name.equals("sandbox") ? sandbox() : overflow())
            System.out.println("ok");
    }
}
