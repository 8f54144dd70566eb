// Spins at the bottom of as many calls as its argument says.
public class Descent {
    static int sink;
    static Object bottom;

    static void spin() {
        for (int i = 0; i < 20_000_000; i++)
            sink = i;
    }

    static int descend(int left) {
        if (left > 0)
            return descend(left - 1) + 1;
        bottom = new int[1];
        spin();
        return 0;
    }

    public static void main(String[] arguments) {
        new Thread(null, () -> descend(Integer.parseInt(arguments[0])), "deep", 64 << 20).start();
    }
}
