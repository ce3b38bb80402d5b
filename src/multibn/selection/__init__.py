"""The method `auto`, which picks a method and options from the design and from held-out rows."""
