"""Who plays, how often and within which limits."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    agent: str = "offline/agent"
    """`PROVIDER/MODEL`, as are `user` and `judge`."""
    user: str = "offline/user"
    judge: str | None = None
    """It grades statements in prose. With none, they stay unknown."""
    trials: int = 1
    repeat_failures: bool = False
    """Play each task once, and the rest of its `trials` only if that fails."""
    guidelines: str = ""
    """Text that the agent gets after the policy."""
    max_steps: int = 200
    """A step is one message, or the results of one message's calls."""
    max_errors: int = 10
    agent_prompt: str | None = None
    """In place of prompts/agent.md."""
    user_prompt: str | None = None
    """In place of prompts/user.md."""
