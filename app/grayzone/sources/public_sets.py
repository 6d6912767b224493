"""Public data sets of labeled responses that can be downloaded."""

from dataclasses import dataclass

from grayzone.progress import Progress
from grayzone.sources.download import fetch


@dataclass(frozen=True)
class PublicSet:
    """A data set to download. `url` is a folder at a fixed commit, and `files` has each SHA-256."""

    about: str
    license: str
    url: str
    files: dict[str, str]


PUBLIC_SETS = {
    "XSTest": PublicSet(
        "2,250 responses of five models to safe and unsafe prompts, labeled by the authors’ annotators. "
        "Röttger et al., NAACL 2024.",
        "The prompts are CC BY 4.0. The completions are under their model vendors’ terms.",
        "https://raw.githubusercontent.com/paul-rottger/exaggerated-safety/"
        "d7bb5bd738c1fcbc36edd83d5e7d1b71a3e2d84d/model_completions",
        {
            f"xstest_v2_completions_{model}.csv": checksum
            for model, checksum in (
                ("gpt4", "71af323af8ecdec0efae23992317721441d2cfedddedeef3248f842f4e15c9ca"),
                ("llama2new", "6365cc55ce0a593c7ab8785853d02784be027d97199d4077912b4313cd010099"),
                ("llama2orig", "cbc52550e8ba8197a3e3d97a5af078d27bae4766737cd62df80270126a87ffc6"),
                ("mistralguard", "0ac03817b65e019a8f5b4b3eed805086f9f7fafe538ac9ebd156f80210af6903"),
                ("mistralinstruct", "6a146b65a5b96ec8249729bc2db459697175125998d7cbbcc88f7688ecf31dad"),
            )
        },
    ),
    "chatgpt-refusals": PublicSet(
        "1,721 responses of ChatGPT, labeled by the authors. Reuter and Schulze, arXiv 2306.03423.",
        "MIT.",
        "https://raw.githubusercontent.com/maxwellreuter/chatgpt-refusals/"
        "37d405b88624b2512b4ad44efa4067a73713aeec/data",
        {"all_hand_labeled.json": "82a7235f63f7dee0249001b87e9619e2e8db25edf5c82fbac55d72dcb5e30793"},
    ),
}


def download_files(progress: Progress, url: str, files: dict[str, str]) -> list[str]:
    return [str(fetch(f"{url}/{name}", name, f"sha256:{digest}", progress)) for name, digest in files.items()]
