"""Running a learner in a model, and counting its regret."""
