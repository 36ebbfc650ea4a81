"""`find_separation`: which estimates of a regression are finite. Start with the file of that name."""
