"""Uses the cache as Python's client does: `fetch FILE...` downloads, and `read FILE...` stays offline."""

import sys

from huggingface_hub import hf_hub_download, scan_cache_dir

action, *names = sys.argv[1:]
for name in names:
    print(hf_hub_download("org/model", name, local_files_only=action == "read"))
cache = scan_cache_dir()
assert not cache.warnings, cache.warnings
assert [repo.repo_id for repo in cache.repos] == ["org/model"]
