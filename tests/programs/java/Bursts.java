import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** The same as Bursts.cs. */
public class Bursts {
    static final ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
    static FileChannel zeros;
    static long sink;

    static void burn(int turns) {
        long x = 1;
        for (int i = 0; i < turns; i++)
            x = x * 6364136223846793005L + i;
        sink = x;
    }

    static void first() { burn(400000); }

    static void last() { burn(1000000); }

    static void inKernel() throws IOException {
        for (int i = 0; i < 12; i++) {
            buffer.clear();
            zeros.read(buffer);
        }
    }

    public static void main(String[] args) throws Exception {
        zeros = new FileInputStream("/dev/zero").getChannel();
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long first = 0, inKernel = 0, last = 0;
        while (first + inKernel + last < 1000000000L * Integer.parseInt(args[0])) {
            long start = clock.getCurrentThreadCpuTime();
            first();
            long afterFirst = clock.getCurrentThreadCpuTime();
            inKernel();
            long afterKernel = clock.getCurrentThreadCpuTime();
            last();
            last += clock.getCurrentThreadCpuTime() - afterKernel;
            inKernel += afterKernel - afterFirst;
            first += afterFirst - start;
            Thread.sleep(1);
        }
        System.out.println("first " + first + "\ninKernel " + inKernel + "\nlast " + last);
    }
}
