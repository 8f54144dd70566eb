#include "agent/jvmti/classes/probe_bodies.h"

#include "agent/jvmti/calls/frame_keys.h"
#include "agent/jvmti/calls/writer_slots.h"
#include "agent/jvmti/counts/counter_pages.h"

/* The locals after the parameters. All but NUMBER are longs. */
enum {
    THREAD_ID = 3,
    ADDRESS = 5,
    WRITER = 7,
    LENGTHS = 9,
    KEY = 11,
    NUMBER = 13,
    CHUNK = THREAD_ID, /* once that is done with */
};

static void emit_thread(Assembler *code, const CounterPlaces *places)
{
    emit_call(code, OP_INVOKESTATIC,
              (MemberName){"java/lang/Thread", places->jdk.current_thread, "()Ljava/lang/Thread;"});
}

static void emit_find_thread_id(Assembler *code, const CounterPlaces *places)
{
    emit_unsafe(code);
    emit_thread(code, places);
    emit_long(code, places->id_offset);
    emit_load(code, OF_LONG);
    EMIT(code, OP_LSTORE, THREAD_ID);
}

static void emit_get(Assembler *code, MemoryAccess access, uint8_t base, uint64_t offset)
{
    emit_address(code, base, offset);
    emit_load(code, access);
}

/* The address is on the stack. */
static void emit_add_one_and_return(Assembler *code)
{
    EMIT(code, OP_LSTORE, ADDRESS);
    emit_address(code, ADDRESS, 0);
    emit_get(code, OF_LONG, ADDRESS, 0);
    EMIT(code, OP_LCONST_1, OP_LADD);
    emit_store(code, OF_LONG);
    EMIT(code, OP_RETURN);
}

/*  static void hit(int counter) {
 *      if (counter < ROW_COUNTERS && id < ROW_THREADS && id > 0) { rows[id][counter]++; return; }
 *      page = NO_PAGE + table[id % COUNTER_SLOTS][counter / PAGE_COUNTERS];
 *      if (page.owner == id) page.counts[counter % PAGE_COUNTERS]++;
 *      else Miss.hit(id, counter);
 *  } */
static void emit_hit(Assembler *code, const CounterPlaces *places)
{
    emit_find_thread_id(code, places);
    EMIT(code, OP_ILOAD_0, OP_BIPUSH, ROW_COUNTER_BITS, OP_IUSHR);
    emit_unless(code, OP_IFNE);
    EMIT(code, OP_LLOAD, THREAD_ID);
    emit_long(code, ROW_THREADS);
    EMIT(code, OP_LCMP);
    emit_unless(code, OP_IFGE);
    EMIT(code, OP_LLOAD, THREAD_ID, OP_LCONST_0, OP_LCMP);
    emit_unless(code, OP_IFLE);
    EMIT(code, OP_LLOAD, THREAD_ID, OP_BIPUSH, ROW_COUNTER_BITS + 3, OP_LSHL);
    EMIT(code, OP_ILOAD_0, OP_BIPUSH, 3, OP_ISHL, OP_I2L);
    emit_long(code, places->rows);
    EMIT(code, OP_LADD, OP_LADD);
    emit_add_one_and_return(code);

    emit_otherwise(code);
    emit_unsafe(code);
    EMIT(code, OP_ACONST_NULL, OP_LLOAD, THREAD_ID, OP_L2I);
    emit_int(code, COUNTER_SLOTS - 1);
    EMIT(code, OP_IAND, OP_BIPUSH, COUNTER_GROUP_BITS + 3, OP_ISHL, OP_I2L);
    emit_long(code, places->table);
    EMIT(code, OP_LADD, OP_ILOAD_0, OP_BIPUSH, COUNTER_PAGE_BITS, OP_IUSHR, OP_BIPUSH, 3, OP_ISHL,
         OP_I2L, OP_LADD);
    emit_load(code, OF_LONG);
    emit_long(code, places->no_page);
    EMIT(code, OP_LADD, OP_LSTORE, ADDRESS);
    emit_get(code, OF_LONG, ADDRESS, offsetof(CounterPage, owner));
    EMIT(code, OP_LLOAD, THREAD_ID, OP_LCMP);
    emit_unless(code, OP_IFNE);
    EMIT(code, OP_LLOAD, ADDRESS, OP_ILOAD_0);
    emit_int(code, PAGE_COUNTERS - 1);
    EMIT(code, OP_IAND, OP_BIPUSH, 3, OP_ISHL, OP_BIPUSH, offsetof(CounterPage, counts), OP_IADD,
         OP_I2L, OP_LADD);
    emit_add_one_and_return(code);

    emit_otherwise(code);
    EMIT(code, OP_LLOAD, THREAD_ID, OP_ILOAD_0);
}

/*  slot = slots[id % WRITER_SLOTS];
 *  unless (slot.owner == id + 1) fall back;
 *  writer = slot.writer; */
static void emit_find_writer(Assembler *code, const CounterPlaces *places)
{
    emit_find_thread_id(code, places);
    EMIT(code, OP_LLOAD, THREAD_ID);
    emit_long(code, WRITER_SLOTS - 1);
    EMIT(code, OP_LAND, OP_BIPUSH, WRITER_SLOT_BITS, OP_LSHL, OP_LSTORE, ADDRESS);
    emit_get(code, OF_LONG, ADDRESS, places->writer_slots + offsetof(WriterSlot, owner));
    EMIT(code, OP_LLOAD, THREAD_ID, OP_LCONST_1, OP_LADD, OP_LCMP);
    emit_unless(code, OP_IFNE);
    emit_get(code, OF_LONG, ADDRESS, places->writer_slots + offsetof(WriterSlot, writer));
    EMIT(code, OP_LSTORE, WRITER);
}

/* Leaves the innermost frame's key on the stack, and its address in ADDRESS. */
static void emit_get_top(Assembler *code)
{
    emit_get(code, OF_LONG, WRITER, offsetof(CallWriter, top));
    EMIT(code, OP_LSTORE, ADDRESS);
    emit_get(code, OF_LONG, ADDRESS, 0);
}

/* Java cannot read the processor's clock, so it writes a step only while the thread's calls are
 * timed by the ticker, and that has not moved. In other chunks `reading` is no time of the ticker.
 *
 *  lengths = writer.lengths;
 *  unless (ticker == writer.clock.reading && (int) lengths < writer.quick_steps) fall back; */
static void emit_check_room(Assembler *code, const CounterPlaces *places)
{
    emit_unsafe(code);
    EMIT(code, OP_ACONST_NULL);
    emit_long(code, places->ticker);
    emit_load(code, OF_LONG);
    emit_get(code, OF_LONG, WRITER, offsetof(CallWriter, clock.reading));
    EMIT(code, OP_LCMP);
    emit_unless(code, OP_IFNE);
    emit_get(code, OF_LONG, WRITER, offsetof(CallWriter, lengths));
    EMIT(code, OP_LSTORE, LENGTHS, OP_LLOAD, LENGTHS, OP_L2I);
    emit_get(code, OF_INT, WRITER, offsetof(CallWriter, quick_steps));
    emit_unless(code, OP_IF_ICMPGE);
}

/* As calls_commit_step, and moves writer.top, which ADDRESS holds.
 *
 * In the interpreter each store is a call, which can overflow the stack. So the writer changes
 * last, by two calls that are alike: neither is made, or both. Until then the next step replaces
 * this. */
static void emit_commit_step(Assembler *code, bool is_enter)
{
    emit_get(code, OF_LONG, WRITER, offsetof(CallWriter, chunk));
    EMIT(code, OP_LSTORE, CHUNK);
    emit_address(code, CHUNK, sizeof(ChunkHeader));
    EMIT(code, OP_LLOAD, LENGTHS, OP_L2I, OP_I2L, OP_LADD, OP_BIPUSH, step_make(0, is_enter));
    emit_store(code, OF_BYTE);

    EMIT(code, OP_LLOAD, LENGTHS);
    emit_long(code, (is_enter ? (uint64_t)sizeof(uint16_t) << 32 : 0) | 1);
    EMIT(code, OP_LADD, OP_LSTORE, LENGTHS);
    emit_address(code, CHUNK, offsetof(ChunkHeader, lengths));
    EMIT(code, OP_LLOAD, LENGTHS);
    emit_store(code, OF_LONG_RELEASE);

    emit_address(code, WRITER, offsetof(CallWriter, lengths));
    EMIT(code, OP_LLOAD, LENGTHS);
    emit_store(code, OF_LONG);
    emit_address(code, WRITER, offsetof(CallWriter, top));
    EMIT(code, OP_LLOAD, ADDRESS);
    emit_long(code, is_enter ? sizeof(CallKey) : -sizeof(CallKey));
    EMIT(code, OP_LADD);
    emit_store(code, OF_LONG);
}

/*  static long enter(int counter, int mark) {
 *      number = numbers[counter];
 *      unless (method_fits_one_word(number) && key_expects(*writer.top, mark)) fall back;
 *      return calls_try_enter(writer, key_above(*writer.top, number), number);
 *  } */
static void emit_enter(Assembler *code, const CounterPlaces *places)
{
    emit_find_writer(code, places);
    emit_check_room(code, places);
    EMIT(code, OP_ILOAD_0, OP_I2L, OP_BIPUSH, 2, OP_LSHL, OP_LSTORE, ADDRESS);
    emit_get(code, OF_INT, ADDRESS, places->numbers);
    EMIT(code, OP_DUP, OP_ISTORE, NUMBER);
    emit_unless(code, OP_IFEQ);
    EMIT(code, OP_ILOAD, NUMBER, OP_ICONST_1, OP_IADD, OP_BIPUSH, 16, OP_IUSHR);
    emit_unless(code, OP_IFNE);

    /* The product is 0 if the frame has no mark, or has this one. */
    emit_get_top(code);
    EMIT(code, OP_LSTORE, KEY, OP_LLOAD, KEY, OP_L2I);
    emit_int(code, KEY_MARK_MASK);
    EMIT(code, OP_IAND, OP_DUP, OP_ILOAD, 1, OP_ISUB, OP_IMUL);
    emit_unless(code, OP_IFNE);

    EMIT(code, OP_LLOAD, KEY);
    emit_long(code, KEY_BELOW_DEPTH);
    EMIT(code, OP_LOR, OP_LCONST_1, OP_LADD, OP_ILOAD, NUMBER, OP_BIPUSH, KEY_NUMBER_SHIFT, OP_ISHL,
         OP_I2L, OP_LADD, OP_LSTORE, KEY);
    emit_address(code, ADDRESS, sizeof(CallKey));
    EMIT(code, OP_LLOAD, KEY);
    emit_store(code, OF_LONG);

    emit_unsafe(code);
    EMIT(code, OP_ACONST_NULL);
    emit_get(code, OF_LONG, WRITER, offsetof(CallWriter, words));
    EMIT(code, OP_LLOAD, LENGTHS, OP_BIPUSH, 32, OP_LUSHR, OP_LADD, OP_ILOAD, NUMBER, OP_I2C);
    emit_store(code, OF_CHAR);
    emit_commit_step(code, true);
    EMIT(code, OP_LLOAD, KEY, OP_LRETURN);

    emit_otherwise(code);
    emit_thread(code, places);
    EMIT(code, OP_ILOAD_0, OP_ILOAD, 1);
}

/*  static void leave(long key) { unless (calls_try_leave(writer, key)) fall back; } */
static void emit_leave(Assembler *code, const CounterPlaces *places)
{
    emit_find_writer(code, places);
    emit_check_room(code, places);
    emit_get_top(code);
    EMIT(code, OP_LLOAD, 0, OP_LCMP);
    emit_unless(code, OP_IFNE);
    emit_commit_step(code, false);
    EMIT(code, OP_RETURN);

    emit_otherwise(code);
    emit_thread(code, places);
    EMIT(code, OP_LLOAD, 0);
}

/*  static void settle(long key, int mark) {
 *      unless ((*writer.top & ~KEY_MARK_MASK) == key) fall back;
 *      *writer.top = key | mark;
 *  } */
static void emit_settle(Assembler *code, const CounterPlaces *places)
{
    emit_find_writer(code, places);
    emit_get_top(code);
    emit_long(code, ~(uint64_t)KEY_MARK_MASK);
    EMIT(code, OP_LAND, OP_LLOAD, 0, OP_LCMP);
    emit_unless(code, OP_IFNE);
    emit_address(code, ADDRESS, 0);
    EMIT(code, OP_LLOAD, 0, OP_ILOAD, 2, OP_I2L, OP_LOR);
    emit_store(code, OF_LONG);
    EMIT(code, OP_RETURN);

    emit_otherwise(code);
    emit_thread(code, places);
    EMIT(code, OP_LLOAD, 0, OP_ILOAD, 2);
}

static void emit_unwind(Assembler *code, const CounterPlaces *places)
{
    emit_thread(code, places);
    EMIT(code, OP_LLOAD, 0);
}

static void emit_pass_exception(Assembler *code, const CounterPlaces *places)
{
    emit_thread(code, places);
    EMIT(code, OP_ALOAD_0);
}

/*  static void caught(Throwable e) { if (e instanceof VirtualMachineError) Miss.caught(...); } */
static void emit_caught(Assembler *code, const CounterPlaces *places)
{
    static const char error[] = "java/lang/VirtualMachineError";
    EMIT(code, OP_ALOAD_0, OP_INSTANCEOF);
    buffer_add(&code->code, constants_add_class(code->pool, bytes_of(error, sizeof error - 1)), 2);
    emit_unless(code, OP_IFNE);
    EMIT(code, OP_RETURN);
    emit_otherwise(code);
    emit_pass_exception(code, places);
}

void probe_body_emit(Assembler *code, const CounterPlaces *places, Probe probe, MemberName native)
{
    /* Each ends with the arguments of its native method on the stack. */
    static void (*const emitters[PROBE_COUNT])(Assembler *, const CounterPlaces *) = {
        [PROBE_HIT] = emit_hit,
        [PROBE_ENTER] = emit_enter,
        [PROBE_LEAVE] = emit_leave,
        [PROBE_SETTLE] = emit_settle,
        [PROBE_UNWIND] = emit_unwind,
        [PROBE_THROWN] = emit_pass_exception,
        [PROBE_MADE] = emit_pass_exception,
        [PROBE_CAUGHT] = emit_caught,
    };
    emitters[probe](code, places);
    emit_call(code, OP_INVOKESTATIC, native);
    EMIT(code, probe == PROBE_ENTER ? OP_LRETURN : OP_RETURN);
}
