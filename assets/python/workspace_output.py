"""What a sink prints is the workflow's output, so it goes back to Haft with the sink's result."""

import io
import sys
import threading


class ThreadOutput:
    """Stands as sys.stdout. Calls that run at once each have a thread, and so each its own text."""

    def __init__(self):
        self._usual = sys.stdout
        self._threads = threading.local()

    def _stream(self):
        return getattr(self._threads, "stream", self._usual)

    # A csv.writer looks this up only once.
    def write(self, text):
        return self._stream().write(text)

    def __getattr__(self, name):
        return getattr(self._stream(), name)

    def capture(self, work):
        """The result of `work`, and what it printed."""
        held = io.BytesIO()
        stream = self._threads.stream = io.TextIOWrapper(held, "utf-8", "replace", newline="", write_through=True)
        try:
            return work(), held.getvalue().decode("utf-8", "replace")
        except BaseException:
            self._usual.write(held.getvalue().decode("utf-8", "replace"))
            raise
        finally:
            del self._threads.stream
            stream.close()
