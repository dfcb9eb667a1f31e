"""Files from the Hugging Face hub. Only this, and URLs of buckets, use the network."""

from __future__ import annotations

from pathlib import Path

from .errors import ModelError, extra


def download(repository: str, file: str, *, advice: str, revision: str | None = None) -> Path:
    """The file in the hub's cache, fetched with a progress bar if it is not there yet."""
    with extra("large"):
        from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    # Its errors come from whichever HTTP library its release uses, and have no common base.
    except Exception as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
        raise ModelError(
            f"cannot get {file} of {repository} from huggingface.co ({cause}); {advice}"
        ) from error
