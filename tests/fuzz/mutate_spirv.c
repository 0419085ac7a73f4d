// Changes a module an instruction or an operand at a time. Changes to its bytes would nearly all
// break its framing, and so reach nothing.
#include <string.h>

#include "base/memory.h"
#include "fuzz/scribble.h"
#include "shader/spirv/spirv.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum { HEADER_WORDS = 5, BOUND_WORD = 3, TRIES_FOR_A_LIKE = 40 };

typedef struct {
    uint32_t *words;
    size_t count, room;
    size_t *starts; // of its instructions
    size_t instructions;
    Dice dice;
} Mutant;

static size_t length_at(const Mutant *m, size_t at)
{
    return m->words[at] >> SpvWordCountShift;
}

static bool find_instructions(Mutant *m)
{
    size_t at = HEADER_WORDS;
    for (; at < m->count && length_at(m, at); at += length_at(m, at))
        if ((m->words[at] & SpvOpCodeMask) != SpvOpLine)
            m->starts[m->instructions++] = at;
    return at == m->count && m->instructions;
}

static size_t any_instruction(Mutant *m)
{
    return m->starts[throw_dice(&m->dice) % m->instructions];
}

// One with the same opcode and length, if that is soon found.
static size_t like_instruction(Mutant *m, size_t at)
{
    size_t other = at;
    for (int i = 0; i < TRIES_FOR_A_LIKE && (other == at || m->words[other] != m->words[at]); i++)
        other = any_instruction(m);
    return other;
}

// Puts `added` words from `from` in place of `removed` at `at`.
static void splice(Mutant *m, size_t at, size_t removed, size_t from, size_t added)
{
    if (m->count - removed + added > m->room)
        return;
    uint32_t *copy =
        memcpy(allocate(added + 1, sizeof *copy), m->words + from, added * sizeof *copy);
    memmove(m->words + at + added, m->words + at + removed,
            (m->count - at - removed) * sizeof *copy);
    memcpy(m->words + at, copy, added * sizeof *copy);
    m->count = m->count - removed + added;
    deallocate(copy);
}

static void mutate(Mutant *m)
{
    const size_t at = any_instruction(m), length = length_at(m, at), other = any_instruction(m);
    const size_t index = length > 1 ? 1 + throw_dice(&m->dice) % (length - 1) : 0;
    const size_t like = like_instruction(m, at);
    uint32_t *operand = &m->words[at + index];
    switch (index ? throw_dice(&m->dice) % 10 : throw_dice(&m->dice) % 2) {
    case 0:
        splice(m, at, length, 0, 0);
        break;
    case 1:
        splice(m, at, 0, other, length_at(m, other));
        break;
    case 2:
        m->words[at] = length << SpvWordCountShift | throw_dice(&m->dice) % SpvOpEmitVertex;
        break;
    case 3:
        m->words[at] = length << SpvWordCountShift | (m->words[other] & SpvOpCodeMask);
        break;
    case 4:
        m->words[at + length - 1] = awkward_word(&m->dice);
        break;
    case 5:
        *operand = throw_dice(&m->dice) % ((uint64_t)m->words[BOUND_WORD] + 1);
        break;
    case 6:
        *operand += throw_dice(&m->dice) % 9 - 4;
        break;
    default:
        *operand = m->words[like + index % length_at(m, like)];
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Arena arena = {0};
    Mutant m = {arena_allocate(&arena, room / 4 + 1, 4), size / 4, room / 4,
                arena_allocate(&arena, size / 4 + 1, sizeof(size_t)), .dice.seed = seed};
    memcpy(m.words, data, 4 * m.count);
    if (find_instructions(&m) && throw_dice(&m.dice) % 16) {
        mutate(&m);
        size = 4 * m.count;
        memcpy(data, m.words, size);
    } else {
        size = LLVMFuzzerMutate(data, size, room);
    }
    arena_release(&arena);
    return size;
}
