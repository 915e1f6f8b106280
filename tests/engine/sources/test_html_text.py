import time

import pytest

from engine.sources.message.html_text import read_html

HIDING_STYLES = [
    "position:absolute;left:-9999px", "position:fixed;top:-100em", "position:absolute;left:9999px",
    "margin-left:-5000px", "text-indent:-999px", "transform:translateX(-200%)", "transform:scale(0)",
    "color:transparent", "color:rgba(0,0,0,0)", "color:#0000", "color:#12345600", "color:hsla(0,0%,0%,.01)",
    "color:hsl(0,0%,100%)", "color:rgb(100% 100% 100%)", "color:white", "-webkit-text-fill-color:transparent",
    "opacity:0.02", "filter:opacity(0)", "font-size:2px", "font-size:0.01em", "font-size:1%", "font:normal 0/0 a",
    "height:1px;overflow:hidden", "max-height:0;overflow-y:auto", "position:absolute;clip:rect(1px,1px,1px,1px)",
    "clip-path:inset(100%)", "clip-path:circle(0)", "visibility:collapse", "content-visibility:hidden",
    "display:none!important;display:block", "display:none;display:nonsense", r"disp\6c ay:n\one",
    "--how:none;display:var(--how)",
]  # fmt: skip


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("Fr<b>ee</b>\n  mo<span>ney</span>", "Free money"),
        ("<p>one</p><P>two<BR>three<div>four</div>five", "one\n\ntwo\nthree\nfour\nfive"),
        ("<table><tr><td>a<td>b<tr><td>c</td><td>d</td></table>", "a b\nc d"),
        ("<title>t</title><style>p{}</style><script>x()</script>caf&eacute;&nbsp;au lait", "café au lait"),
        ("<pre>one\ntwo</pre>", "one\ntwo"),
        ("<!--#never closed>still read", "still read"),
    ],
)
def test_html_reads_as_it_is_laid_out(html, text):
    assert read_html(html).text == text


@pytest.mark.parametrize(
    "html",
    [
        '<div style="DISPLAY: none !important"><p>padding</p></div>seen',
        '<span style="font-size:0px">padding <b>more</b></span>seen',
        '<p style="visibility:hidden">padding</p>seen',
        '<p style="opacity:0">padding</p>seen',
        '<div style="max-height:0;overflow:hidden">padding</div>seen',
        "<font color=#FEFEFE>padding</font>seen",
        '<table bgcolor="#003366"><tr><td><p style="color:rgb(0,51,102)">padding</p></table>seen',
        '<style>.x{display:none}</style><p class="x">padding</p>seen',
        "<p hidden>padding</p>seen",
        "se<!-- padding -->en",
        *(f'<div style="{style}"><p>padding</p></div>seen' for style in HIDING_STYLES),
        *(f'<style>.x{{{style}}}</style><div class="x"><p>padding</p></div>seen' for style in HIDING_STYLES),
        "<style>div p{display:none}</style><div><p>padding</p></div>seen",
        "<style>aside{font-size:0}</style><aside>padding</aside>seen",
        '<style>@media screen{#x{display:none}}</style><p id="x">padding</p>seen',
        '<style>p{font-size:14px}.x{font-size:0}</style><p class="x">padding</p>seen',
        '<style>.y{background:#000}</style><p class="x" style="color:#fff">padding</p>seen',
        '<style>.y{font-size:9px}</style><div style="font-size:0"><p>padding</p></div>seen',
        '<div style="background:rgba(0,0,0,1)"><p style="color:black">padding</p></div>seen',
        f'<p style="{"margin:0;" * 300}display:none">padding</p>seen',
        '<font color="ivory">padding</font>seen',
        "<details><summary>seen</summary>padding</details>",
        "<dialog>padding</dialog>seen",
    ],
)
def test_hidden_text_is_dropped_and_noted(html):
    page = read_html(html)
    assert page.text == "seen"
    assert "hidden text" in page.facts


@pytest.mark.parametrize(
    "html",
    [
        '<table><tr><td style="font-size:0px"> <div style="font-size:14px">seen</div> </table>',
        '<style>.copy{font-size:14px}</style><div style="font-size:0"><span class="copy">seen</span></div>',
        '<div style="background:#222"><p style="color:#fff">seen</p></div>',
        '<div style="background-image:url(night.png)"><p style="color:white">seen</p></div>',
        '<style>.dark{background:#000}</style><div class="dark"><p style="color:#fff">seen</p></div>',
        '<font color="white"><font color="black">seen</font></font>',
        '<style>@media (max-width:600px){.wide{display:none}}</style><p class="wide">seen</p>',
        '<p style="font-size:0.8em;opacity:0.9;color:#ccc">seen</p>',
        '<p style="position:relative;left:-20px;margin:0 -10px;color:rgba(0,0,0,0.6)">seen</p>',
        '<p style="left:-9999px">seen</p>',
        '<p style="overflow:hidden;line-height:1.5;max-width:600px;height:auto">seen</p>',
        '<p style="font:700 1em/1 Arial;transform:scale(1.2) translate(5px);clip-path:inset(0 round 50%)">seen</p>',
        '<h1 style="background:linear-gradient(red,blue);-webkit-text-fill-color:transparent">seen</h1>',
        '<style>.button{color:#fff}td{background:#06c}</style><table><td><p class="button">seen</p></table>',
        '<style>.m{max-height:0;overflow:hidden}@media (max-width:9px){.m{display:block}}</style><p class="m">seen</p>',
        "<style>@media print{p{font-size:0}}</style><p>seen</p>",
        '<style>td{font-size:0}</style><table><td style="font-size:12px">seen</table>',
        "<details open>seen</details>",
        "<!-- header --><!--[if mso]><table><![endif]-->seen<div style='display:none'>&nbsp;&zwnj;</div>",
    ],
)
def test_the_tricks_of_honest_newsletters_hide_nothing(html):
    page = read_html(html)
    assert page.text.strip("\u200c\n") == "seen"
    assert "hidden text" not in page.facts


def test_a_page_of_pictures_is_read_by_their_captions():
    assert read_html('<img src="a.png" alt="Half price"><img alt="today"><img alt="today">').text == "Half price\ntoday"


@pytest.mark.parametrize("image", ['<img width=1 alt="padding">', '<p hidden><img alt="padding"></p>'])
def test_a_caption_that_cannot_be_seen_is_not_read(image):
    assert read_html(f"seen{image}").text == "seen"


def test_links_and_images_are_listed():
    page = read_html('<a href="https://a.example/?x=1&amp;y=2"><img src="https://b.example/i.png"></a>')
    assert page.links == ["https://a.example/?x=1&y=2", "https://b.example/i.png"]


def test_a_page_of_unclosed_tags_keeps_its_start_and_its_end():
    styling = "".join(f"<b id={n}><!--</b>-->" for n in range(30_000))
    text = read_html(f"first<p>{styling}{'<p>x' * 30_000}<p>last").text
    assert (text[:5], text[-4:]) == ("first", "last")


def test_a_tag_with_endless_attributes_does_not_stop_the_rest_being_read():
    attributes = " ".join(f"a{n}=1" for n in range(300_000))
    assert read_html(f"<p {attributes}>x<p>last").text.endswith("last")


CROWDS = {
    "end tag": "<p>x</p " + " ".join(f"a{n}" for n in range(200_000)) + ">",
    "stray equals signs": "<p " + " ".join(f"=a{n}=1" for n in range(200_000)) + ">",
    "repeated body": "".join(f"<body {' '.join(f'a{tag}_{n}' for n in range(400))}>" for tag in range(500)),
}


@pytest.mark.parametrize("crowd", CROWDS.values(), ids=CROWDS)
def test_endless_attributes_take_no_time_wherever_they_are(crowd):
    start = time.process_time()
    assert read_html(f"{crowd}<p>last").text.endswith("last")
    assert time.process_time() - start < 2


def test_tags_that_open_inside_each_other_end_the_page():
    page = read_html("first" + "<a/x=" * 19_000 + "y" * 1_000_000)
    assert (page.text, page.whole) == ("first", False)


def test_a_base_in_a_drawing_does_not_stop_the_page_being_read():
    page = read_html('<svg><base xlink:href="x"/></svg><base href="http://a.example/"><a href="in">bank.example</a>')
    assert page.named_links == [("bank.example", "http://a.example/in")]


@pytest.mark.parametrize("data", ["<xml><o:Settings>{}</o:Settings></xml>", "<svg><title>{}</title></svg>"])
def test_data_that_is_no_part_of_the_text_is_not_hidden_text(data):
    page = read_html(data.format('<span style="display:none">Normal</span>') + "<p>Minutes</p>")
    assert (page.text, "hidden text" in page.facts) == ("Minutes", False)


def test_a_long_page_hides_the_same_in_any_script():
    hidden = "<style>div .note{display:none}</style><div><p class=note>" + "padding " * 2000 + "</p></div>"
    assert [read_html(hidden + letter * 90_000).text[:3] for letter in "a字"] == ["aaa", "字字字"]
