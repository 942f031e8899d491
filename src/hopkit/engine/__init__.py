"""How compiled code is built, cached and run."""
