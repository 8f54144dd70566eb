#include "agent/coreclr/calls/il/rewrite.h"

#include <stdlib.h>

enum {
    /* So that no size or offset can overflow, however many probes it gets. */
    LONGEST_CODE = 1 << 24,
    MOST_CLAUSES = (1 << 24) / IL_FAT_CLAUSE_SIZE - 1,
    PROBE_STACK = 2,
    CALL_SIZE = 20,
};

/* The code is written twice: with no buffer to learn where all goes, and then for good. */
typedef struct {
    const IlBody *body;
    const IlProbes *probes;
    uint8_t *out;
    uint32_t size;
    /* By old offset, the end included. 0 where no instruction starts, since a probe is there. */
    uint32_t *new_offsets;
    uint32_t try_start;
    uint32_t epilogue;
    bool is_malformed;
} Rewriter;

static void emit_number(Rewriter *rewriter, uint64_t number, uint32_t width)
{
    if (rewriter->out)
        put_le(rewriter->out + rewriter->size, number, width);
    rewriter->size += width;
}

static void emit(Rewriter *rewriter, uint16_t opcode, uint64_t operand, uint32_t width)
{
    if (opcode > UINT8_MAX)
        emit_number(rewriter, opcode >> 8, 1);
    emit_number(rewriter, opcode & UINT8_MAX, 1);
    emit_number(rewriter, operand, width);
}

static void emit_bytes(Rewriter *rewriter, ByteCursor bytes)
{
    if (rewriter->out)
        put_bytes(rewriter->out + rewriter->size, bytes.next, bytes_left(bytes));
    rewriter->size += (uint32_t)bytes_left(bytes);
}

static void emit_address(Rewriter *rewriter, uint64_t address)
{
    emit(rewriter, IL_LDC_I8, address, 8);
    emit(rewriter, IL_CONV_I, 0, 0);
}

static void emit_probe(Rewriter *rewriter, uint64_t function)
{
    const IlProbes *probes = rewriter->probes;
    if (probes->layout != PROBES_AROUND) {
        emit_address(rewriter, probes->gate);
        emit(rewriter, IL_LDIND_I4, 0, 0);
        emit(rewriter, IL_BRFALSE_S, CALL_SIZE, 1);
    }
    emit(rewriter, IL_LDC_I4, probes->method, 4);
    emit_address(rewriter, function);
    emit(rewriter, IL_CALLI, probes->signature, 4);
}

static uint32_t moved(Rewriter *rewriter, int64_t old_offset)
{
    bool is_inside = old_offset >= 0 && old_offset <= (int64_t)bytes_left(rewriter->body->code);
    uint32_t offset = is_inside ? rewriter->new_offsets[old_offset] : 0;
    rewriter->is_malformed |= rewriter->out && !offset;
    return offset;
}

/* Where only the entry has a probe, all else moves together, and short branches can stay short. */
static void emit_branch(Rewriter *rewriter, IlInstruction branch)
{
    uint32_t old_width = branch.target_size;
    uint32_t width = rewriter->probes->layout == PROBES_AT_ENTRY ? old_width : 4;
    uint32_t count = (uint32_t)bytes_left(branch.targets) / old_width;
    uint16_t opcode = width == old_width            ? branch.opcode
                      : branch.opcode == IL_LEAVE_S ? IL_LEAVE
                                                    : branch.opcode + (IL_BR - IL_BR_S);
    emit(rewriter, opcode, count, opcode == IL_SWITCH ? 4 : 0);
    uint32_t end = rewriter->size + count * width;
    int64_t old_end = branch.bytes.end - rewriter->body->code.next;
    while (bytes_left(branch.targets)) {
        uint32_t raw = take_le(&branch.targets, old_width);
        int64_t target = old_end + (old_width == 1 ? (int8_t)raw : (int32_t)raw);
        rewriter->is_malformed |= target == (int64_t)bytes_left(rewriter->body->code);
        emit_number(rewriter, moved(rewriter, target) - end, width);
    }
}

static void emit_jump_to_epilogue(Rewriter *rewriter)
{
    if (rewriter->probes->locals)
        emit(rewriter, IL_STLOC, rewriter->probes->result_local, 2);
    emit(rewriter, IL_LEAVE, rewriter->epilogue - (rewriter->size + 5), 4);
}

/* A tail call gets a `ret` of its own, because a branch may lead to the one that follows it. */
static void emit_exit(Rewriter *rewriter, IlInstruction exit, ByteCursor rest)
{
    emit_probe(rewriter, rewriter->probes->leave);
    emit_bytes(rewriter, exit.bytes);
    if (exit.is_tail_call && exit.opcode != IL_JMP) {
        rewriter->is_malformed |= take_byte(&rest) != IL_RET;
        emit(rewriter, IL_RET, 0, 0);
    }
}

static void emit_instruction(Rewriter *rewriter, IlInstruction instruction, ByteCursor rest)
{
    ProbeLayout layout = rewriter->probes->layout;
    bool is_exit = instruction.opcode == IL_RET || instruction.is_tail_call;
    if (instruction.target_size)
        emit_branch(rewriter, instruction);
    else if (!is_exit || layout == PROBES_AT_ENTRY)
        emit_bytes(rewriter, instruction.bytes);
    else if (layout == PROBES_AT_EXITS)
        emit_exit(rewriter, instruction, rest);
    else if (instruction.is_tail_call)
        rewriter->is_malformed = true;
    else
        emit_jump_to_epilogue(rewriter);
}

static void emit_handler_and_epilogue(Rewriter *rewriter)
{
    emit_probe(rewriter, rewriter->probes->leave);
    emit(rewriter, IL_ENDFAULT, 0, 0);
    rewriter->epilogue = rewriter->size;
    emit_probe(rewriter, rewriter->probes->leave);
    if (rewriter->probes->locals)
        emit(rewriter, IL_LDLOC, rewriter->probes->result_local, 2);
    emit(rewriter, IL_RET, 0, 0);
}

static void emit_code(Rewriter *rewriter)
{
    bool has_try = rewriter->probes->layout == PROBES_AROUND;
    rewriter->size = 0;
    emit_probe(rewriter, rewriter->probes->enter);
    rewriter->try_start = rewriter->size;
    /* The method's own regions and loops then start strictly inside ours. */
    if (has_try)
        emit(rewriter, IL_NOP, 0, 0);
    ByteCursor code = rewriter->body->code;
    for (;;) {
        rewriter->new_offsets[code.next - rewriter->body->code.next] = rewriter->size;
        if (!bytes_left(code))
            break;
        IlInstruction instruction = il_take_instruction(&code);
        emit_instruction(rewriter, instruction, code);
    }
    rewriter->is_malformed |= code.malformed;
    if (has_try)
        emit_handler_and_epilogue(rewriter);
}

static void emit_clause(Rewriter *rewriter, IlClause clause)
{
    uint32_t fields[] = {clause.kind,    clause.start,          clause.length,
                         clause.handler, clause.handler_length, clause.class_or_filter};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        emit_number(rewriter, fields[i], 4);
}

static IlClause moved_clause(Rewriter *rewriter, IlClause old)
{
    IlClause clause = old;
    clause.start = moved(rewriter, old.start);
    clause.length = moved(rewriter, (int64_t)old.start + old.length) - clause.start;
    clause.handler = moved(rewriter, old.handler);
    clause.handler_length =
        moved(rewriter, (int64_t)old.handler + old.handler_length) - clause.handler;
    if (old.kind & IL_CLAUSE_FILTER)
        clause.class_or_filter = moved(rewriter, old.class_or_filter);
    return clause;
}

static uint32_t count_clauses(const Rewriter *rewriter)
{
    const IlBody *body = rewriter->body;
    size_t clause_size = body->has_fat_clauses ? IL_FAT_CLAUSE_SIZE : IL_FAT_CLAUSE_SIZE / 2;
    return (uint32_t)(bytes_left(body->clauses) / clause_size) +
           (rewriter->probes->layout == PROBES_AROUND);
}

/* An inner clause must come before those around it, so ours is the last. */
static void emit_clauses(Rewriter *rewriter)
{
    const IlBody *body = rewriter->body;
    emit_number(rewriter, 0, -rewriter->size % 4);
    emit_number(rewriter, IL_SECTION_CLAUSES | IL_SECTION_FAT, 1);
    emit_number(rewriter, 4 + count_clauses(rewriter) * IL_FAT_CLAUSE_SIZE, 3);
    for (ByteCursor old = body->clauses; bytes_left(old);)
        emit_clause(rewriter, moved_clause(rewriter, il_take_clause(&old, body->has_fat_clauses)));
    uint32_t end = rewriter->new_offsets[bytes_left(body->code)];
    if (rewriter->probes->layout == PROBES_AROUND)
        emit_clause(rewriter, (IlClause){.kind = IL_CLAUSE_FAULT,
                                         .start = rewriter->try_start,
                                         .length = end - rewriter->try_start,
                                         .handler = end,
                                         .handler_length = rewriter->epilogue - end});
}

static uint8_t *put_header(uint8_t *out, const Rewriter *rewriter)
{
    const IlBody *body = rewriter->body;
    *out++ = IL_HEADER_FAT | (count_clauses(rewriter) ? IL_HEADER_HAS_SECTIONS : 0) |
             (body->zeroes_locals ? IL_HEADER_ZEROES_LOCALS : 0);
    *out++ = IL_FAT_HEADER_SIZE / 4 << 4;
    /* Only before a return or a tail call does a probe run on top of the method's own values. */
    uint32_t beneath = rewriter->probes->layout == PROBES_AT_EXITS ? body->max_stack : 0;
    uint32_t needed = beneath + PROBE_STACK;
    out = put_le(out, needed > body->max_stack ? needed : body->max_stack, 2);
    out = put_le(out, rewriter->size, 4);
    return put_le(out, rewriter->probes->locals ? rewriter->probes->locals : body->locals, 4);
}

/* The runtime takes the entry at or before an offset as it is, so each instruction needs one. */
static void fill_map(const Rewriter *rewriter, RewrittenBody *result)
{
    for (uint32_t old = 0; old < bytes_left(rewriter->body->code); old++) {
        if (rewriter->new_offsets[old])
            result->map[result->map_count++] =
                (IlMapEntry){.old_offset = old,
                             .new_offset = old ? rewriter->new_offsets[old] : 0,
                             .is_accurate = true};
    }
}

static bool write_body(Rewriter *rewriter, RewrittenBody *result)
{
    emit_code(rewriter);
    uint32_t clauses = count_clauses(rewriter);
    if (rewriter->is_malformed || clauses > MOST_CLAUSES)
        return false;
    result->bytes = malloc(IL_FAT_HEADER_SIZE + rewriter->size + 8 + clauses * IL_FAT_CLAUSE_SIZE);
    result->map = malloc(bytes_left(rewriter->body->code) * sizeof *result->map);
    if (!result->bytes || !result->map)
        return false;
    rewriter->out = put_header(result->bytes, rewriter);
    emit_code(rewriter);
    if (clauses)
        emit_clauses(rewriter);
    result->size = IL_FAT_HEADER_SIZE + rewriter->size;
    fill_map(rewriter, result);
    return !rewriter->is_malformed;
}

bool il_rewrite(const IlBody *body, const IlProbes *probes, RewrittenBody *result)
{
    *result = (RewrittenBody){0};
    size_t size = bytes_left(body->code);
    if (size > LONGEST_CODE || body->max_stack > UINT16_MAX - PROBE_STACK)
        return false;
    Rewriter rewriter = {
        .body = body, .probes = probes, .new_offsets = calloc(size + 1, sizeof(uint32_t))};
    bool is_done = rewriter.new_offsets && write_body(&rewriter, result);
    free(rewriter.new_offsets);
    return is_done;
}

void il_free(RewrittenBody *result)
{
    free(result->bytes);
    free(result->map);
    *result = (RewrittenBody){0};
}
