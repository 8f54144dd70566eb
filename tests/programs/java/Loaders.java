// Defines Plugin in 50 loaders that share nothing but the JDK, and prints how many were unloaded.
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

public class Loaders {
    public static class Plugin implements Runnable {
        void step() {}
        public void run() {
            for (int i = 0; i < 100; i++)
                step();
        }
    }

    static WeakReference<ClassLoader> runOnce() throws Exception {
        URL[] path = {Loaders.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("Loaders$Plugin").getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] arguments) throws Exception {
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int i = 0; i < 50; i++)
            loaders.add(runOnce());
        for (int i = 0; i < 3; i++)
            System.gc();
        System.out.println(loaders.stream().filter(loader -> loader.get() == null).count());
    }
}
