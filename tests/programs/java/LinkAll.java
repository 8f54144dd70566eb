// Links, and so verifies, every class of the JDK's image. Prints each failure, and then how many passed.
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;

public class LinkAll {
    public static void main(String[] arguments) throws Exception {
        int linked = 0;
        for (ResolvedModule resolved : ModuleLayer.boot().configuration().modules()) {
            Module module = ModuleLayer.boot().findModule(resolved.name()).orElseThrow();
            try (ModuleReader reader = resolved.reference().open()) {
                for (String file : (Iterable<String>) reader.list()::iterator) {
                    if (!file.endsWith(".class") || file.equals("module-info.class"))
                        continue;
                    try {
                        String name = file.substring(0, file.length() - 6).replace('/', '.');
                        Class.forName(module, name).getDeclaredConstructors();
                        linked++;
                    } catch (LinkageError e) {
                        System.out.println(file + ": " + e);
                    }
                }
            }
        }
        new java.awt.Point().translate(1, 1);
        System.out.println(linked);
    }
}
