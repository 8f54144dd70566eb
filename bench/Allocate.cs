// Allocate.exe COUNT: allocates small objects of three kinds, ten frames deep.
class Pair { public object Left, Right; }

static class Allocate
{
    public static object Kept;

    static int Descend(int depth, int count)
    {
        if (depth > 0)
            return Descend(depth - 1, count) + 1;
        for (int i = 0; i < count; i += 3)
            Kept = new Pair { Left = new byte[i & 31], Right = i };
        return 0;
    }

    static void Main(string[] args) => Descend(8, int.Parse(args[0]));
}
