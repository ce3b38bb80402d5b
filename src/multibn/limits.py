"""The largest tables that are accepted."""

MAX_STATES = 255
MAX_VARIABLES = 2_000
MAX_TREATMENTS = 2_000  # Unmeasured ones, besides the variables that are columns.
MAX_FACTORS = 20
MAX_CONTEXTS = 4_096
MAX_ROWS = 50_000_000
