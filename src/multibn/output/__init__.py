"""Figures, drawings, reports and exports."""
