"""The markers of an output folder's parts."""

from deprs.jobs.journal import Key, Part


def test_a_part_with_many_unparsed_languages_keeps_its_marker_when_read_back():
    unparsed = dict.fromkeys(["ar", "cs", "da", "el", "fi", "hi", "ko", "pl", "sv"], 2)
    marker = Part(Key("a", "b", "fail"), 3, True, 400, 6, 8, 30, 80, 7, 1, 4, 2, unparsed).marker
    read = Part.of(marker)
    assert (read.marker, read.unparsed["und"], sum(read.unparsed.values())) == (marker, 6, 18)
