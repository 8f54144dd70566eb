#include "agent/core/unwind/expression.h"

enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DROP = 0x13,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,

    MOST_TERMS = 8,
};

/* Its value is that of the place plus the number. */
typedef struct {
    Place place;
    uint64_t number;
} Term;

typedef struct {
    Term terms[MOST_TERMS];
    size_t count;
} Terms;

static const Place unsupported = {.kind = PLACE_UNSUPPORTED};

Place place_at(PlaceKind kind, uint64_t base, uint64_t offset)
{
    if (base > BASE_ZERO || (int64_t)offset != (int32_t)offset)
        return unsupported;
    return (Place){.kind = (uint8_t)kind, .base = (uint8_t)base, .offset = (int32_t)offset};
}

Place place_load(Place address)
{
    return address.kind == PLACE_COMPUTED
               ? place_at(PLACE_LOADED, address.base, (uint64_t)address.offset)
               : unsupported;
}

static Place place_of(Term term)
{
    if (term.place.kind == PLACE_COMPUTED)
        return place_at(PLACE_COMPUTED, term.place.base, term.number);
    term.place.addend = (int16_t)term.number;
    return term.place.addend == (int64_t)term.number ? term.place : unsupported;
}

static bool push(Terms *terms, uint64_t base, uint64_t number)
{
    if (terms->count == MOST_TERMS)
        return false;
    terms->terms[terms->count++] = (Term){place_at(PLACE_COMPUTED, base, 0), number};
    return true;
}

static bool is_constant(const Term *term)
{
    return term->place.kind == PLACE_COMPUTED && term->place.base == BASE_ZERO;
}

static bool combine(Terms *terms, uint64_t operation)
{
    if (terms->count < 2 || !is_constant(&terms->terms[terms->count - 1]))
        return false;
    uint64_t right = terms->terms[--terms->count].number;
    Term *left = &terms->terms[terms->count - 1];
    if (operation == OP_PLUS || operation == OP_MINUS) {
        left->number += operation == OP_PLUS ? right : -right;
        return true;
    }
    /* With these three, a PLT entry tells from the pc whether it has pushed its number yet. */
    if (operation == OP_AND)
        left->number &= right;
    else if (operation == OP_GE)
        left->number = (int64_t)left->number >= (int64_t)right;
    else if (operation == OP_SHL && right < 64)
        left->number <<= right;
    else
        return false;
    return is_constant(left);
}

static bool apply(Terms *terms, ByteCursor *reader, uintptr_t pc)
{
    uint64_t operation = take_byte(reader);
    if (operation >= OP_LIT0 && operation <= OP_LIT31)
        return push(terms, BASE_ZERO, operation - OP_LIT0);
    if (operation >= OP_BREG0 && operation <= OP_BREG31) {
        uint64_t base = operation - OP_BREG0;
        uint64_t offset = take_signed_varint(reader);
        return base == REGISTER_PC ? push(terms, BASE_ZERO, pc + offset)
                                   : push(terms, base, offset);
    }
    if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
        size_t size = (size_t)1 << (operation - OP_CONST1U) / 2;
        return push(terms, BASE_ZERO,
                    operation % 2 ? take_signed_le(reader, size) : take_wide_le(reader, size));
    }
    if (operation == OP_CONSTU || operation == OP_CONSTS)
        return push(terms, BASE_ZERO,
                    (operation == OP_CONSTS ? take_signed_varint(reader) : take_varint(reader)));
    if (terms->count == 0)
        return false;
    Term *top = &terms->terms[terms->count - 1];
    if (operation == OP_DEREF)
        *top = (Term){.place = place_load(place_of(*top))};
    else if (operation == OP_PLUS_UCONST)
        top->number += take_varint(reader);
    else if (operation == OP_DROP)
        terms->count--;
    else
        return combine(terms, operation);
    return true;
}

Place expression_reduce(ByteCursor expression, uintptr_t pc, bool starts_with_cfa)
{
    Terms terms = {0};
    if (starts_with_cfa)
        push(&terms, BASE_CFA, 0);
    while (bytes_left(expression)) {
        if (!apply(&terms, &expression, pc))
            return unsupported;
    }
    return expression.malformed || !terms.count ? unsupported
                                                : place_of(terms.terms[terms.count - 1]);
}
