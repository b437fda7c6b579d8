from forage.faces.folding import folded

ROW = "  missing  yt-dlp  for transcripts and frames of videos: `pipx install yt-dlp` does it"


def test_a_long_row_continues_under_its_last_column_with_commands_whole():
    assert folded(f"Programs\n{ROW}", 60).split("\n") == [
        "Programs",
        "  missing  yt-dlp  for transcripts and frames of videos:",
        "                   `pipx install yt-dlp` does it",
    ]


def test_a_second_column_without_room_goes_below_the_first():
    assert folded("  /web sites remove SITE     Delete it from the store", 48).split("\n") == [
        "  /web sites remove SITE",
        "    Delete it from the store",
    ]


def test_no_word_is_lost_at_any_width():
    assert folded(ROW, 0) == folded(ROW, 200) == ROW
    assert all(folded(ROW, width).split() == ROW.split() for width in range(1, 100))
