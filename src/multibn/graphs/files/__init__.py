"""Other programs' graph files, each recognised by its content and read into a networkx graph."""
