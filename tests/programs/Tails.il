// What C# cannot say: tail calls, jmp, and a method that does not compile.
.assembly extern mscorlib {}
.assembly Tails {}
.class public Tails extends [mscorlib]System.Object {
  .method static void Ping(int32 n) {
    ldarg.0  brfalse done
    ldarg.0  ldc.i4.1  sub  tail. call void Tails::Pong(int32)  ret
    done: ret
  }
  .method static void Pong(int32 n) {
    ldarg.0  tail. call void Tails::Ping(int32)  ret
  }
  .method static void Again(int32 n) {
    ldarg.0  brfalse done
    ldarg.0  ldc.i4.1  sub  tail. call void Tails::Again(int32)  ret
    done: ret
  }
  .method static void Jump() { jmp void Tails::Landing() }
  .method static void Landing() { ret }
  .method static void Last() { ret }
  .method static void Invalid() noinlining { pop  pop  ret }
  .method static void Main() {
    .entrypoint
    ldc.i4 100000  call void Tails::Ping(int32)
    ldc.i4 5000  call void Tails::Again(int32)
    call void Tails::Jump()
    .try { call void Tails::Invalid()  leave next }
    catch [mscorlib]System.InvalidProgramException { pop  leave next }
    next: call void Tails::Last()
    ret
  }
}
