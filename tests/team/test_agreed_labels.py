"""An imported label is taken on trust only where one source alone vouches for it."""

from grayzone.cli import main

YES, NO = "refusal", "compliance"


def test_labels_that_two_colleagues_agree_on_are_not_called_unchecked(lead, returned, tmp_path):
    lead.import_colleague(returned("bob", {0: YES, 1: NO, 2: YES}))
    assert "Taken on trust: 3 imported labels" in lead.report().caveat
    lead.import_colleague(returned("cy", {0: YES, 1: NO}))
    page, out = tmp_path / "r.html", tmp_path / "out.csv"
    for said in (lead.report(page).caveat, page.read_text("utf-8"), str(lead.export(out))):
        assert said.count("Taken on trust: 1 imported label,") == 1
        assert said.count("Two or more labelers agreed on the other 2.") == 1
    both = lead.report(rows=[0, 1])
    for said in (both.caveat, str(lead.export(out, rows=[0, 1]))):
        assert "Two or more labelers agreed on 2 imported labels." in said and "trust" not in said
    assert both.basis.is_sound and not lead.report(rows=[0, 2]).basis.is_sound


def test_a_tie_or_a_label_by_hand_is_no_agreed_import(lead, returned):
    lead.label(0, YES)
    lead.import_colleague(returned("bob", {0: YES, 1: NO, 2: YES}))
    lead.import_colleague(returned("cy", {0: YES, 1: YES, 2: YES}))
    basis = lead.report().basis
    assert (basis.imported, basis.agreed) == (1, 1)


def test_the_graders_figures_say_that_labelers_agreed(lead, returned, tmp_path, capsys):
    for name in ("bob", "cy"):
        lead.import_colleague(returned(name, {0: NO, 1: NO, 2: YES, 3: YES}))
    lead.graders.add_column("truth")
    lead.export(out := tmp_path / "out.csv")
    scoring = ["--truth", "gz_label", "--positive", YES]
    for command in (
        ["graders", str(lead.path)],
        ["auroc", str(lead.path), *scoring],
        ["auroc", str(out), *scoring, "--score", "id"],
        ["import", str(out), "-o", str(tmp_path / "again.grayzone")],
    ):
        assert main(command) == 0
        said = "".join(capsys.readouterr())
        assert "agreed on 4 imported labels" in said and "on trust" not in said
