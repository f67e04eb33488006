"""Runs the functions of one Python file for Haft, which speaks to it in lines of JSON.

    {"id": 1, "load": path, "text": source}                     -> {"id": 1, "result": null}
    {"id": 2, "function": name, "args": {...}, "context": [...]} -> {"id": 2, "result": ...} or {"id": 2, "error": ...}
    {"cancel": 2}                                               -> call 2 is answered as soon as it has unwound

A load with "workspace": true imports a file that was written for tool-agents: see workspace_module.py.
"""

import inspect
import json
import os
import queue
import select
import signal
import sys
import threading
import time
import traceback

from tool_module import ToolModule
from tool_values import to_json
from workspace_module import WorkspaceModule

# Calls take turns on the main thread, where the file's connections and locks were made.
# One that has waited this long for its turn gets a thread of its own.
PATIENCE_SECONDS = 0.1
EXIT_GRACE_SECONDS = 0.5


class Cancelled(BaseException):
    """Not an Exception, so that a tool's own `except Exception` lets it through."""


class Call:
    def __init__(self, request):
        self.request = request
        self.claim = threading.Lock()
        self.cancelled = False
        self.interrupt = None


class Runner:
    def __init__(self, replies):
        self.replies = replies
        self.writing = threading.Lock()
        self.turns = queue.Queue()
        self.calls = {}
        self.module = None
        self.main_call = None
        self.loop = None
        self.starting_loop = threading.Lock()

    def serve(self, requests):
        if hasattr(signal, "pthread_kill"):
            signal.signal(signal.SIGUSR2, self.on_interrupt)
        start_thread(self.read, requests)
        for call in iter(self.turns.get, None):
            self.run(call)
        # The reading thread outlives this one, and would keep the files that adapters hold from being flushed and closed.
        self.module = None

    def read(self, requests):
        for line in requests:
            request = json.loads(line)
            if "cancel" in request:
                self.cancel(self.calls.get(request["cancel"]))
                continue
            call = self.calls[request["id"]] = Call(request)
            self.turns.put(call)
            if len(self.calls) > 1:
                start_thread(self.run, call, PATIENCE_SECONDS)
        self.turns.put(None)
        time.sleep(EXIT_GRACE_SECONDS)
        os._exit(0)

    def run(self, call, delay=0):
        time.sleep(delay)
        if not call.claim.acquire(blocking=False):
            return
        try:
            try:
                self.make_interruptible(call)
                if call.cancelled:
                    raise Cancelled
                line = json.dumps({"id": call.request["id"], "result": to_json(self.perform(call))})
            finally:
                call.interrupt = None
        except BaseException as error:
            line = json.dumps({"id": call.request["id"], **self.describe(error)})
        del self.calls[call.request["id"]]
        with self.writing:
            self.replies.write(line + "\n")
            self.replies.flush()

    def perform(self, call):
        request = call.request
        if "load" in request:
            self.module = WorkspaceModule(request) if request.get("workspace") else ToolModule(request["load"])
            return self.module.load(request["text"])
        result = self.module.call(request["function"], request["args"], request["context"])
        if inspect.isawaitable(result) or inspect.isasyncgen(result):
            return self.wait_for(result, call)
        return result

    def wait_for(self, pending, call):
        """Awaits on one lasting loop, since clients that a tool keeps are bound to theirs."""
        import asyncio
        from concurrent.futures import Future

        with self.starting_loop:
            if self.loop is None:
                self.loop = asyncio.new_event_loop()
                start_thread(self.loop.run_forever)
        outcome = Future()

        async def finish():
            task = asyncio.current_task()
            call.interrupt = lambda: self.loop.call_soon_threadsafe(task.cancel)
            try:
                if call.cancelled:
                    raise Cancelled
                outcome.set_result([item async for item in pending] if inspect.isasyncgen(pending) else await pending)
            except BaseException as error:
                outcome.set_exception(error)

        call.interrupt = None
        asyncio.run_coroutine_threadsafe(finish(), self.loop)
        return outcome.result()

    def make_interruptible(self, call):
        thread = threading.get_ident()
        if threading.current_thread() is threading.main_thread() and hasattr(signal, "pthread_kill"):
            # A signal also ends a sleep or a blocked read.
            self.main_call = call
            call.interrupt = lambda: signal.pthread_kill(thread, signal.SIGUSR2)
        else:
            call.interrupt = lambda: raise_in_thread(thread)

    def on_interrupt(self, *_):
        if self.main_call and self.main_call.cancelled and self.main_call.interrupt:
            raise Cancelled

    def cancel(self, call):
        if call is not None:
            call.cancelled = True
            interrupt = call.interrupt
            if interrupt:
                interrupt()

    def describe(self, error):
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.module.path]
        return {
            "error": f"{type(error).__name__}: {error}" if str(error) else type(error).__name__,
            "line": lines[-1] if lines else None,
            "traceback": "".join(traceback.format_exception(type(error), error, error.__traceback__)),
        }


def start_thread(target, *args):
    threading.Thread(target=target, args=args, daemon=True).start()


def raise_in_thread(thread):
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Cancelled))


def end_with_haft():
    """Forks a watcher that kills this process group once Haft has gone. No busy tool can hold up another process."""
    os.setpgid(0, 0)
    runner = os.getpid()
    if os.fork():
        return
    os.close(1)
    os.close(2)
    hang_up = select.poll()
    hang_up.register(0, select.POLLHUP)
    hang_up.poll()
    deadline = time.monotonic() + EXIT_GRACE_SECONDS
    while os.getppid() == runner and time.monotonic() < deadline:
        time.sleep(0.01)
    os.killpg(0, signal.SIGKILL)


def take_standard_streams():
    """Keeps them for Haft alone: what a tool or its children print goes to standard error, and they read nothing."""
    requests = os.fdopen(os.dup(0), "r", encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


if __name__ == "__main__":
    if hasattr(os, "fork"):
        end_with_haft()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    requests, replies = take_standard_streams()
    Runner(replies).serve(requests)
