"""XML files, with their lines. lxml parses them, and neither fetches nor expands an entity."""

from lxml import etree

from polydrift.ingest.malformed import Malformed

Element = etree._Element


def xml_root(data: bytes, name: str, title: str) -> Element:
    """Return the root of a file in the format `title`, whose root must be called `name`."""
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(str(error.msg).partition(", line ")[0].split()).rstrip(".")
        raise Malformed(f"not valid XML ({cause}). Mend it there.", error.lineno) from None
    if local_name(root) != name:
        raise Malformed(f"its root is <{local_name(root)}>, so it is no {title}. --exclude it.")
    return root


def local_name(element: Element) -> str:
    """Return an element's name without its namespace. That of a comment or entity is empty."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def first_line(element: Element) -> int:
    return int(str(element.sourceline or 1))


def last_line(element: Element) -> int:
    texts = element.itertext() if len(element) else [element.text or ""]
    return first_line(element) + sum(str(text).count("\n") for text in texts)
