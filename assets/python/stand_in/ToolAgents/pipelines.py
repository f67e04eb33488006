"""Custom source and sink types, and the results that they are shown."""

from collections.abc import Mapping

SOURCE_TYPES = {}
SINK_TYPES = {}
LOOKUP_ORDER = ("vars", "outputs", "inputs")


class PipelineExecutionError(RuntimeError):
    pass


class PipelineSerializationError(ValueError):
    pass


class Source:
    source_type = ""
    yields_text = False


class Sink:
    sink_type = ""
    writes = True


def register_source_type(source):
    SOURCE_TYPES[source.source_type] = source
    return source


def register_sink_type(sink):
    SINK_TYPES[sink.sink_type] = sink
    return sink


class PipelineResults(Mapping):
    """A copy of the run's results, looked up by bare name or by path as a placeholder is."""

    def __init__(self, sections):
        self.sections = sections
        self.inputs, self.outputs, self.vars = sections["inputs"], sections["outputs"], sections["vars"]

    @property
    def section_names(self):
        return list(self.sections)

    def section(self, name, create=False):
        return self.sections.setdefault(name, {}) if create else self.sections[name]

    def resolve_path(self, path):
        head, *keys = path.split("/")
        named = [self.sections[name] for name in LOOKUP_ORDER]
        for scope in [self.sections, *named] if keys else [*named, self.sections]:
            if head in scope:
                value = scope[head]
                for key in keys:
                    if not isinstance(value, dict) or key not in value:
                        return False, None
                    value = value[key]
                return True, dict(value) if scope is self.sections and not keys else value
        return False, None

    def flat(self):
        return {**self.inputs, **self.outputs, **self.vars}

    def to_dict(self):
        return {name: dict(section) for name, section in self.sections.items()}

    def __getitem__(self, path):
        found, value = self.resolve_path(path)
        if not found:
            raise KeyError(path)
        return value

    def __iter__(self):
        return iter(dict.fromkeys([*self.inputs, *self.outputs, *self.vars]))

    def __len__(self):
        return sum(1 for _ in self)


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    raise ImportError(f"Haft stands in for the sources and sinks of ToolAgents.pipelines, and not for {name}")
