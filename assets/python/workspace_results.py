"""The run's results as an adapter sees them. Haft sends a large value once, and a call decodes only those that it reads."""

import json

# Shorter JSON is decoded at once, so that most sections are plain dicts.
LONG_JSON = 2048


class SentResults:
    """The other end of src/workflow/plugins/sent-results.ts."""

    def __init__(self):
        self.texts = {}

    def read(self, message):
        """A fresh copy of the sections, or None if the message leans on one that has not been read here."""
        given = dict(message["keep"])
        self.texts.update(given)
        for number in message["drop"]:
            self.texts.pop(number, None)

        def text_of(value):
            return value if isinstance(value, str) else given.get(value) or self.texts[value]

        try:
            return {name: section_of({key: text_of(value) for key, value in entries}) for name, entries in message["sections"]}
        except KeyError:
            return None


class Unread:
    def __init__(self, text):
        self.text = text


def section_of(texts):
    values = {key: Unread(text) if len(text) > LONG_JSON else json.loads(text) for key, text in texts.items()}
    return LazySection(values) if any(isinstance(value, Unread) for value in values.values()) else values


def after_reading_all(method):
    def wrapper(self, *args):
        for section in (self, *args):
            if isinstance(section, LazySection):
                for key in section:
                    section[key]
        return method(self, *args)

    return wrapper


class LazySection(dict):
    """A dict whose long values are decoded when they are first read."""

    def __getitem__(self, key):
        value = super().__getitem__(key)
        if isinstance(value, Unread):
            value = self[key] = json.loads(value.text)
        return value

    def get(self, key, default=None):
        return self[key] if key in self else default

    def __iter__(self):
        # Without an __iter__ of its own, dict(), copy(), | and ** would pass by __getitem__.
        return super().__iter__()

    def __reduce_ex__(self, _protocol):
        return dict, (dict(self),)

    items = after_reading_all(dict.items)
    values = after_reading_all(dict.values)
    copy = after_reading_all(dict.copy)
    pop = after_reading_all(dict.pop)
    popitem = after_reading_all(dict.popitem)
    setdefault = after_reading_all(dict.setdefault)
    __eq__ = after_reading_all(dict.__eq__)
    __ne__ = after_reading_all(dict.__ne__)
    __repr__ = after_reading_all(dict.__repr__)
