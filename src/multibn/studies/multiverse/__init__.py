"""The papers' claims under many settings at once, and the reading that supports the most."""
