"""Whole plans: finding a first one, and making it cheaper."""
