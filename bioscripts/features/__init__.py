"""From proteins to the numbers that an SVM sees."""
