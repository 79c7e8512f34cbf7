"""Formats, checks and judges that other packages add. This finds them; each kind is guarded where it is used."""
