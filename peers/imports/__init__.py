"""Trains random models in other libraries, and checks that dtree gives their answers."""
