"""The papers' protocols, their measures and the verdicts on their claims."""
