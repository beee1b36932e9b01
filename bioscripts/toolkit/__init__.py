"""SVMs on any table of samples: what ``cabins svm`` does."""
