"""A parsed message: what a program fills into it, and where it chooses a plural form."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Characters of a message: the first, and the one after the last.
Span = tuple[int, int]
# ICU's names for the kinds of choice.
CARDINAL, ORDINAL, SELECT = "plural", "selectordinal", "select"


class Placeholder(NamedTuple):
    # The argument that it shows. `%s %d` and `%2$d %1$s` name the same two.
    name: str
    # What the argument must be, in a syntax that says so.
    type: str
    # Characters of the message.
    start: int
    end: int
    # False where the argument only chooses a branch, and is not printed.
    is_shown: bool = True


class Choice(NamedTuple):
    """Alternatives inside one message, as ICU and Fluent write them."""

    argument: Placeholder
    # The characters of each branch, by its name, such as "few", or by its number, as in "=1".
    branches: Mapping[str, Span]
    # CARDINAL or ORDINAL if a number chooses a plural form, and SELECT if a word chooses.
    kind: str


class Message(NamedTuple):
    placeholders: Sequence[Placeholder] = ()
    choices: Sequence[Choice] = ()
    # What else a reader does not see: the syntax itself, and each branch of a choice but one.
    hidden: Sequence[Span] = ()
    # Whether the arguments are a tuple that has to be used up, as for Python's `%s`.
    needs_all: bool = False

    def shown_with(self, branch: Span) -> dict[str, Placeholder]:
        """Return, by name, the placeholders that a reader may see along with a choice's branch."""
        around = (c for c in self.choices if any(_holds(s, branch) for s in c.branches.values()))
        rivals = [s for choice in around for s in choice.branches.values() if not _holds(s, branch)]
        return {
            own.name: own
            for own in self.placeholders
            if own.is_shown and not any(_holds(span, (own.start, own.end)) for span in rivals)
        }


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


class MessageError(ValueError):
    """The message is not valid in its syntax. The cause is a clause, with no full stop."""

    def __init__(self, cause: str, start: int = 0, end: int = 0) -> None:
        super().__init__(cause)
        self.start, self.end = start, end
