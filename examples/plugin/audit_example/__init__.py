"""A check, a format and a judge for `audit`."""
