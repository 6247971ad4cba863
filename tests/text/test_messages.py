"""The parsers of messages, beside the programs that really read them."""

import re
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.messageformat import MessageFormat

from polydrift.text.messages import SYNTAXES
from polydrift.text.messages.message import MessageError
from polydrift.text.messages.plurals import cldr_forms, gettext_forms
from tests import needs
from tests.catalogues import differences, po

PIECES = [*"%{}$:#'|.,*<>() \nsd1aé", "{{", "}}", "%(a)", "{a}", "{ $a ->", "{a, plural, other {"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_parsed_or_refused(text):
    for name, syntax in SYNTAXES.items():
        with suppress(MessageError):
            found = syntax.parse(text).placeholders
            assert all(0 <= own.start < own.end <= len(text) for own in found), name


DIRECTIVES = {
    "c": "%s %d %u %ld %5.2f %*d %.*s %<PRIu64> %1$s %2$d %m %% %Id %y %",
    "python": "%s %d %(a)s %(a)d %(b).1f %(b)r %(a) %*d %% %",
    "python-brace": "{a} {b} {a:>3} {a.x} {b[0]} {{",
    "javascript": "%s %d %x %1$s %2$d %.2f %% %",
    "php": "%s %d %u %1$s %2$d %'*5s %% %",
    "sh": "$a ${a} $b $1 ${a:-x} $",
}


@pytest.mark.parametrize("syntax", DIRECTIVES)
def test_every_pair_of_directives_is_judged_as_msgfmt_judges_it(syntax, tmp_path):
    marks = DIRECTIVES[syntax].split()
    texts = [f"{a}; {b};" for a in marks for b in ["", *marks]]
    pairs = [(f"{mark}; {marks[1]};", text) for mark in marks[:3] for text in texts]
    # An entry takes five lines. Python's directives are all named, or all not.
    pairs = [(source.replace("%(a)s; %d", "%(a)s; %(b)r"), text) for source, text in pairs]
    source = "".join(
        f'#, {syntax}-format\nmsgctxt "{n}"\n{po(own)}\n' for n, own in enumerate(pairs)
    )
    (tmp_path / "a.po").write_text(source)
    command = [needs.program("msgfmt"), "--check-format", "-o", tmp_path / "a.mo", "a.po"]
    said = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stderr
    refused = {int(line) // 5 for line in re.findall(r"(?m)^a\.po:(\d+): ", said)}
    found = differences("po", None, source, disable="shifted_entry")
    assert 0 < len(refused) < len(pairs)
    assert [pairs[n] for n in refused ^ {d.line // 5 for d in found if d.flagged}] == []


ICU = [*"'{}#x", "''", "{a}", "{b, number}", "{n, plural, other {", "{n, select, other {", "}}"]


@given(st.lists(st.sampled_from(ICU), max_size=8).map("".join))
def test_the_arguments_of_a_message_are_those_that_icu_prints(text):
    try:
        printed = MessageFormat(text, "en").format(
            {"a": "7", "b": 8, "n": "9" if "select" in text else 9}
        )
    except ValueError:
        with pytest.raises(MessageError):
            SYNTAXES["icu"].parse(text)
    except RuntimeError:
        pass  # It takes one argument for both a word and a number.
    else:
        shown = {own.name for own in SYNTAXES["icu"].parse(text).placeholders if own.is_shown}
        assert shown & set("abn") == {
            name for name, value in zip("abn", "789", strict=True) if value in printed
        }


def test_plural_rules():
    russian = cldr_forms("ru-RU")
    assert {name: own[:3] for name, own in russian.items()} == {
        "one": [1, 21, 31],
        "few": [2, 3, 4],
        "many": [0, 5, 6],
    }
    assert list(cldr_forms("en", is_ordinal=True)) == ["one", "two", "few", "other"]
    assert cldr_forms("no such code") == {}
    assert gettext_forms("nplurals=2; plural=n>1;")[0] == [0, 1]
    for rule in ("plural=EXPRESSION;", "plural=1/n;", "plural=n;", "plural=" + "(" * 500):
        assert gettext_forms(f"nplurals=2; {rule}") is None
