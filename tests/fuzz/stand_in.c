#include "fuzz/stand_in.h"

#include <libdeflate.h>
#include <string.h>

#include "base/scalar.h"
#include "fuzz/trial.h"
#include "shader/source/compiler.h"
#include "shader/spirv/module.h"

// See --wrap in rules.mk.
typeof(compiler_translate) real_translate __asm__("__real_compiler_translate");
typeof(compiler_translate) stand_in_translate __asm__("__wrap_compiler_translate");
typeof(module_read) real_read __asm__("__real_module_read");
typeof(module_read) stand_in_read __asm__("__wrap_module_read");

enum { REMEMBERED = 1021 };

typedef struct {
    Arena arena;
    Translation translation;
} Memo;

static struct {
    AnswerKind kind;
    const uint8_t *module;
    size_t size;
} answer;

static const char *module_folder;

void stand_in_answer(AnswerKind kind, const uint8_t *module, size_t size)
{
    answer = (typeof(answer)){kind, module, size};
}

void stand_in_save_modules(const char *folder)
{
    module_folder = folder;
}

static bool is_same_question(const Translation *a, const Translation *b)
{
    return a->text && a->product == b->product && a->stage == b->stage &&
           a->language == b->language && a->goes_on == b->goes_on && strcmp(a->text, b->text) == 0;
}

static const Translation *ask_glslang(Translation question)
{
    static Compiler compiler;
    static Memo memos[REMEMBERED];
    uint32_t hash = 2 * question.product + question.stage;
    for (const char *at = question.text; *at; at++)
        hash = 31 * hash + (uint8_t)*at;
    Memo *memo = &memos[hash % REMEMBERED];
    Translation *known = &memo->translation;
    if (is_same_question(known, &question))
        return known;
    arena_release(&memo->arena);
    *known = question;
    known->text = arena_format(&memo->arena, "%s", question.text);
    Error error;
    require(real_translate(&compiler, &memo->arena, known, 1, &error), "glslang cannot be run");
    return known;
}

static Translation answer_of(CompileOutcome outcome, const void *bytes, size_t size)
{
    return (Translation){.outcome = outcome, .bytes = bytes, .size = size};
}

static Translation find_answer(const Translation *question)
{
    static const char blame[] = "ERROR: 0:3: 'main' : undeclared identifier\n";
    static const char *const small[] = {
        [STAGE_FRAGMENT] = "#version 330\nout vec4 color; void main() { color = vec4(0.5); }\n",
        [STAGE_VERTEX] = "#version 330\nvoid main() { gl_Position = vec4(0); }\n"};
    const bool wants_module = question->product == PRODUCT_SPIRV;
    if (answer.kind == ANSWER_TRULY || answer.kind == ANSWER_MODULE)
        return *ask_glslang(*question);
    if (!wants_module)
        return answer_of(OUTCOME_DONE, question->text, strlen(question->text));
    if (answer.kind == ANSWER_BLAME)
        return answer_of(OUTCOME_REFUSED, blame, strlen(blame));
    return *ask_glslang((Translation){PRODUCT_SPIRV, question->stage, LANGUAGE_OPENGL,
                                      .text = small[question->stage]});
}

bool stand_in_translate(Compiler *compiler, Arena *arena, Translation *translations, int count,
                        Error *error)
{
    (void)compiler, (void)error;
    FOR_EACH (Translation, asked, translations, count) {
        if (!asked->text)
            continue;
        const Translation found = find_answer(asked);
        char *bytes = arena_allocate(arena, found.size + 1, 1);
        asked->outcome = found.outcome;
        asked->size = found.size;
        asked->bytes = found.size ? memcpy(bytes, found.bytes, found.size) : bytes;
    }
    return true;
}

const Module *stand_in_read(Arena *arena, const char *name, const uint32_t *words, size_t count,
                            Error *error)
{
    if (module_folder)
        put_file(arena_format(arena, "%s/%08x.spv", module_folder,
                              libdeflate_crc32(0, words, count * sizeof *words)),
                 words, count * sizeof *words);
    if (answer.kind == ANSWER_MODULE) {
        count = answer.size / sizeof *words;
        uint32_t *aligned = arena_allocate(arena, count, sizeof *words);
        words = count ? memcpy(aligned, answer.module, count * sizeof *words) : aligned;
    }
    return real_read(arena, name, words, count, error);
}
