import keyring
import pytest
from keyring.backends import fail

from grayzone.errors import GrayzoneError
from grayzone.llm import address


def test_the_address_comes_from_the_user_then_the_environment_then_openai(monkeypatch, closed_url):
    assert address.checked_url(" http://localhost:11434/v1/ ") == "http://localhost:11434/v1"
    assert address.checked_url(None) == closed_url
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert address.checked_url(None) == address.OPENAI_URL


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://localhost", "http://", "http://localhost:port", "http://[::1"]
)
def test_a_malformed_address_is_explained(url):
    with pytest.raises(GrayzoneError, match="not a server's address"):
        address.checked_url(url)


@pytest.mark.parametrize("url", ["http://me:hunter2@localhost/v1", "http://localhost/v1?key=hunter2"])
def test_an_address_with_a_secret_is_refused_without_quoting_it(url):
    with pytest.raises(GrayzoneError, match="no login or key") as caught:
        address.checked_url(url)
    assert "hunter2" not in str(caught.value)


def test_the_destination_says_whether_text_leaves_the_machine():
    assert "on this machine" in address.describe_destination("http://[::1]:8000/v1")
    assert "off this machine" in address.describe_destination("http://localhost.invalid/v1")


def test_a_saved_key_is_for_one_server_and_comes_before_the_environment(monkeypatch):
    saved = {}
    monkeypatch.setattr(keyring, "set_password", lambda *names: saved.update({names[:2]: names[2]}))
    monkeypatch.setattr(keyring, "get_password", lambda *names: saved.get(names))
    assert address.find_key("http://localhost:1/v1") == ("", "")
    monkeypatch.setenv("OPENAI_API_KEY", "general\n")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:2/v1")
    assert address.save_key("http://localhost:1/v1", "own")
    assert address.find_key("http://localhost:1/v1") == ("own", "the system keyring")
    assert address.find_key("http://localhost:2/v1") == ("general", "OPENAI_API_KEY")


@pytest.mark.parametrize(
    ("url", "gets"),
    [
        (address.OPENAI_URL, True),
        ("https://GATEWAY.invalid:443/other", True),
        ("http://gateway.invalid/v1", False),
        ("https://gateway.invalid:8443/v1", False),
        ("https://api.openai.com.invalid/v1", False),
    ],
)
def test_the_key_in_the_environment_is_for_openai_and_the_server_named_beside_it(monkeypatch, url, gets):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.invalid/v1/")
    assert address.gets_environment_key(url) is gets


def test_a_machine_without_a_keyring_uses_the_environment(monkeypatch):
    keyring.set_keyring(fail.Keyring())
    monkeypatch.setenv("OPENAI_API_KEY", "general")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:1/v1")
    assert not address.save_key("http://localhost:1/v1", "own")
    assert address.find_key("http://localhost:1/v1") == ("general", "OPENAI_API_KEY")


def test_a_keyring_that_is_turned_off_has_not_kept_the_key():
    assert not address.save_key("http://localhost:1/v1", "own")


def test_a_deployment_address_of_azure_leads_to_the_one_that_works():
    with pytest.raises(GrayzoneError, match="/openai/v1/, which needs no version"):
        address.checked_url("https://mine.invalid/openai/deployments/m?api-version=2024-10-21")
