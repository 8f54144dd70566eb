#include "agent/core/unwind/frame_rule.h"

#include "agent/core/unwind/expression.h"

/* How a pointer is written: a form, and what it is relative to. */
enum {
    POINTER_FORM = 0x0f,
    POINTER_SIGNED = 0x08,
    POINTER_RELATION = 0x70,
    POINTER_FROM_ITSELF = 0x10,
    /* Four signed bytes from the start of the index, as every linker writes its entries. */
    POINTER_IN_INDEX = 0x3b,
};

enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE,
    /* These three have an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND = 0x3f,
};

enum {
    INDEX_ENTRY_SIZE = 8,
    MOST_REMEMBERED = 8,
};

/* A CIE: what the entries of many functions have in common. */
typedef struct {
    uint64_t code_factor;
    uint64_t data_factor;
    uint64_t return_column;
    uint64_t pointer_encoding;
    bool has_augmentation;
    bool is_signal_frame;
    ByteCursor instructions;
} Common;

/* Runs a function's instructions, which change the rule as they go through its code. */
typedef struct {
    Common common;
    UnwindSection frames;
    uint64_t location;
    uintptr_t wanted;
    FrameRule rule;
    FrameRule initial;
    FrameRule remembered[MOST_REMEMBERED];
    size_t remembered_count;
    /* An expression replaces both of these, but a later instruction may go back to either. */
    uint64_t cfa_register;
    uint64_t cfa_offset;
} Machine;

static ByteCursor reader_at(UnwindSection section, size_t offset)
{
    return bytes_from(bytes_of(section.bytes, section.size), offset);
}

static uint64_t read_pointer(ByteCursor *reader, uint64_t encoding, UnwindSection section)
{
    uint64_t relation = encoding & POINTER_RELATION;
    uint64_t base = relation == POINTER_FROM_ITSELF
                        ? section.address + (size_t)(reader->next - section.bytes)
                        : 0;
    uint64_t form = encoding & POINTER_FORM & ~(uint64_t)POINTER_SIGNED;
    bytes_require(reader, form <= 4 && relation <= POINTER_FROM_ITSELF);
    if (form == 1)
        return base +
               (encoding & POINTER_SIGNED ? take_signed_varint(reader) : take_varint(reader));
    size_t size = form == 2 ? 2 : form == 3 ? 4 : 8;
    return base +
           (encoding & POINTER_SIGNED ? take_signed_le(reader, size) : take_wide_le(reader, size));
}

typedef struct {
    uintptr_t frames;
    ByteCursor entries;
} Index;

static Index read_index(UnwindSection section)
{
    ByteCursor reader = reader_at(section, 0);
    uint64_t version = take_byte(&reader);
    uint64_t frames_encoding = take_byte(&reader);
    uint64_t count_encoding = take_byte(&reader);
    uint64_t entry_encoding = take_byte(&reader);
    uint64_t frames = read_pointer(&reader, frames_encoding, section);
    uint64_t count = read_pointer(&reader, count_encoding, section);
    ByteCursor entries = take_bytes(&reader, count * INDEX_ENTRY_SIZE);
    if (reader.malformed || version != 1 || entry_encoding != POINTER_IN_INDEX)
        return (Index){0};
    return (Index){(uintptr_t)frames, entries};
}

uintptr_t frame_rule_locate_frames(UnwindSection index)
{
    return read_index(index).frames;
}

/* The address of the entry of the last function that starts at or before `address`, or 0. */
static uintptr_t search_index(UnwindSection section, uintptr_t address)
{
    ByteCursor entries = read_index(section).entries;
    uintptr_t found = 0;
    size_t low = 0;
    for (size_t high = bytes_left(entries) / INDEX_ENTRY_SIZE; low < high;) {
        size_t middle = low + (high - low) / 2;
        ByteCursor entry = bytes_from(entries, middle * INDEX_ENTRY_SIZE);
        if (section.address + take_signed_le(&entry, 4) <= address) {
            found = section.address + (uintptr_t)take_signed_le(&entry, 4);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static ByteCursor read_entry(UnwindSection frames, size_t offset)
{
    ByteCursor reader = reader_at(frames, offset);
    return take_bytes(&reader, take_wide_le(&reader, 4));
}

/* Each letter after the "z" announces a field of `data`, or is a mark. */
static bool read_augmentation(Common *common, ByteCursor letters, ByteCursor data)
{
    for (uint64_t letter; (letter = take_byte(&letters));) {
        if (letter == 'R')
            common->pointer_encoding = take_byte(&data);
        else if (letter == 'P')
            read_pointer(&data, take_byte(&data) & POINTER_FORM, (UnwindSection){0});
        else if (letter == 'L')
            take_bytes(&data, 1);
        else if (letter == 'S')
            common->is_signal_frame = true;
        else if (letter != 'B' && letter != 'G')
            return false;
    }
    return !data.malformed;
}

static bool read_common(ByteCursor entry, Common *common)
{
    bool is_common = take_wide_le(&entry, 4) == 0;
    uint64_t version = take_byte(&entry);
    ByteCursor letters = entry;
    while (take_byte(&entry))
        continue;
    common->code_factor = take_varint(&entry);
    common->data_factor = take_signed_varint(&entry);
    common->return_column = version == 1 ? take_byte(&entry) : take_varint(&entry);
    uint64_t first_letter = take_byte(&letters);
    common->has_augmentation = first_letter == 'z';
    bool is_understood =
        common->has_augmentation
            ? read_augmentation(common, letters, take_bytes(&entry, take_varint(&entry)))
            : first_letter == 0;
    common->instructions = entry;
    return is_common && (version == 1 || version == 3) && is_understood && !entry.malformed;
}

/* NULL for a register that no walk needs. */
static Place *place_in(FrameRule *rule, const Common *common, uint64_t column)
{
    return column == common->return_column ? &rule->return_address
           : column == REGISTER_FP         ? &rule->fp
           : column == REGISTER_BX         ? &rule->bx
                                           : NULL;
}

static bool define_cfa(Machine *machine, ByteCursor *reader, uint64_t operation)
{
    if (operation == CFA_DEF_CFA_EXPRESSION) {
        ByteCursor expression = take_bytes(reader, take_varint(reader));
        machine->rule.cfa = expression_reduce(expression, machine->wanted, false);
        return true;
    }
    if (machine->rule.cfa.kind == PLACE_COMPUTED) {
        machine->cfa_register = machine->rule.cfa.base;
        machine->cfa_offset = (uint64_t)machine->rule.cfa.offset;
    }
    if (operation != CFA_DEF_CFA_OFFSET && operation != CFA_DEF_CFA_OFFSET_SF)
        machine->cfa_register = take_varint(reader);
    if (operation == CFA_DEF_CFA || operation == CFA_DEF_CFA_OFFSET)
        machine->cfa_offset = take_varint(reader);
    else if (operation != CFA_DEF_CFA_REGISTER)
        machine->cfa_offset = take_signed_varint(reader) * machine->common.data_factor;
    machine->rule.cfa = place_at(PLACE_COMPUTED, machine->cfa_register, machine->cfa_offset);
    return machine->cfa_register < BASE_CFA;
}

static Place read_place(const Machine *machine, ByteCursor *reader, uint64_t operation)
{
    uint64_t factor = machine->common.data_factor;
    switch (operation) {
    case CFA_OFFSET_EXTENDED:
        return place_at(PLACE_LOADED, BASE_CFA, take_varint(reader) * factor);
    case CFA_OFFSET_EXTENDED_SF:
        return place_at(PLACE_LOADED, BASE_CFA, take_signed_varint(reader) * factor);
    case CFA_VAL_OFFSET:
        return place_at(PLACE_COMPUTED, BASE_CFA, take_varint(reader) * factor);
    case CFA_VAL_OFFSET_SF:
        return place_at(PLACE_COMPUTED, BASE_CFA, take_signed_varint(reader) * factor);
    case CFA_REGISTER:
        return place_at(PLACE_COMPUTED, take_varint(reader), 0);
    case CFA_UNDEFINED:
        return (Place){.kind = PLACE_UNDEFINED};
    case CFA_SAME_VALUE:
        return (Place){.kind = PLACE_UNCHANGED};
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION: {
        ByteCursor expression = take_bytes(reader, take_varint(reader));
        Place value = expression_reduce(expression, machine->wanted, true);
        return operation == CFA_EXPRESSION ? place_load(value) : value;
    }
    default:
        bytes_require(reader, false);
        return (Place){.kind = PLACE_UNSUPPORTED};
    }
}

static void define_register(Machine *machine, ByteCursor *reader, uint64_t operation,
                            uint64_t column)
{
    Place unused;
    Place *place = place_in(&machine->rule, &machine->common, column);
    if (operation != CFA_RESTORE_EXTENDED)
        *(place ? place : &unused) = read_place(machine, reader, operation);
    else if (place)
        *place = *place_in(&machine->initial, &machine->common, column);
}

static bool obey(Machine *machine, ByteCursor *reader)
{
    uint64_t byte = take_byte(reader);
    uint64_t operation = byte > CFA_OPERAND ? byte & ~(uint64_t)CFA_OPERAND : byte;
    switch (operation) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* return addresses are stripped, whether signed or not */
        return true;
    case CFA_GNU_ARGS_SIZE:
        take_varint(reader);
        return true;
    case CFA_SET_LOC:
        machine->location = read_pointer(reader, machine->common.pointer_encoding, machine->frames);
        return true;
    case CFA_ADVANCE_LOC:
        machine->location += (byte & CFA_OPERAND) * machine->common.code_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location += take_wide_le(reader, (size_t)1 << (operation - CFA_ADVANCE_LOC1)) *
                             machine->common.code_factor;
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->rule;
        return true;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count == 0)
            return false;
        machine->rule = machine->remembered[--machine->remembered_count];
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
    case CFA_DEF_CFA_EXPRESSION:
        return define_cfa(machine, reader, operation);
    case CFA_OFFSET:
        define_register(machine, reader, CFA_OFFSET_EXTENDED, byte & CFA_OPERAND);
        return true;
    case CFA_RESTORE:
        define_register(machine, reader, CFA_RESTORE_EXTENDED, byte & CFA_OPERAND);
        return true;
    default:
        define_register(machine, reader, operation, take_varint(reader));
        return true;
    }
}

static bool run(Machine *machine, ByteCursor instructions)
{
    while (bytes_left(instructions) && machine->location <= machine->wanted) {
        if (!obey(machine, &instructions))
            return false;
    }
    return !instructions.malformed;
}

FrameRule frame_rule_find(const UnwindTable *table, uintptr_t address)
{
    const FrameRule none = {.kind = RULE_NONE};
    UnwindSection frames = table->frames;
    Machine machine = {.frames = frames, .wanted = address};
    ByteCursor entry = read_entry(frames, search_index(table->index, address) - frames.address);
    size_t common_offset = (size_t)(entry.next - frames.bytes);
    common_offset -= (size_t)take_wide_le(&entry, 4);
    if (entry.malformed || !read_common(read_entry(frames, common_offset), &machine.common))
        return none;
    uint64_t encoding = machine.common.pointer_encoding;
    machine.location = read_pointer(&entry, encoding, frames);
    uint64_t code_size = read_pointer(&entry, encoding & POINTER_FORM, frames);
    if (machine.common.has_augmentation)
        take_bytes(&entry, take_varint(&entry));
    if (address - machine.location >= code_size || !run(&machine, machine.common.instructions))
        return none;
    machine.initial = machine.rule;
    machine.rule.kind = machine.common.is_signal_frame ? RULE_SIGNAL : RULE_CALL;
    return run(&machine, entry) ? machine.rule : none;
}
