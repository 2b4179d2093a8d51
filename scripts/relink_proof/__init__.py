"""The parts of scripts/prove-relink: a program to edit at random, and a comparer of linked outputs."""
