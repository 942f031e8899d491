"""Files on disk: atomic writes and the versioned container."""
