from hypothesis import given
from hypothesis import strategies as st

from auditor.release import align
from auditor.release.edits import word_changes

WORDS = st.lists(st.sampled_from(["a", "to", "be", "or"]), max_size=20)


def test_a_long_text_shows_its_changes_without_comparing_all_pairs(monkeypatch):
    monkeypatch.delattr(align, "SequenceMatcher")
    filler = "so it goes on " * 2_000
    changes = word_changes(f"{filler}pay by card {filler}", f"{filler}pay with a voucher {filler}")
    assert changes == "… goes on pay [-by card-] {+with a voucher+} so it goes …"


@given(WORDS, WORDS)
def test_the_stretches_of_long_sequences_cover_both(old, new):
    old, new = (["start"] * 1_001 + words for words in (old, new))
    stretches = list(align.aligned(old, new))
    assert [word for stretch in stretches for word in old[stretch.old]] == old
    assert [word for stretch in stretches for word in new[stretch.new]] == new
    assert all(stretch.is_same == (old[stretch.old] == new[stretch.new]) for stretch in stretches)
