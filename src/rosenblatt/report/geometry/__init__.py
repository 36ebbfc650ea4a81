"""Where things go in a picture. Plots and pages share it, and it needs no Matplotlib."""
