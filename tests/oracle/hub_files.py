"""The Hub's own client decides whether a real model can be had. Our downloader has no say in a skip."""

import httpx
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, OfflineModeIsEnabled

UNAVAILABLE = (EntryNotFoundError, HfHubHTTPError, OfflineModeIsEnabled, httpx.TransportError)


def is_reachable(repository):
    """Whether the Hub answers now, as opposed to the cache."""
    try:
        get_hf_file_metadata(hf_hub_url(repository, "config.json"))
    except UNAVAILABLE:
        return False
    return True


def fetch(repository, files, folder):
    """Links the files into `folder`. If the Hub refuses, writes why to skip.txt and returns False."""
    try:
        paths = [hf_hub_download(repository, file) for file in files]
    except UNAVAILABLE as problem:
        (folder / "skip.txt").write_text(f"huggingface_hub cannot get {repository}: {type(problem).__name__}")
        return False
    for file, path in zip(files, paths, strict=True):
        (folder / file).symlink_to(path)
    return True
