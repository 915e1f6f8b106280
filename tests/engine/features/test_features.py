import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.features import Features, extract
from engine.features.words import Words, keys_of
from engine.item import Item
from engine.sources.message.parsing import parse_message


def keys_in(features, row=0):
    return features.keys[features.entries[features.starts[row] : features.starts[row + 1]]].tolist()


def names(item):
    return set(Words([item]).names())


def message(body):
    return Item("Hello", body=body)


@pytest.mark.parametrize(
    "disguise",
    ["FREE Cash", "ｆｒｅｅ ｃａｓｈ", "𝐟𝐫𝐞𝐞 𝓬𝓪𝓼𝓱", "fr\u200bee ca\u00adsh", "ꜰʀᴇᴇ ⓒⓐⓢⓗ", "frée\u00a0ca\u0301sh"],
)
def test_a_disguised_word_is_the_same_word(disguise):
    assert keys_in(extract([message(disguise)])) == keys_in(extract([message("free cash")]))


def test_words_are_named_as_people_write_them():
    assert names(message("Prüfen 𝐍𝐎𝐖, doesn’t ПРИВЕТ win🎁prize™")) >= {
        *("prüfen", "now", "doesn't", "привет", "win", "🎁", "prize")
    }


def test_spans_point_at_the_words_as_written_at_both_ends_of_a_long_body():
    item = Item("Ｗin 🎁 ﬁve", body="é Fr\u200bee " + "filler " * 2000 + "middle " + "filler " * 2000 + "straße ending")
    words = Words([item])
    written = {
        name: {getattr(item, field)[start:end] for field, start, end in spans}
        for name, spans in zip(words.names(), words.spans(), strict=True)
    }
    assert "middle" not in written
    expected = {"win": "Ｗin", "🎁": "🎁", "five": "ﬁve", "free": "Fr\u200bee", "filler": "filler", "straße": "straße"}
    assert {name: written[name] for name in expected} == {name: {text} for name, text in expected.items()}


def test_repeats_and_tables_of_numbers_add_few_features():
    assert keys_in(extract([message("buy now " * 50)])) == keys_in(extract([message("buy now buy")]))
    assert len(keys_in(extract([message(" ".join(map(str, range(950, 1150))))]))) < 12


@pytest.mark.parametrize("tag", ["[SPAM]", "***SPAM***", "{Spam?}", "[Possible Spam]", "*****SPAM*****", "SPAM:"])
def test_an_earlier_filters_tag_is_no_feature(tag):
    assert keys_in(extract([Item(f"{tag} Cheap watches")])) == keys_in(extract([Item("Cheap watches")]))
    assert "spam" in names(Item("Our spam filter is down"))


def test_hidden_text_and_verdict_headers_are_no_features():
    raw = b"X-Spam-Flag: YES\nContent-Type: text/html\n\n<p>Pills</p><div style='display:none'>agenda minutes</div>"
    found = names(parse_message(raw).item)
    assert {"pills", "layout: hidden text"} <= found
    assert not {"agenda", "x-spam-flag header"} & found


def test_the_day_that_a_message_came_is_no_feature():
    first, second = (Item("a", headers=f"date: {day} 10:00:00") for day in ("Mon, 2 Jan 2023", "Fri, 17 Jul 2009"))
    assert keys_in(extract([first])) == keys_in(extract([second]))


def test_features_survive_being_cut_joined_and_stored():
    items = [Item(f"line {number} of many", body="text" * (number % 3)) for number in range(2500)]
    features = Features.from_arrays(extract(items).to_arrays())
    joined = Features.concatenate([features.take([2499, 7]), features.take(slice(0, 0)), features.take([1024])])
    assert len(joined) == 3
    for row, number in enumerate((2499, 7, 1024)):
        alone = extract([items[number]])
        assert keys_in(joined, row) == keys_in(alone)
        assert np.array_equal(joined.scales[row], alone.scales[0])


TEXT = st.text(st.sampled_from("ab AZ09'.:-/@\n\t\0é中🎁\u200b́") | st.characters(codec="utf-8"), max_size=60)
ITEMS = st.builds(Item, subject=TEXT, sender=TEXT, body=TEXT, headers=TEXT, links=TEXT, markup=TEXT) | st.builds(
    Item, subject=TEXT
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(ITEMS, min_size=1, max_size=4))
def test_any_text_gives_the_same_features_in_any_batch_and_each_belongs_to_a_word(items):
    features, words = extract(items), Words(items)
    values = np.arange(1.0, len(features.entries) + 1)
    shares, named = words.share(values), list(zip(words.names(), words.spans(), words.keys.tolist(), strict=True))
    for row, item in enumerate(items):
        assert keys_in(features, row) == keys_in(extract([item])) == keys_in(words.features, row)
        own, alone = np.flatnonzero(words.rows == row), Words([item])
        assert shares[own].sum() == pytest.approx(values[features.starts[row] : features.starts[row + 1]].sum())
        assert [named[at][:2] for at in own] == list(zip(alone.names(), alone.spans(), strict=True))
    for name, spans, key in named:
        assert not spans or keys_of(name).tolist() == [key], name


def test_a_word_is_never_named_after_its_like_in_another_item():
    senders = [f"{'bounce-' * 10}{end}@example.com" for end in ("one", "two")]
    words = Words([Item("café", senders[0]), Item("cafe", senders[1])])
    for row, expected in enumerate([{"café", f"sender: {senders[0]}"}, {"cafe", f"sender: {senders[1]}"}]):
        assert expected < {name for name, its in zip(words.names(), words.rows, strict=True) if its == row}


@pytest.mark.parametrize("disguise", ["Сhеар соpy оf а wаtсh", "Chεαp cοpy οf a ωατch", "Ꮯheap сору օf a wa\u200btсh"])
def test_look_alike_letters_are_read_as_what_they_look_like(disguise):
    assert keys_in(extract([message(disguise)])) == keys_in(extract([message("cheap copy of a watch")]))


def test_real_russian_and_greek_keep_their_letters():
    assert names(message("Он вынес сор, а потом купил USBпорт и Wi-Fi")) >= {"сор", "а", "usbпорт", "wi"}
    assert names(message("Και το νέο iPhone είναι εδώ")) >= {"και", "το", "iphone"}
    assert "привет" in names(message("Пpивeт всем"))
