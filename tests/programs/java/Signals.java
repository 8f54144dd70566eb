// Signals NUMBER: plays that trick of signals.c.
public class Signals {
    static native int play(int trick);

    public static void main(String[] trick) {
        System.loadLibrary("signals");
        System.exit(play(Integer.parseInt(trick[0])) == 1 ? 0 : 1);
    }
}
