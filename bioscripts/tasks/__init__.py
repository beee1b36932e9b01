"""What is predicted for each residue: labels, features and SVMs put together."""
