"""Where things go in a picture. Plots and reports share it, and it draws nothing itself."""
