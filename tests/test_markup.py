"""HTML and Markdown: the text that a reader sees, with offsets into the source."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import save, succeed


def texts(parser, source, markup, **options):
    return [sentence.text for sentence in parser(source, markup=markup, language="en", **options)]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<P>It is <B>very</B>\n good<BR>We left", ["It is very good", "We left"]),
        ("<ul><li>Milk<li>Eggs</ul><table><tr><td>Tea<td>Rice</table>", ["Milk", "Eggs", "Tea", "Rice"]),
        ("<!DOCTYPE html><title>Home</title><style>p>a{}</style><!-- <p>No</p> -->Yes", ["Home", "Yes"]),
        ("<p>Run it<pre>x = 1</pre><script>if (a<b) say('<p>')</script>Done", ["Run it", "Done"]),
        ('<script src="a.js"/><p>One</p><iframe src="b"/><p>Two</p>', ["One", "Two"]),
        ("We saw<svg><title>icon</title></svg>the<img alt='big'>sea", ["We saw the sea"]),
        ("Tom &amp; Ann&#39;s caf&eacute; &lt;b&gt;", ["Tom & Ann's café <b>"]),
        ("See example.org/?a=1&region=2", ["See example.org/?a=1&region=2"]),
        ("<ruby>漢<rt>kan</ruby>", ["漢"]),
        ("<p></p> <br>", []),
    ],
)
def test_html_gives_what_a_reader_sees(parser, html, expected):
    assert texts(parser, html, "html") == expected


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# A *big* day\nWe [left](http://example.org) ![map](m.png)early", ["A big day", "We left early"]),
        ("- milk\n  - eggs\n- [x] tea\n\n1. rice", ["milk", "eggs", "tea", "rice"]),
        ("Run `make all` now\n```sh\nmake\n```\n\n    indented\n\nDone", ["Run make all now", "Done"]),
        ("> It was\n> late  \nWe left<br>They stayed", ["It was late", "We left", "They stayed"]),
        ("| Tea | Rice |\n|---|---|\n| hot | cold |", ["Tea", "Rice", "hot", "cold"]),
        ("---\ntitle: No\n---\nOne\n\n---\n**Two** more\n---\n", ["One", "Two more"]),
        (
            '<p align="center">\n  <img src="a.png"\n  alt="x">Logo\n</p>\n\nText[^1]\n\n[^1]: Note',
            ["Logo", "Text", "Note"],
        ),
        ("Use a <select> here\n\nIt works", ["Use a", "It works"]),
        ("\ufeff# Title\r\n\r\nsnake_case_name &amp; more", ["Title", "snake_case_name & more"]),
    ],
)
def test_markdown_gives_what_a_reader_sees(parser, markdown, expected):
    assert texts(parser, markdown, "markdown") == expected


@pytest.mark.parametrize(
    ("markup", "source", "spans"),
    [
        ("html", "<p>😀 <b>W</b>e didn&#39;t go</p>", ["😀", "W</b>e", "did", "n&#39;t", "go"]),
        (
            "markdown",
            "> 😀 **We** ran\r\n> `make it` \\& left",
            ["😀", "We", "ran", "make", "it", "&", "left"],
        ),
    ],
)
def test_offsets_point_into_the_source(parser, markup, source, spans):
    assert [source[word.start : word.end] for word in parser(source, markup=markup).words] == spans


PIECES = ["<p>", "</p>", "<b", ">", "<script>", "<!--", "&amp;", "&", "`", "*", "[", "](x)", "> ", "- ", "|"]
PIECES += ["---\n", "\n", "\r\n", " ", "word", "é", "😀", "\\", "\u00ad"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["html", "markdown"]))
def test_broken_markup_keeps_offsets_in_order(parser, source, markup):
    words = parser(source, markup=markup).words
    assert [word.start for word in words] == sorted(word.start for word in words)
    for word in words:
        assert word.start < word.end <= len(source)
        assert word.form != "word" or source[word.start : word.end] == "word"


def test_line_breaks_of_the_source_end_sentences_when_asked(parser):
    for markup in ("html", "markdown"):
        assert texts(parser, "We sat on\nthe mat", markup) == ["We sat on the mat"]
        assert texts(parser, "We sat on\nthe mat", markup, newline="sentence") == ["We sat on", "the mat"]


def test_a_named_file_defaults_to_its_markup():
    page = save("page.html", "<p>We <i>left</i></p>")
    assert "# text = We left\n" in succeed("parse", page)
    assert "<i>" in succeed("parse", page, "--markup", "none")


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>No.</p>",
        "<p hidden>No.",
        '<div style="color: red; DISPLAY : none !important"><div>No.</div>No.</div>',
        "<ul><li hidden><b>No.</ul>",
        "<span hidden>No.<br>No.</span>",
        '<img hidden src="a.png"><input hidden>',
    ],
)
def test_hidden_text_is_left_out(parser, hidden):
    assert texts(parser, f"<p>One.</p>{hidden}<p>Two.</p>", "html") == ["One.", "Two."]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<p>Fish &amp; chips</p><p>are <b>good</b></p>", ["Fish & chips", "are good"]),
        ("Good<br>Cheap<br />Fast", ["Good", "Cheap", "Fast"]),
        ("It&#39;s <3 and 5 &lt; 6", ["It's <3 and 5 < 6"]),
        ('See <a href="x">this</a> or <ann@example.org>\n\nBye', ["See this or <ann@example.org>", "Bye"]),
        ("Use the <b> tag if a<b and c>d", None),
        ("<s> AT&T and R&D; fine </s>", None),
        ("A List<String> of <name> and </name>", None),
    ],
)
def test_a_cell_that_is_plainly_html_is_read_as_that(parser, cell, expected):
    assert texts(parser, cell, None) == (expected or texts(parser, cell, "none"))
    assert "".join(texts(parser, cell, "none")).replace(" ", "") == "".join(cell.split())
