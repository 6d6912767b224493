"""Where a server is, and the key for it. A key is never written anywhere but to the system keyring."""

import os
from urllib.parse import urlsplit

from grayzone.errors import GrayzoneError

OPENAI_URL = "https://api.openai.com/v1"
KEY_VARIABLE = "OPENAI_API_KEY"
URL_VARIABLE = "OPENAI_BASE_URL"
_KEYRING_SERVICE = "grayzone"


def checked_url(base_url: str | None) -> str:
    url = (base_url or usual_url()).strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if "api-version=" in url.partition("?")[2].lower():
        raise GrayzoneError(
            "Azure's deployment addresses, which end in ?api-version=, do not work here. Use "
            "https://RESOURCE.openai.azure.com/openai/v1/, which needs no version, "
            "and give the deployment's name as the model."
        )
    if "@" in url or "?" in url:
        raise GrayzoneError(
            f"A server's address must hold no login or key. Put the key in {KEY_VARIABLE}, "
            f"and the address without it in {URL_VARIABLE}."
        )
    if not is_valid:
        raise GrayzoneError(f"{url!r} is not a server's address, such as http://localhost:11434/v1.")
    return url


def is_openai(url: str) -> bool:
    return urlsplit(url).hostname == urlsplit(OPENAI_URL).hostname


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def describe_destination(url: str) -> str:
    if is_loopback(url):
        return f"{url}, a server on this machine"
    return f"{url}, which is off this machine" + (", unencrypted" if url.startswith("http:") else "")


def usual_url() -> str:
    return os.environ.get(URL_VARIABLE) or OPENAI_URL


def gets_environment_key(url: str) -> bool:
    """Say whether the environment's key, organization and project are meant for this server.

    They are OpenAI's, unless the environment names another server.
    """
    return _origin(url) is not None and _origin(url) in (_origin(OPENAI_URL), _origin(usual_url()))


def how_to_give_key(url: str) -> str:
    also = "" if gets_environment_key(url) else f" and set {URL_VARIABLE} to {url}"
    return (
        f"To give it a key, put that in {KEY_VARIABLE}{also}, or type it in the window, "
        f"or save it with `keyring set {_KEYRING_SERVICE} {urlsplit(url).netloc}`."
    )


def find_key(url: str) -> tuple[str, str]:
    """Return the key and where it was found, or two empty texts. One saved for this server comes first."""
    import keyring
    from keyring.errors import KeyringError

    try:
        saved = keyring.get_password(_KEYRING_SERVICE, urlsplit(url).netloc)
    except KeyringError:
        saved = None
    if saved:
        return saved, "the system keyring"
    key = os.environ.get(KEY_VARIABLE, "").strip() if gets_environment_key(url) else ""
    return key, KEY_VARIABLE if key else ""


def save_key(url: str, key: str) -> bool:
    """Save the key in the system keyring, and say whether there was one to keep it."""
    import keyring
    from keyring.errors import KeyringError

    try:
        keyring.set_password(_KEYRING_SERVICE, urlsplit(url).netloc, key)
        # A keyring that is turned off keeps nothing, and raises nothing.
        return keyring.get_password(_KEYRING_SERVICE, urlsplit(url).netloc) == key
    except KeyringError:
        return False


def _origin(url: str) -> tuple[str, str | None, int] | None:
    try:
        parts = urlsplit(url.strip())
        return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
