// What C# cannot say: explicit tail calls, `jmp`, and a fault handler. Probed.cs runs it.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly Jumps { }

.class public abstract sealed Jumps extends [mscorlib]System.Object
{
    // The first branch leads to the `ret` of the tail call.
    .method static int32 Even(int32 n) noinlining
    {
        ldc.i4.1
        ldarg.0
        brfalse.s done
        pop
        ldarg.0
        ldc.i4.1
        sub
        tail. call int32 Jumps::Odd(int32)
    done:
        ret
    }

    .method static int32 Odd(int32 n) noinlining
    {
        ldarg.0
        brtrue.s more
        ldc.i4.0
        ret
    more:
        ldarg.0
        ldc.i4.1
        sub
        tail. call int32 Jumps::Even(int32)
        ret
    }

    .method static int32 Jump(int32 n)
    {
        jmp int32 Jumps::Even(int32)
    }

    .method static void Throw() noinlining
    {
        newobj instance void [mscorlib]System.Exception::.ctor()
        throw
    }

    .method static int32 ThrowsBeforeTail()
    {
        .try {
            call void Jumps::Throw()
            leave.s tail_call
        } fault {
            call void Jumps::InFault()
            endfault
        }
    tail_call:
        ldc.i4.0
        tail. call int32 Jumps::Even(int32)
        ret
    }

    .method static int32 CatchesBeforeTail()
    {
        .try {
            call int32 Jumps::ThrowsBeforeTail()
            pop
            leave.s tail_call
        } catch [mscorlib]System.Exception {
            pop
            leave.s tail_call
        }
    tail_call:
        call void Jumps::AfterCatch()
        ldc.i4.0
        tail. call int32 Jumps::Even(int32)
        ret
    }

    .method static void InFault() { ret }

    .method static void AfterCatch() { ret }

    .method public static void Run()
    {
        // Far deeper than the stack, if each call kept a frame.
        ldc.i4 2000000
        call int32 Jumps::Jump(int32)
        call int32 Jumps::CatchesBeforeTail()
        add
        call void [mscorlib]System.Console::WriteLine(int32)
        ret
    }
}
