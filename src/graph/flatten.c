// Flattens resolved scripts into the graph, binding each parameter to its final value.
#include <math.h>
#include <string.h>

#include "graph/builder.h"
#include "graph/direction_node.h"
#include "graph/lut_value.h"
#include "graph/palette_value.h"
#include "graph/resolve.h"
#include "image/census.h"
#include "pass/learner.h"

static bool load_image(const GraphBuilder *builder, const Scope *scope, Value *value)
{
    Graph *graph = builder->graph;
    const char *path = list_named_file(builder, scope, value->text);
    Texture *image = arena_allocate(&graph->arena, 1, sizeof *image);
    if (!path || !builder->request->load_image(builder->request->load_image_context, path, false,
                                               image, builder->error))
        return false;
    *arena_append(&graph->arena, graph->images, graph->image_count) = image;
    value->image = image;
    return true;
}

static bool load_font(const GraphBuilder *builder, const Scope *scope, Value *value)
{
    Graph *graph = builder->graph;
    FileContent *font = arena_allocate(&graph->arena, 1, sizeof *font);
    value->font = font;
    return source_read_font(&graph->files,
                            path_from(&graph->arena, scope->script->folder, value->text), font,
                            builder->error);
}

static bool blame(const GraphBuilder *builder, const Binding *binding, const Node *node,
                  const Param *param)
{
    error_prefix(builder->error, "%s's %s", node->definition.name, param->name);
    error_locate(builder->error, user_location(binding->scope, binding->argument.text_at));
    return false;
}

static bool evaluate(const GraphBuilder *builder, Binding binding, const Node *node,
                     const Param *param, Value *value)
{
    if (!binding.argument.text)
        return true;
    Link link;
    if (param->optional && binding.is_default &&
        !scope_find_texture(binding.scope, binding.argument.text, &link))
        return true;
    // A shader says nothing of what its samplers are for.
    const bool wants_color = !param->is_data && !node->definition.filter.shader;
    bool good =
        binding_follow(&binding, param, builder->error) &&
        binding_parse(&binding, param, value, builder->error) &&
        (param->type != PARAM_TEXTURE ||
         find_texture_link(builder, &binding, wants_color, value)) &&
        (param->type != PARAM_IMAGE || load_image(builder, binding.scope, value)) &&
        (param->type != PARAM_FONT || !value->set || load_font(builder, binding.scope, value)) &&
        (param->type != PARAM_LUT ||
         lut_value_load(builder->graph, builder->request, binding.scope->script->folder, value,
                        builder->error)) &&
        (param->type != PARAM_PALETTE || !value->set ||
         palette_value_load(builder->graph, builder->request, binding.scope->script->folder, value,
                            builder->error));
    return good || blame(builder, &binding, node, param);
}

// What the node gives one of its filter's parameters, or is given for it from outside.
static Binding given_binding(Scope *scope, const Node *node, int index)
{
    int outer = node->exposed_as[index];
    if (outer >= 0 && scope->bindings[outer].argument.text)
        return scope->bindings[outer];
    return (Binding){.argument = node->given[index], .scope = scope};
}

static void count_colors(void *census, const Texture *picture)
{
    census_add(census, picture);
}

static const Learner palette_learner = {sizeof(ColorCensus), .study = count_colors};

static bool bind_values(const GraphBuilder *builder, Scope *scope, const Node *node,
                        GraphNode *made)
{
    const Definition *used = &node->definition;
    for (int i = 0; i < used->param_count; i++) {
        const Param *param = &used->params[i];
        Binding binding = given_binding(scope, node, i);
        if (!binding.argument.text && param->required)
            return fail_at(builder->error, made->at, "%s needs %s=VALUE (%s)", used->name,
                           param->name, param->help);
        if (!binding.argument.text)
            binding =
                (Binding){{.text = param->initial, .text_at = node->at}, scope, .is_default = true};
        if (!evaluate(builder, binding, node, param, &made->values[i]))
            return false;
        // Only a preset has files for defaults.
        if (binding.is_default && used->filter.shader && param->type == PARAM_TEXTURE &&
            made->values[i].index < 0) {
            GraphSource *source = &builder->graph->sources[link_source(made->values[i].index)];
            source->is_table = source->path != NULL;
        }
        made->uses |= value_uses(&made->values[i]);
        if (param->type == PARAM_PALETTE && !made->values[i].set)
            made->learner = &palette_learner;
        made->listens |= param->hears && !made->values[i].set;
        made->shows_name |= param->has_fields && strstr(made->values[i].text, "{name}");
        made->pools_lessons |= param->pools_lessons && made->values[i].index;
    }
    return made->learner || !made->pools_lessons ||
           fail_at(builder->error, made->at, "%s has nothing to learn from a batch; write %s=auto",
                   used->name, used->name);
}

static GraphNode make_node(Graph *graph, const Scope *scope, const Node *node, Definition filter,
                           Link input, PassSettings settings)
{
    return (GraphNode){
        .name = arena_format(&graph->arena, "%s%s", scope->prefix, node_name(node)),
        .at = user_location(scope, node->at),
        .filter = filter.filter,
        .learner = library_filter(filter.filter)->learner,
        .squares_pixels = library_filter(filter.filter)->squares_pixels,
        .input = input,
        .on_data = link_is_data(graph, input),
        .values = arena_allocate(&graph->arena, filter.param_count, sizeof(Value)),
        .settings = settings,
        .reach = scope->reach,
    };
}

static bool bind_uniform(const GraphBuilder *builder, Scope *inner, const Node *node, int index)
{
    const Param *param = &inner->script->params[index];
    Binding *binding = &inner->bindings[index];
    if (!binding->argument.text)
        *binding = (Binding){inner->script->uniforms[index].initial, inner, .is_default = true};
    Value value;
    if (!binding_follow(binding, param, builder->error) ||
        !binding_parse(binding, param, &value, builder->error))
        return blame(builder, binding, node, param);
    if (param_is_numeric(param))
        binding->number =
            expression_clamped(&builder->graph->arena, value.parts[0], param->min, param->max);
    return true;
}

// One that changes with time says nothing of the frames before.
static bool bind_reach(const GraphBuilder *builder, Scope *inner, const Node *node)
{
    static const Param param = {"reach", .type = PARAM_NUMBER, RANGE(0, 1000000)};
    Value value = {0};
    if (!evaluate(builder, (Binding){.argument = inner->script->reach, .scope = inner}, node,
                  &param, &value))
        return false;
    float frames = 0;
    if (value.set && !value_uses(&value))
        value_store(&value, &param, &(Moment){0}, &frames);
    if (frames > 0)
        inner->reach = (int)ceilf(frames);
    return true;
}

static bool flatten_inner(const GraphBuilder *builder, Scope *scope, NamedPass *pass,
                          PassSettings settings)
{
    Graph *graph = builder->graph;
    const Node *node = pass->node;
    const Script *script = node->definition.script;
    if (settings_resize(&settings))
        pass->link = graph_add_node(
            graph, make_node(graph, scope, node, library_copy(), pass->link, settings));
    settings.size = (SizeSpec){0};

    Scope *inner = pass->inner = arena_allocate(&graph->arena, 1, sizeof *inner);
    *inner = (Scope){
        .graph = graph,
        .script = script,
        .prefix = arena_format(&graph->arena, "%s%s.", scope->prefix, node_name(node)),
        .used_at = user_location(scope, node->at),
        .input = pass->link,
        .settings = settings,
        .reach = scope->reach,
        .bindings = arena_allocate(&graph->arena, script->param_count, sizeof(Binding)),
    };
    for (int i = 0; i < script->param_count; i++) {
        inner->bindings[i] = given_binding(scope, node, i);
        if (i < script->uniform_count && !bind_uniform(builder, inner, node, i))
            return false;
    }
    return bind_reach(builder, inner, node) && flatten_script(builder, inner, &pass->link);
}

static bool flatten_filter(const GraphBuilder *builder, Scope *scope, NamedPass *pass,
                           PassSettings settings)
{
    const Node *node = pass->node;
    GraphNode made = make_node(builder->graph, scope, node, node->definition, pass->link, settings);
    if (!bind_values(builder, scope, node, &made))
        return false;
    pass->link = graph_add_node(builder->graph, made);
    return true;
}

// Adds the node that mixes the pass with its input, if any setting asks for that.
static bool direct_pass(const GraphBuilder *builder, const Scope *scope, NamedPass *pass,
                        Value *values, Link input, Sampling sampling)
{
    Graph *graph = builder->graph;
    bool is_directed = false;
    for (Setting s = SETTING_MIX; s < SETTING_COUNT; s++)
        is_directed |= values[s].set;
    if (!is_directed)
        return true;
    GraphNode made = make_node(graph, scope, pass->node, library_copy(), pass->link,
                               (PassSettings){.sampling = sampling});
    if (!direction_bind(&graph->arena, values, link_as_color(graph, input), &made, builder->error))
        return fail_at(builder->error, made.at, "%s's %s", pass->node->definition.name,
                       builder->error->message);
    pass->link = graph_add_node(graph, made);
    return true;
}

static bool flatten_pass(const GraphBuilder *builder, Scope *scope, NamedPass *pass)
{
    const Node *node = pass->node;
    PassSettings settings = scope->settings;
    Value *values = arena_allocate(&builder->graph->arena, SETTING_COUNT, sizeof *values);
    for (Setting s = 0; s < SETTING_COUNT; s++) {
        Binding binding = {.argument = node->settings[s], .scope = scope};
        if (!evaluate(builder, binding, node, &setting_params[s], &values[s]))
            return false;
        if (s < SETTING_INPUT)
            value_store(&values[s], &setting_params[s], &(Moment){0}, &settings);
    }
    settings.names_format |= values[SETTING_FORMAT].set;
    const Link input = values[SETTING_INPUT].set ? values[SETTING_INPUT].index : pass->link;
    pass->link = input;
    return (node->definition.script ? flatten_inner : flatten_filter)(builder, scope, pass,
                                                                      settings) &&
           direct_pass(builder, scope, pass, values, input, settings.sampling);
}

bool flatten_script(const GraphBuilder *builder, Scope *scope, Link *link)
{
    for (int i = 0; i < scope->script->chain_count; i++) {
        NamedPass pass = {.node = &scope->script->chain[i], .link = *link};
        if (!flatten_pass(builder, scope, &pass))
            return false;
        *arena_append(&builder->graph->arena, scope->passes, scope->pass_count) = pass;
        *link = pass.link;
    }
    return find_awaited_links(builder, scope);
}
