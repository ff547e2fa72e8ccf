"""The sandbox of reviewers and proofs. Codex's binary provides it, whoever reviews."""

from codex_review.reviewers.codex.probe import probe, probe_for_proofs
from codex_review.reviewers.protocol import Sandbox

__all__ = ["Sandbox", "probe", "probe_for_proofs"]
