"""The steps of the GitHub workflow that can be tried without GitHub."""

import os
import re
from pathlib import Path

from helpers import ROOT, execute, posix_only, program


@posix_only
def test_in_the_container_git_reads_a_checkout_of_another_user():
    execute([program("git"), "init", "checkout"])
    Path("checkout/file").touch()
    checkout = Path("checkout").resolve()
    container = {
        "GITHUB_WORKSPACE": str(checkout),
        "GIT_CONFIG_GLOBAL": str(Path("gitconfig").resolve()),
        "GIT_CONFIG_SYSTEM": os.devnull,
        "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1",
    }
    listing = ["git", "ls-files", "--others"]
    assert "safe.directory" in execute(listing, status=128, env=container, cwd=checkout).stderr
    workflow = (ROOT / ".github/workflows/tests.yml").read_text()
    before_the_tests = workflow[: workflow.index("- run: bash .ci/run")]
    for step in re.findall(r"- run: (git .*)", before_the_tests):
        execute(["sh", "-c", step], env=container, cwd=checkout)
    assert execute(listing, env=container, cwd=checkout).stdout == "file\n"
