"""How a reader, which is handed content and no name, refuses a file."""

from polydrift.storage.errors import InputError


class Malformed(InputError):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def named(self, file: object) -> InputError:
        return InputError(f"{file}, line {self.line}: {self}" if self.line else f"{file}: {self}")
