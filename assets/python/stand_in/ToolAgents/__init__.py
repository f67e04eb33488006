"""Haft's stand-in for the few names of ToolAgents that a workspace's tools and adapters import."""

import importlib
import sys

from .function_tool import FunctionTool, ToolRegistry

__all__ = ["FunctionTool", "ToolRegistry"]

# Files also import these names from the modules that hold them in ToolAgents.
for _part in ("data_io", "results"):
    sys.modules[f"{__name__}.pipelines.{_part}"] = importlib.import_module(f"{__name__}.pipelines")
