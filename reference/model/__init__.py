"""The MDP, its exact numbers, and the zoo of named models."""
