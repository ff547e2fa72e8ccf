"""What `plan`, `code` and `once` have in common."""

from codex_review.cli.output import configuration, print_result, tell, watching
from codex_review.cli.process import open_store
from codex_review.commands.review import review
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.hosts import git_hook
from codex_review.hosts.claude.install import obstacles, plugin
from codex_review.model import commands
from codex_review.rounds.request import Request
from codex_review.rounds.result import Observer
from codex_review.store.paths import Paths
from codex_review.views.note import note

OBSERVER = Observer(tell, note)


def prepared(paths: Paths, request: Request) -> Config:
    config = configuration(paths)
    if len(request.reviewers) > 1 and not (request.deep or config.depth == "deep"):
        raise ReviewError("Only a deep review has two reviewers.", "Add --deep, or name one reviewer.")
    if fault := plugin.fault():
        tell(f"{fault} Have the user run `{commands.SETUP}`.")
    elif silence := obstacles.silent_hooks():
        tell(str(silence))
    if lapse := git_hook.lapse(paths.location):
        tell(str(lapse))
    return config


def send(request: Request, as_json: bool) -> int:
    store = open_store()
    config = prepared(store.paths, request)
    with watching(store.paths):
        result = review(store, config, request, OBSERVER)
    return print_result(result, as_json)
