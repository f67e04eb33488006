"""Tools from pydantic models with a `run` method, from documented functions, and from OpenAI definitions."""

import inspect
import re
import typing

SECTION = re.compile(r"^\s*(:\w|(Args|Arguments|Parameters|Returns?|Raises|Yields|Examples?):?\s*$)", re.M)


class FunctionTool:
    def __init__(
        self,
        function_tool,
        pre_processors=None,
        post_processors=None,
        debug_mode=False,
        require_confirmation=False,
        confirmation_description=None,
        confirmation_handler=None,
        with_execution_context=False,
        **additional_parameters,
    ):
        if with_execution_context:
            raise NotImplementedError("Haft gives a tool no execution context")
        self.pre_processors = as_list(pre_processors)
        self.post_processors = as_list(post_processors)
        self.require_confirmation = bool(require_confirmation)
        self.additional_parameters = additional_parameters
        self.model, self.function = None, None
        if isinstance(function_tool, tuple):
            definition, self.function = function_tool
            definition = definition.get("function", definition)
            self.name, self.description = definition["name"], definition.get("description") or ""
            self.schema = definition.get("parameters") or {"type": "object", "properties": {}}
            return
        self.name = function_tool.__name__
        if inspect.isclass(function_tool):
            self.model = function_tool
            self.description = inspect.cleandoc(function_tool.__doc__ or "")
        else:
            self.model, self.function = model_of(function_tool, additional_parameters), function_tool
            self.description = SECTION.split(inspect.getdoc(function_tool) or "")[0].strip()
        self.schema = without_titles(self.model.model_json_schema())
        self.schema.pop("description", None)

    @staticmethod
    def from_pydantic_model_and_callable(pydantic_model, tool_function):
        tool = FunctionTool(pydantic_model)
        tool.function = tool_function
        return tool

    @staticmethod
    def from_openai_tool(openai_tool_schema, tool_function):
        return FunctionTool((openai_tool_schema, tool_function))

    def set_name(self, new_name):
        self.name = new_name

    def set_keyword_argument(self, key, value):
        self.additional_parameters[key] = value

    def add_pre_processor(self, processor, position=None):
        self.pre_processors.insert(len(self.pre_processors) if position is None else position, processor)

    def add_post_processor(self, processor, position=None):
        self.post_processors.insert(len(self.post_processors) if position is None else position, processor)

    def enable_confirmation(self, description=None):
        self.require_confirmation = True

    def disable_confirmation(self):
        self.require_confirmation = False

    def execute(self, parameters):
        return self.finish(self.start(parameters))

    def start(self, parameters):
        """The tool's own result, which may still have to be awaited."""
        parameters = through(self.pre_processors, parameters)
        checked = self.model.model_validate(parameters) if self.model else parameters
        if self.function is None:
            return checked.run(**self.additional_parameters)
        return self.function(**dict(checked), **self.additional_parameters)

    def finish(self, result):
        return through(self.post_processors, result)


class ToolRegistry:
    def __init__(self, guided_sampling_enabled=False):
        self.tools = {}

    def add_tool(self, tool):
        self.tools[tool.name] = tool

    def add_tools(self, tools):
        for tool in tools:
            self.add_tool(tool)

    def get_tool(self, name):
        return self.tools.get(name)

    def get_tools(self):
        return list(self.tools.values())

    def remove(self, tool_name):
        del self.tools[tool_name]


class BaseProcessor:
    def process(self, data):
        return data


class PreProcessor(BaseProcessor):
    pass


class PostProcessor(BaseProcessor):
    pass


def as_list(given):
    return list(given) if isinstance(given, (list, tuple)) else [given] if given else []


def through(processors, data):
    for processor in processors:
        data = getattr(processor, "process", processor)(data)
    return data


def model_of(function, supplied):
    from pydantic import Field, create_model

    hints, docstring = typing.get_type_hints(function, include_extras=True), inspect.getdoc(function) or ""
    fields = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in supplied or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        default = ... if parameter.default is parameter.empty else parameter.default
        note = note_on(name, docstring)
        is_field = type(default).__name__ == "FieldInfo"
        fields[name] = (hints.get(name, typing.Any), Field(default, description=note) if note and not is_field else default)
    return create_model(function.__name__, **fields)


def note_on(name, docstring):
    """What a Google, Sphinx or NumPy docstring says of a parameter."""
    numpy = re.search(rf"^( *){name} : .*((?:\n\1 +\S.*)+)", docstring, re.M)
    found = numpy or re.search(rf"^( *)(?::param (?:\S+ )?)?{name}(?: *\(.*?\))? *:(.*(?:\n\1 +\S.*)*)", docstring, re.M)
    return " ".join(found[2].split()) if found else None


def without_titles(schema):
    """Pydantic gives every field a title, which only repeats its name."""
    if isinstance(schema, list):
        return [without_titles(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, value in schema.items():
        if key in ("properties", "$defs", "patternProperties"):
            kept[key] = {name: without_titles(member) for name, member in value.items()}
        elif key != "title":
            kept[key] = value if key in ("default", "const", "enum", "examples") else without_titles(value)
    return kept
