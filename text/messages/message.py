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


class MessageError(ValueError):
    """The message is not valid in its syntax. The cause is a clause, with no full stop."""

    def __init__(self, cause: str, start: int = 0, end: int = 0) -> None:
        super().__init__(cause)
        self.start, self.end = start, end
