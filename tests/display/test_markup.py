from xml.etree import ElementTree

from embexplore.display.blocks import Alternatives, Paragraph, Span, Table, heading
from embexplore.display.markup import elements, render

WORD = '<b x="1">&amp;\u202e'
SHOWN = '<b x="1">&amp;\\u202e'
TABLE = Table([WORD, "n"], [[WORD], [Span(WORD, "cosine"), "1"]], "lr", [[(WORD, 2)]])
BLOCKS = [heading(WORD), Paragraph([WORD, Span("!", "faint")]), Alternatives([[TABLE], [TABLE, TABLE]])]


def outline(node):
    """Tags and text in reading order."""
    return (
        [node]
        if isinstance(node, str)
        else [node.tag, *(x for child in node.children for x in outline(child))]
    )


def test_the_text_and_the_elements_hold_the_same_tags_and_words():
    written = []
    for node in ElementTree.fromstring(render(BLOCKS)).iterfind(".//*"):
        written += [node.tag, node.text] if node.text else [node.tag]
    assert written == [part for element in elements(BLOCKS) for part in outline(element)]
    assert (written.count(SHOWN), written.count("table"), written.count("b")) == (6, 1, 0)


def test_the_text_has_its_styles_inline_and_the_elements_have_none():
    page = ElementTree.fromstring(render(BLOCKS))
    word, count = page.iter("td")
    assert "color:" in word.find("span").get("style")
    assert "text-align:left" in word.get("style")
    assert "text-align:right" in count.get("style")
    assert [cell.get("colspan") for cell in page.iter("th")] == ["2", None, None, "2"]
    assert "'style'" not in repr(elements(BLOCKS))  # The explorer's security policy would refuse them.
