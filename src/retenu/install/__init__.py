"""`retenu install`: an account for each side, their rights on the folders, and systemd units."""
