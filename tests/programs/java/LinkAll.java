// Links, and so verifies, every class of the JDK's image, or those whose paths start with the argument.
// Prints each failure, and then how many passed.
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

public class LinkAll {
    public static void main(String[] arguments) throws Exception {
        Path jar = Paths.get(System.getProperty("java.home"), "lib", "rt.jar");
        Path root = Files.exists(jar) ? FileSystems.newFileSystem(jar, (ClassLoader) null).getPath("/")
                                      : FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
        int linked = 0;
        for (Path path : (Iterable<Path>) Files.walk(root)::iterator) {
            String file = path.toString().replaceFirst("^(/modules/[^/]*)?/", "");
            if (!file.endsWith(".class") || file.equals("module-info.class")
                    || (arguments.length > 0 && !file.startsWith(arguments[0])))
                continue;
            try {
                String name = file.substring(0, file.length() - 6).replace('/', '.');
                Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
                linked++;
            } catch (LinkageError e) {
                System.out.println(file + ": " + e);
            }
        }
        new java.awt.Point().translate(1, 1);
        System.out.println(linked);
    }
}
