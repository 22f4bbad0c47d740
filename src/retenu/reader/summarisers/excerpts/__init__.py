"""The summariser that needs no model: it chooses among the author's own sentences."""
