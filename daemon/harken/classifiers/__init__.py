"""Classifiers of whole sequences. Importing this package loads none of them, so the listener stays small."""
