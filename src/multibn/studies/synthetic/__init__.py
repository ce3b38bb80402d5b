"""The two synthetic studies' stages: sample, learn and measure, with the files between them."""
