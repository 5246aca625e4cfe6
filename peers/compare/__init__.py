"""Compares the answers of dtree with those of scikit-learn, rpart, Weka and ConTree."""
