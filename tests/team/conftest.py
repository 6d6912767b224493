import pytest

from grayzone import Project


@pytest.fixture
def lead(project):
    project.add_question("refusal")
    return project


@pytest.fixture
def returned(lead, tmp_path):
    """Hands rows out to a colleague, who gives them these labels, and returns the file."""

    def work(name, labels, notes=()):
        with Project.open(lead.team.hand_out(tmp_path / f"{name}.grayzone", list(labels), to=name)) as theirs:
            for at, label in enumerate(labels.values()):
                theirs.label(at, label)
            for at, text in dict(notes).items():
                theirs.set_note(at, text)
            return theirs.path

    return work
