#include "shader/source/glslang.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <pthread.h>

#include "shader/source/tokens.h"

// HLSL has no entry point until one is named, which the C interface of glslang 12 cannot do. This
// is TShader::setEntryPoint, and a glslang_shader_t begins with a pointer to its TShader.
void set_entry_point(void *shader,
                     const char *name) __asm__("_ZN7glslang7TShader13setEntryPointEPKc");

static glslang_input_t input_for(const Translation *translation, const char *code)
{
    const bool is_hlsl = translation->language == LANGUAGE_HLSL;
    glslang_input_t input = {
        .language = is_hlsl ? GLSLANG_SOURCE_HLSL : GLSLANG_SOURCE_GLSL,
        .stage = translation->stage == STAGE_VERTEX ? GLSLANG_STAGE_VERTEX : GLSLANG_STAGE_FRAGMENT,
        .code = code,
        .default_version = 100,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_RELAXED_ERRORS_BIT | GLSLANG_MSG_SUPPRESS_WARNINGS_BIT,
        .resource = glslang_default_resource(),
    };
    // With no client, glslang reads GLSL as an OpenGL driver does, and not by SPIR-V's rules.
    if (translation->language != LANGUAGE_OPENGL) {
        input.client = GLSLANG_CLIENT_VULKAN;
        input.client_version = GLSLANG_TARGET_VULKAN_1_0;
        input.target_language = GLSLANG_TARGET_SPV;
        input.target_language_version = GLSLANG_TARGET_SPV_1_0;
        input.messages |= GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
    }
    // Legalization means here that structs may hold textures. The passes of that name do not run.
    if (is_hlsl)
        input.messages |= GLSLANG_MSG_READ_HLSL_BIT | GLSLANG_MSG_HLSL_LEGALIZATION_BIT;
    if (is_hlsl && text_mentions(code, "sampler2D"))
        input.messages |= GLSLANG_MSG_HLSL_DX9_COMPATIBLE_BIT;
    return input;
}

static glslang_shader_t *create_shader(const Translation *translation, const glslang_input_t *input)
{
    glslang_shader_t *shader = glslang_shader_create(input);
    int options = GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS;
    if (translation->language == LANGUAGE_VULKAN)
        options |= GLSLANG_SHADER_VULKAN_RULES_RELAXED;
    glslang_shader_set_options(shader, options);
    if (translation->entry_point)
        set_entry_point(*(void **)shader, translation->entry_point);
    return shader;
}

static bool complain(const char *log, FILE *output)
{
    fputs(log, output);
    return false;
}

static glslang_input_t whole_input(const Translation *translation)
{
    return input_for(translation, format_text("%s%s", translation->version, translation->text));
}

static bool write_text(const void *translation, FILE *output)
{
    glslang_input_t input = whole_input(translation);
    glslang_shader_t *shader = create_shader(translation, &input);
    if (!glslang_shader_preprocess(shader, &input))
        return complain(glslang_shader_get_info_log(shader), output);
    fputs(glslang_shader_get_preprocessed_code(shader), output);
    return true;
}

static bool write_spirv(const void *translation, FILE *output)
{
    glslang_input_t input = whole_input(translation);
    glslang_shader_t *shader = create_shader(translation, &input);
    if (!glslang_shader_preprocess(shader, &input) || !glslang_shader_parse(shader, &input))
        return complain(glslang_shader_get_info_log(shader), output);
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, input.messages))
        return complain(glslang_program_get_info_log(program), output);

    // The optimiser folds floats differently from one version to the next, and so is left out.
    glslang_spv_options_t options = {.generate_debug_info = true, .disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, input.stage, &options);
    const char *lacking = glslang_program_SPIRV_get_messages(program);
    if (lacking)
        return complain(lacking, output);
    fwrite(glslang_program_SPIRV_get_ptr(program), sizeof(uint32_t),
           glslang_program_SPIRV_get_size(program), output);
    return true;
}

// A process forked while another thread is in glslang would wait for ever on its lock.
static pthread_mutex_t in_glslang = PTHREAD_MUTEX_INITIALIZER;

static void enter_glslang(void)
{
    pthread_mutex_lock(&in_glslang);
}

static void leave_glslang(void)
{
    pthread_mutex_unlock(&in_glslang);
}

static void initialise(void)
{
    glslang_initialize_process();
    pthread_atfork(enter_glslang, leave_glslang, leave_glslang);
}

// Most of a compilation goes into the version's table of built-in functions. Made here, from no
// text of the user's, it is kept for all the processes that follow.
static bool translate(Arena *arena, ConfinedWork *work, const Translation *translation,
                      ConfinedResult *result, Error *error)
{
    static pthread_once_t initialised = PTHREAD_ONCE_INIT;
    pthread_once(&initialised, initialise);
    glslang_input_t input = input_for(translation, translation->version);
    enter_glslang();
    glslang_shader_t *shader = create_shader(translation, &input);
    glslang_shader_preprocess(shader, &input);
    glslang_shader_delete(shader);
    leave_glslang();
    return run_confined(arena, work, translation, result, error);
}

bool translate_to_text(Arena *arena, const Translation *translation, ConfinedResult *result,
                       Error *error)
{
    return translate(arena, write_text, translation, result, error);
}

bool translate_to_spirv(Arena *arena, const Translation *translation, ConfinedResult *result,
                        Error *error)
{
    return translate(arena, write_spirv, translation, result, error);
}
