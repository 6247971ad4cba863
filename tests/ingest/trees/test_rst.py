import pytest

from polydrift.ingest.trees.formats import read_content
from polydrift.storage.errors import InputError
from polydrift.text.blocks import CODE, LINK
from tests.catalogues import content

PAGE = """\
:orphan:

.. A comment.

.. _logs:

=============
Rotating logs
=============

Set ``keep``, as :ref:`the guide <guide>` and
:py:func:`~logs.rotate` say. See `the site`_ on |name|. [#]_

.. |name| replace:: Größe
.. _the site: https://example.org/logs

Settings
--------

.. note:: Old files
   are kept.

   - One
   - Two::

       logs rotate

.. code-block:: sh
   :caption: Example

   logs keep 14
   logs list

.. toctree::

   other

.. py:function:: rotate(keep)
   :async:

   Rotates the logs.

====  =====
Name  Size
====  =====
a     3
====  =====

.. list-table:: Sizes
   :header-rows: 1

   * - b
     - 4

.. figure:: map.png
   :width: 3

   A map

.. polydrift: ignore

Term
   Its meaning.
"""


def test_blocks_keep_their_lines_and_literals():
    page = read_content(PAGE, ".rst")
    assert page.title == "Rotating logs"
    assert [(b.kind, b.text, b.line, b.last_line) for b in page.blocks] == [
        ("heading", "Rotating logs", 8, 8),
        ("paragraph", "Set keep, as the guide and rotate say. See the site on Größe.", 11, 12),
        ("heading", "Settings", 17, 17),
        ("paragraph", "Old files are kept.", 20, 21),
        ("item", "One", 23, 23),
        ("item", "Two:", 24, 24),
        ("code", "logs rotate", 26, 26),
        ("code", "logs keep 14\nlogs list", 31, 32),
        ("paragraph", "Rotates the logs.", 41, 41),
        ("row", "Name\tSize", 44, 44),
        ("row", "a\t3", 46, 46),
        ("paragraph", "Sizes", 49, 49),
        ("row", "b\t4", 52, 53),
        ("paragraph", "", 55, 55),
        ("paragraph", "A map", 58, 58),
        ("paragraph", "Term", 62, 62),
        ("paragraph", "Its meaning.", 63, 63),
    ]
    assert page.blocks[1].literals == (
        (CODE, "keep"),
        (LINK, "guide"),
        (CODE, "rotate"),
        (LINK, "https://example.org/logs"),
    )
    assert (page.blocks[2].level, page.blocks[7].key) == (2, "sh")
    assert [block.text for block in page.blocks if block.ignored] == ["Term"]


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    saved = "\ufeff" + PAGE.replace("\n", " \r\n")
    assert content(tmp_path, "a.rst", saved)._replace(file_text=None) == read_content(PAGE, ".rst")


def test_no_directive_reads_a_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    uses = f"include:: {other}", f"raw:: html\n   :file: {other}", f"csv-table::\n   :file: {other}"
    assert read_content("".join(f".. {use}\n\n" for use in uses) + "a", ".rst").text == "a"


def test_what_cannot_be_parsed_stays_as_text():
    assert "a b" in read_content("===  ===\na  b  c  d\n\nNext", ".rst").text


def test_deep_nesting_is_refused(tmp_path):
    stairs = "".join(f"{' ' * n}a\n\n" for n in range(300))
    files = {"a.rst": "- " * 2000 + "a", "b.rst": stairs, "a.md": "```{note}\n" * 2000}
    for name, source in files.items():
        with pytest.raises(InputError, match=f"{name}: .* nested"):
            content(tmp_path, name, source)
