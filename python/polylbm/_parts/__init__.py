"""Compiles the parts that the module loads. The package's build runs this too, before the module exists."""
