"""Known networks, and samples from them."""
