"""Structure learners. `methods.run` is the way in."""
