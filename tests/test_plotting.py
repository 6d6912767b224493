from xml.etree import ElementTree

from grayzone.plotting import plot_to


def test_control_characters_are_spelled_out_in_every_text_of_an_svg(tmp_path):
    with plot_to(tmp_path / "a.svg", 6, 4) as (axes,):
        axes.bar(["tick\x1b"], [1], label="group\x1b[0m")
        axes.set(title="title\x00", xlabel="x\uffff", ylabel="two\nlines é")
        axes.annotate("note\ud83d", (0, 0.5))
        axes.legend(title="legend\x08")
    texts = {each.text for each in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert texts >= {r"tick\x1b", r"group\x1b[0m", r"title\x00", r"x\uffff", r"note\ud83d", r"legend\x08"}
    assert texts >= {"two", "lines é"}
