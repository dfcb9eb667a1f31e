"""The Python ends of the core's one stream: finding and reading inputs, and writing outputs."""
