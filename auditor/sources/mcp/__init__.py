"""Benchmarks on live MCP servers, which a model grades against prose. No server is ever started."""
