"""Measures the speed and size of dtree beside its peers."""
