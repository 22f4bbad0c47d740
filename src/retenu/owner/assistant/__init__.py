"""`retenu mcp`: a confined server through which an assistant reads what the owner allows."""
