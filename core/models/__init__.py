"""Estimators, calibration and the saved format."""
