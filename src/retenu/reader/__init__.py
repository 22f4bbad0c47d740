"""The side with the web and no personal access: deposits in, cards out."""
