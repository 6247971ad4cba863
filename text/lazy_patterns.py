"""Regular expressions that are compiled when they are first used.

`re` takes milliseconds over each class of Chinese or Korean characters, and most commands use few
of the patterns that they import.
"""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return what has the methods of `re.compile`'s result, as quick as those once it is used."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
