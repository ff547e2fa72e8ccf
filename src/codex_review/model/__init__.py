"""Types and pure rules: the cycle, its findings, the transitions and the next action."""
