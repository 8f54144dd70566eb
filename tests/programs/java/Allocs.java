// Allocs.java N: allocates 8 N Orders of 32 bytes, and N / 4 arrays of 1,040 bytes.
public class Allocs {
    static class Order { long id, price; }

    static volatile Object sink;

    static void often() { sink = new Order(); }
    static void seldom() { sink = new Order(); }
    static void large() { sink = new short[512]; }

    public static void main(String[] arguments) {
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
            for (int j = 0; j < 6; j++)
                often();
            seldom();
            seldom();
            if (i % 4 == 0)
                large();
        }
        System.gc();
    }
}
