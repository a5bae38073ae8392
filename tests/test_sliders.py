from base64 import b64decode
from html.parser import HTMLParser
from io import BytesIO
from itertools import count

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from lssvm_core import sliders
from lssvm_core.sliders import live_slider, slider


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def find(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(sliders, "display", lambda output, **_: outputs.append(output))
    return outputs


def swatch(width=0, lam=0):
    """A figure whose colour gives its arguments away."""
    return plt.figure(figsize=(7, 0.2), facecolor=(width, lam, 0))


def colour(data):
    return np.asarray(Image.open(BytesIO(data)).convert("RGB"))[0, 0, :2] / 255


def test_frames_are_in_row_major_order_and_the_middle_one_shows(shown):
    slider(swatch, "Colours.", width=np.array([0, 0.5, 1]), lam=iter([0, 1]))
    page = Page(shown[0]["text/html"])
    images = page.find("img")
    colours = [colour(b64decode(image["src"].split(",")[1])) for image in images]
    expected = [[0, 0], [0, 1], [0.5, 0], [0.5, 1], [1, 0], [1, 1]]
    np.testing.assert_allclose(colours, expected, atol=1 / 62 + 1 / 255)  # half a shade
    assert [i for i, image in enumerate(images) if "hidden" not in image] == [3]
    inputs = [(i["aria-label"], i["max"], i["aria-valuetext"]) for i in page.find("input")]
    assert inputs == [("width γ", "2", "0.5"), ("regularisation λ", "1", "1")]
    assert "lssvm-slider" in page.find("div")[0]["class"].split()


def test_output_is_repeatable_and_self_contained_and_leaves_no_figure(shown):
    before = plt.get_fignums()
    for _ in range(2):
        slider(swatch, "Colours.", width=[0, 1])
    assert len(shown) == 2 and shown[0] == shown[1]
    assert plt.get_fignums() == before
    for _, attributes in Page(shown[0]["text/html"]).tags:
        assert "id" not in attributes and attributes.get("src", "data:").startswith("data:")


def test_text_arrives_as_text(shown):
    text = "<i>\"f\" & 'g'</i>"
    slider(lambda **_: swatch(), text, **{text: [text]})
    page = Page(shown[0]["text/html"])
    assert not page.find("i")
    assert page.text == f"{text} = {text}{text}"  # label, value and caption
    assert page.find("img")[0]["alt"] == page.find("input")[0]["aria-label"] == text


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (np.float32([0.1, 1 / 3]), '["0.1", "0.333"]'),
        ([1000.1, 1000.2], '["1000.1", "1000.2"]'),
        (np.array([4096, 65536]), '["4096", "65536"]'),
    ],
)
def test_labels_are_short_but_distinct(shown, values, texts):
    slider(lambda n: swatch(), "Sizes.", n=values)
    assert Page(shown[0]["text/html"]).find("input")[0]["data-texts"] == texts


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"width": range(9), "lam": range(8)}, "width and lam make 72 frames"),
        ({"width": count()}, "width must list from 1 to 64"),
        ({"width": []}, "width must list from 1"),
        ({"width": 0.5}, "width must list the values"),
        ({"a": [1], "b": [1], "c": [1]}, "one or two parameters"),
        ({}, "Give a parameter"),
    ],
)
def test_bad_values_are_refused_before_anything_is_drawn(values, message):
    with pytest.raises((TypeError, ValueError), match=message):
        slider(lambda **_: pytest.fail("drawn"), "Text.", **values)


def test_bad_draw_and_alt_are_named():
    with pytest.raises(TypeError, match="draw must return"):
        slider(lambda width: None, "Text.", width=[1])
    with pytest.raises(ValueError, match="alt must"):
        slider(swatch, " ", width=[1])


def test_size_limit(shown):
    def noise(seed):
        figure = plt.figure(figsize=(7.6, 3))
        figure.figimage(np.random.default_rng(seed).random((300, 760, 3)))
        return figure

    slider(noise, "Noise.", seed=[0])
    assert len(shown[0]["text/html"]) < 600_000
    with pytest.raises(ValueError, match="over 600 kB"):
        slider(noise, "Noise.", seed=[0, 1])


def test_live_slider_redraws_when_a_slider_moves(shown):
    before = plt.get_fignums()
    live_slider(swatch, width=np.array([0, 0.5, 1]), lam=[0, 1])
    image, width, lam = shown[0].children
    np.testing.assert_allclose(colour(image.value), [0.5, 1], atol=0.01)
    width.index, lam.index = 2, 0
    np.testing.assert_allclose(colour(image.value), [1, 0], atol=0.01)
    assert plt.get_fignums() == before
