#include "graph/resolve.h"

#include <math.h>
#include <string.h>

#include "base/names.h"
#include "base/scalar.h"
#include "graph/lut_value.h"
#include "graph/value.h"

enum { MAX_SCRIPT_PARAMS = 2048 };

Definition script_definition(Script *script)
{
    const char *name = script->name ? script->name : "script";
    return (Definition){name, {0}, script, script->params, script->param_count};
}

// ---- Arguments

// In chain text, settings are written as parameters are. Only a shader takes them all.
static bool takes_setting(const Definition *used, Setting setting)
{
    return setting >= SETTING_MIX || (used->filter.shader && used->filter.shader->takes_settings);
}

static bool refuse_unknown(Arena *arena, const Definition *used, const Argument *argument,
                           Error *error)
{
    const char **names = NULL;
    int count = 0;
    for (int i = 0; i < used->param_count; i++)
        *arena_append(arena, names, count) = used->params[i].name;
    // Those that every filter has would crowd the list, unless one of them was meant.
    const char *const *common = params_names(arena, setting_params, SETTING_COUNT) + SETTING_MIX;
    const char *meant = argument->name && !names_nearest(argument->name, names, count)
                            ? names_nearest(argument->name, common, SETTING_COUNT - SETTING_MIX)
                            : NULL;
    if (!used->param_count && !meant)
        return fail_at(error, argument->name_at, "%s takes no parameters", used->name);
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if ((s < SETTING_MIX ? takes_setting(used, s) : setting_params[s].name == meant) &&
            params_find(used->params, used->param_count, setting_params[s].name) < 0)
            *arena_append(arena, names, count) = setting_params[s].name;
    return fail_at(error, argument->name_at, "%s has no parameter '%.40s'; %s", used->name,
                   argument->name, names_advice(arena, argument->name, names, count));
}

// What depends on the script's uniforms is checked when the graph is built.
static bool check_literal(Arena *arena, const char *owner, const Param *param,
                          const Argument *argument, Error *error)
{
    if (argument->is_list && param_is_numeric(param))
        return fail_at(error, argument->text_at, "%s's %s: a list is not a number", owner,
                       param->name);
    Value value;
    if (!argument->text || strchr(argument->text, '$') ||
        value_parse(arena, param, argument->text, NULL, &value, error))
        return true;
    return fail_at(error, argument->text_at, "%s's %s: %s", owner, param->name, error->message);
}

// Over whatever `defaults` gives, if it is not NULL.
static bool match_arguments(Arena *arena, Node *node, const Argument *defaults, Error *error)
{
    const Definition *used = &node->definition;
    node->given = arena_allocate(arena, used->param_count, sizeof *node->given);
    node->exposed_as = arena_allocate(arena, used->param_count, sizeof *node->exposed_as);
    bool is_given[SETTING_COUNT] = {0};
    for (int i = 0; i < node->argument_count; i++) {
        const Argument *argument = &node->arguments[i];
        int index =
            argument->name ? params_find(used->params, used->param_count, argument->name) : 0;
        int setting = index < 0 ? params_find(setting_params, SETTING_COUNT, argument->name) : -1;
        if (setting >= 0 && takes_setting(used, setting)) {
            if (is_given[setting] && setting >= SETTING_MIX)
                return fail_at(error, argument->name_at, "%s's %s is given twice", used->name,
                               setting_params[setting].name);
            is_given[setting] = true;
            node->settings[setting] = *argument;
            continue;
        }
        if (index < 0 || !used->param_count)
            return refuse_unknown(arena, used, argument, error);
        if (node->given[index].text)
            return fail_at(error, argument->name_at, "%s's %s is given twice", used->name,
                           used->params[index].name);
        if (!check_literal(arena, used->name, &used->params[index], argument, error))
            return false;
        node->given[index] = *argument;
    }
    for (int i = 0; i < used->param_count; i++) {
        node->exposed_as[i] = -1;
        if (defaults && !node->given[i].text)
            node->given[i] = defaults[i];
    }
    return true;
}

// To a filter such as scale, which is told its result's size, a pass's size is that parameter.
static void hand_over_size(Node *node)
{
    const Definition *used = &node->definition;
    Argument *size = &node->settings[SETTING_SIZE];
    int index = params_find(used->params, used->param_count, "size");
    if (size->text && !used->script && index >= 0 && used->params[index].constant &&
        !node->given[index].text) {
        node->given[index] = *size;
        size->text = NULL;
    }
}

static bool resolve_node(Library *library, const Script *script, Node *node, Error *error)
{
    if (node->in_place) {
        if (!script_resolve(library, node->in_place, node->at, error))
            return false;
        node->definition = script_definition(node->in_place);
    } else if (!library_find(library, script, node, &node->definition, error)) {
        return false;
    } else if (!node->definition.filter.shader && is_lut_file(node->type)) {
        lut_node_spell_out(library->arena, node);
    }
    if (!match_arguments(library->arena, node, NULL, error))
        return false;
    // Written within this script, so they may use its uniforms and name its textures.
    for (int i = 0; node->in_place && i < node->in_place->uniform_count; i++)
        node->given[i] = node->in_place->uniforms[i].initial;
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (!check_literal(library->arena, node_name(node), &setting_params[s], &node->settings[s],
                           error))
            return false;
    hand_over_size(node);
    return true;
}

// ---- The chain

static bool resolve_entry(Library *library, const Script *script, Node *entry, Error *error)
{
    const char **keys = arena_allocate(library->arena, script->filter_count, sizeof *keys);
    for (int i = 0; i < script->filter_count; i++)
        keys[i] = script->filters[i].key;
    int index = entry->from_text ? names_find(entry->type, keys, script->filter_count) : -1;
    if (index >= 0) {
        const Node *named = &script->filters[index];
        Node use = *named;
        use.arguments = entry->arguments;
        use.argument_count = entry->argument_count;
        *entry = use;
        return match_arguments(library->arena, entry, named->given, error);
    }
    if (resolve_node(library, script, entry, error))
        return true;
    const char *near = names_nearest(entry->type, keys, script->filter_count);
    if (near && entry->from_text && !entry->definition.name && !strchr(entry->type, '.'))
        return fail_at(error, entry->at,
                       "there is no pass or filter '%.40s'; did you mean '%.40s'?", entry->type,
                       near);
    return false;
}

// Makes `first` the two of them, under the second's name, if their shaders run as one. A setting
// keeps them apart.
static bool join_shaders(Library *library, Node *first, const Node *second)
{
    const Definition before = first->definition;
    const Filter *own = second->definition.filter.shader;
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (second->settings[s].text || (first->settings[s].text && s != SETTING_INPUT))
            return false;
    const Filter *filter = before.filter.shader && own
                               ? shader_join(&library->shaders, before.filter.shader, own)
                               : NULL;
    if (!filter)
        return false;
    Node joined = *second;
    joined.settings[SETTING_INPUT] = first->settings[SETTING_INPUT];
    joined.definition = (Definition){
        second->definition.name, {.shader = filter}, NULL, filter->params, filter->param_count};
    joined.given = arena_allocate(library->arena, filter->param_count, sizeof *joined.given);
    joined.exposed_as =
        arena_allocate(library->arena, filter->param_count, sizeof *joined.exposed_as);
    for (int i = 0; i < filter->param_count; i++) {
        joined.given[i] =
            i < before.param_count ? first->given[i] : second->given[i - before.param_count];
        joined.exposed_as[i] = -1;
    }
    *first = joined;
    return true;
}

static bool join_chain(Library *library, Script *script, Error *error)
{
    int count = 0;
    for (int i = 0; i < script->chain_count; i++)
        if (!count || !join_shaders(library, &script->chain[count - 1], &script->chain[i]))
            script->chain[count++] = script->chain[i];
        else if (script->chain[count - 1].definition.param_count > MAX_SCRIPT_PARAMS)
            return fail_at(error, script->chain[i].at,
                           "a row of mpv's shaders is limited to %d parameters", MAX_SCRIPT_PARAMS);
    script->chain_count = count;
    return true;
}

static bool resolve_chain(Library *library, Script *script, Error *error)
{
    for (int i = 0; i < script->filter_count; i++)
        if (!resolve_node(library, script, &script->filters[i], error))
            return false;
    for (int i = 0; i < script->chain_count; i++) {
        Node *entry = &script->chain[i];
        if (!resolve_entry(library, script, entry, error))
            return false;
        const Script *inner = entry->definition.script;
        script->passes += inner ? inner->passes : 1;
        script->nesting = int_max(script->nesting, inner ? inner->nesting + 1 : 0);
        if (script->passes > MAX_PASSES)
            return fail_at(error, entry->at, "the chain has more than %d passes", MAX_PASSES);
        if (script->nesting > MAX_NESTING)
            return fail_at(error, entry->at, "scripts are nested more than %d deep", MAX_NESTING);
    }
    return join_chain(library, script, error);
}

// ---- The script's own parameters

static bool passes_on(const Argument *argument, const char *name)
{
    return argument->text && *argument->text == '$' && names_match(argument->text + 1, name);
}

// The first parameter that is given just "$name".
static const Param *first_use(const Script *script, const char *name)
{
    FOR_EACH (const Node, node, script->chain, script->chain_count) {
        for (int i = 0; i < node->definition.param_count; i++)
            if (passes_on(&node->given[i], name))
                return &node->definition.params[i];
        for (Setting s = 0; s < SETTING_COUNT; s++)
            if (passes_on(&node->settings[s], name))
                return &setting_params[s];
    }
    return NULL;
}

static bool looks_numeric(Arena *arena, const char *text)
{
    Error ignored;
    return strchr(text, '$') || expression_parse(arena, text, NULL, &ignored);
}

// A uniform takes its type, range and help from the parameter that it is passed to.
static bool declare_uniform(Arena *arena, Script *script, const Uniform *uniform, Error *error)
{
    const Argument *initial = &uniform->initial;
    const Param *use = first_use(script, initial->name);
    Param param = {.help = "", .min = -INFINITY, .max = INFINITY};
    if (use)
        param = *use;
    else if (initial->is_list || !looks_numeric(arena, initial->text))
        param.type = PARAM_TEXT;
    param.name = initial->name;
    param.initial = initial->text;
    param.required = false;
    param.help = uniform->help ? uniform->help : param.help;
    param.min = fmaxf(param.min, uniform->min);
    param.max = fminf(param.max, uniform->max);
    *arena_append(arena, script->params, script->param_count) = param;
    return check_literal(arena, script_definition(script).name, &param, initial, error);
}

// A parameter that the pass works out from uniforms stays hidden, and a uniform hides its namesake.
static void expose_param(Arena *arena, Script *script, Node *node, int index)
{
    const char *given = node->given[index].text;
    Param param = node->definition.params[index];
    int existing = params_find(script->params, script->param_count, param.name);
    if ((given && strchr(given, '$')) || (existing >= 0 && existing < script->uniform_count))
        return;
    node->exposed_as[index] = existing >= 0 ? existing : script->param_count;
    if (existing >= 0)
        return;
    param.initial = given ? given : param.initial;
    param.required = param.required && !given;
    *arena_append(arena, script->params, script->param_count) = param;
}

static bool expose_pass(Arena *arena, Script *script, const Argument *name, Error *error)
{
    const char **names = arena_allocate(arena, script->chain_count, sizeof *names);
    for (int i = 0; i < script->chain_count; i++)
        names[i] = node_name(&script->chain[i]);
    int index = names_find(name->text, names, script->chain_count);
    if (index < 0)
        return fail_at(error, name->text_at, "the chain has no pass '%.40s'; %s", name->text,
                       names_advice(arena, name->text, names, script->chain_count));
    // Those that the script sets come first, so that a bare value goes to one of them.
    Node *node = &script->chain[index];
    for (int i = 0; i < node->argument_count; i++)
        for (int k = 0; k < node->definition.param_count; k++)
            if (node->given[k].text == node->arguments[i].text)
                expose_param(arena, script, node, k);
    for (int k = 0; k < node->definition.param_count; k++)
        expose_param(arena, script, node, k);
    return true;
}

static bool declare_params(Arena *arena, Script *script, Location at, Error *error)
{
    for (int i = 0; i < script->uniform_count && i <= MAX_SCRIPT_PARAMS; i++)
        if (!declare_uniform(arena, script, &script->uniforms[i], error))
            return false;
    for (int i = 0; i < script->expose_count && script->param_count <= MAX_SCRIPT_PARAMS; i++)
        if (!expose_pass(arena, script, &script->exposes[i], error))
            return false;
    return script->param_count <= MAX_SCRIPT_PARAMS ||
           fail_at(error, at, "a script is limited to %d parameters", MAX_SCRIPT_PARAMS);
}

bool script_resolve(Library *library, Script *script, Location at, Error *error)
{
    if (library->nesting > MAX_NESTING)
        return fail_at(error, at, "scripts are nested more than %d deep", MAX_NESTING);
    library->nesting++;
    bool resolved = resolve_chain(library, script, error);
    library->nesting--;
    return resolved && declare_params(library->arena, script, at, error);
}
