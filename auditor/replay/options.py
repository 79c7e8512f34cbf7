"""Defaults for running a benchmark's tools. Apart from the rest, since `audit --help` reads them."""

REPLAY_SECONDS = 20.0
