"""Imports a tool or adapter file that was written for tool-agents, and answers Haft's requests about it.

Values that a workflow will see travel as JSON text, which keeps 1.0 apart from 1.
"""

import importlib
import inspect
import json
import os
import re
import sys
import types

from tool_values import to_json
from workspace_output import ThreadOutput
from workspace_results import SentResults

STAND_IN = os.path.join(os.path.dirname(os.path.abspath(__file__)), "stand_in")


class WorkspaceModule:
    def __init__(self, request):
        self.path = request["load"]
        self.spec = request.get("module")
        self.tools = {}
        self.adapters = {}
        self.sent_results = SentResults()
        self.output = ThreadOutput()

    def load(self, text):
        sys.path[:1] = [STAND_IN]
        # These come last, so that a tools/math.py or tools/email.py hides nothing of Python's own.
        sys.path += [os.path.dirname(self.path), os.getcwd()]
        sys.argv = [self.path]
        sys.stdout = self.output
        self.tools = {tool.name: tool for tool in (self.import_named() if self.spec else self.import_file(text))}

    def import_named(self):
        name, attribute = self.spec.split(":")
        found = importlib.import_module(name)
        for part in attribute.split("."):
            found = getattr(found, part)
        return as_tools(found)

    def import_file(self, text):
        from ToolAgents import FunctionTool

        name = "haft_workspace_" + re.sub(r"\W", "_", os.path.basename(self.path)[:-3])
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = self.path
        exec(compile(text, self.path, "exec"), vars(module))
        for attribute in ("TOOLS", "create_tools"):
            if getattr(module, attribute, None) is not None:
                return as_tools(getattr(module, attribute))
        return [value for key, value in vars(module).items() if isinstance(value, FunctionTool) and key[0] != "_"]

    def call(self, action, args, _context):
        return getattr(self, action)(**args)

    def describe(self):
        from ToolAgents.pipelines import SINK_TYPES, SOURCE_TYPES

        tools = [
            {"name": name, "description": tool.description, "schema": tool.schema, "confirm": tool.require_confirmation}
            for name, tool in self.tools.items()
        ]
        sinks = {name: {"writes": bool(sink.writes)} for name, sink in SINK_TYPES.items()}
        return {"tools": tools, "sources": list(SOURCE_TYPES), "sinks": sinks}

    def run_tool(self, name, args, form):
        show = str if form == "text" else lambda result: result if isinstance(result, str) else write(result, indent=2)
        result = self.tools[name].start(args)
        if not inspect.isawaitable(result):
            return show(self.tools[name].finish(result))

        async def later():
            return show(self.tools[name].finish(await result))

        return later()

    def check(self, kind, slot, config):
        self.adapter(kind, slot, config)
        return "null"

    def load_source(self, slot, config, results):
        return self.with_results(results, self.adapter("source", slot, config).load)

    def emit(self, slot, config, value, results):
        sink = self.adapter("sink", slot, config)
        return self.with_results(results, lambda shown: self.output.capture(lambda: sink.emit(json.loads(value), shown)))

    def with_results(self, message, work):
        """None asks Haft to send the results whole, and says that the adapter has not run."""
        from ToolAgents.pipelines import PipelineResults

        sections = self.sent_results.read(message)
        return None if sections is None else write(work(PipelineResults(sections=sections)))

    def adapter(self, kind, slot, config):
        """One object for each process of the workflow, which keeps its state from item to item."""
        from ToolAgents.pipelines import SINK_TYPES, SOURCE_TYPES

        if slot not in self.adapters:
            self.adapters[slot] = (SOURCE_TYPES if kind == "source" else SINK_TYPES)[config["type"]].from_dict(config)
        return self.adapters[slot]


def as_tools(found):
    from ToolAgents import FunctionTool, ToolRegistry

    if inspect.isfunction(found):
        found = found()
    if isinstance(found, ToolRegistry):
        return found.get_tools()
    if isinstance(found, dict):
        found = found.values()
    tools = [found] if isinstance(found, FunctionTool) else found
    return [tool if isinstance(tool, FunctionTool) else FunctionTool(tool) for tool in tools]


def write(value, indent=None):
    return json.dumps(to_json(value), indent=indent)
