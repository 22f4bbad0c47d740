"""What both sides know: the folders, and the records that lie in them."""
